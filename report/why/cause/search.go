package cause

import (
	"math"
	"slices"
)

const (
	mostTerms = 3
	// leastUsers keeps out groups too small for the tests to hold.
	leastUsers = 20
	// doubt is the evidence needed beyond what the luckiest of the groups tried gets by chance.
	doubt = 6
	// brevity is the share of its evidence that a group keeps for each further term.
	brevity = 0.9
)

// search looks among the cells that no finding has taken yet.
type search struct {
	Question
	left        []Cell
	total       Pair
	leastEffect float64
}

// group is a combination of values, with the cells that it covers.
type group struct {
	terms []Term
	cells []*Cell
	Pair
}

// best returns the group with the strongest evidence, if any has more than chance would give.
func (s *search) best() (best Finding, found bool) {
	all := group{}
	for i := range s.left {
		all.cells, all.Pair = append(all.cells, &s.left[i]), all.plus(1, s.left[i].Pair)
	}
	level, tried, bestScore := []group{all}, 0, 0.0
	for depth := range mostTerms {
		level = s.narrow(level)
		tried += len(level)
		for _, g := range level {
			rest := all.plus(-1, g.Pair)
			evidence, kind := s.evidence(g, rest)
			weight, luck := math.Pow(brevity, float64(depth)), 2*math.Log(float64(tried))+doubt
			if kind == Count && evidence*weight-luck > bestScore && s.hasVersion(g.terms) {
				// A version costs as much as a further term, so that a system which fails on all of its own is named.
				evidence = brevity * min(evidence, s.lossEvidence(g, all.Pair))
			}
			score := evidence*weight - luck
			if score <= bestScore || math.IsNaN(score) {
				continue
			}
			if effect := s.effect(g.Pair, rest); math.Abs(effect) > s.leastEffect {
				best, bestScore = Finding{Terms: g.terms, Kind: kind, Effect: effect, own: g.Pair}, score
			}
		}
	}
	return best, bestScore > 0
}

// narrow splits each group by every later dimension, so that each combination comes up once.
func (s *search) narrow(groups []group) (narrower []group) {
	for _, parent := range groups {
		first := 0
		if len(parent.terms) > 0 {
			first = parent.terms[len(parent.terms)-1].Dimension + 1
		}
		for dimension := first; dimension < len(s.IsVersion); dimension++ {
			narrower = append(narrower, parent.split(dimension)...)
		}
	}
	return narrower
}

// split leaves out the parts that are too small, and one that is the whole group under a longer name.
func (g group) split(dimension int) (parts []group) {
	places := map[string]int{}
	for _, cell := range g.cells {
		value := cell.Values[dimension]
		at, known := places[value]
		if !known {
			at, places[value] = len(parts), len(parts)
			parts = append(parts, group{terms: append(slices.Clip(g.terms), Term{dimension, value})})
		}
		parts[at].cells, parts[at].Pair = append(parts[at].cells, cell), parts[at].plus(1, cell.Pair)
	}
	return slices.DeleteFunc(parts, func(part group) bool {
		return part.Before.users()+part.Now.users() < leastUsers || len(part.cells) == len(g.cells)
	})
}

func (s *search) hasVersion(terms []Term) bool {
	return slices.ContainsFunc(terms, func(term Term) bool { return s.IsVersion[term.Dimension] })
}

func (s *search) evidence(g group, rest Pair) (float64, Kind) {
	if rest.isTooSmall() {
		return 0, ""
	}
	if !s.IsRate {
		return countEvidence(g.Pair, rest), Count
	}
	ofRate := rateEvidence(g.Pair, rest)
	if ofMix := mixEvidence(g.Pair, rest); ofMix > ofRate && !s.hasVersion(g.terms) {
		return ofMix, Mix
	}
	return ofRate, Rate
}

// effect is how much less the whole would have changed if a group had moved as the rest did.
// A movement of the rest that may be chance counts as none.
func (s *search) effect(g, rest Pair) float64 {
	if !s.IsRate {
		growth := 1.0
		if CountEvidence(rest) > Notable {
			growth = rest.growth()
		}
		return g.Now.Size - growth*g.Before.Size
	}
	before, now := ratesOfRest(rest)
	return (g.Now.Hits-now*g.Now.Size)/s.total.Now.Size - (g.Before.Hits-before*g.Before.Size)/s.total.Before.Size
}

func ratesOfRest(rest Pair) (before, now float64) {
	if GapEvidence(rest.Before, rest.Now) <= Notable {
		both := rest.Before.Plus(1, rest.Now).Rate()
		return both, both
	}
	return rest.Before.Rate(), rest.Now.Rate()
}

// mixEffect is the change in a group's share, times the mean of its gaps to the rest's rate in the two periods.
func (s *search) mixEffect(g, rest Pair) float64 {
	before, now := ratesOfRest(rest)
	gapBefore, gapNow := g.Before.Rate()-before, g.Now.Rate()-now
	if g.Before.Size == 0 {
		gapBefore = gapNow
	} else if g.Now.Size == 0 {
		gapNow = gapBefore
	}
	return (g.Now.Size/s.total.Now.Size - g.Before.Size/s.total.Before.Size) * (gapBefore + gapNow) / 2
}
