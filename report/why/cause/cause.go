// Package cause finds the combinations of dimensions that explain why an amount or a rate changed.
package cause

import (
	"cmp"
	"math"
	"slices"
)

// Tally is some users in one period. For a rate, Hits are those of them who came back or converted.
// With a Spread, Size is any amount that they add up to, and Hits one that is divided by it.
type Tally struct {
	Size, Hits float64
	Spread
}

// Rate is 0 where there is nothing to divide by.
func (t Tally) Rate() float64 {
	if t.Size == 0 {
		return 0
	}
	return t.Hits / t.Size
}

// Plus adds a multiple of another tally.
func (t Tally) Plus(times float64, other Tally) Tally {
	return Tally{t.Size + times*other.Size, t.Hits + times*other.Hits, t.plus(times, other.Spread)}
}

// Pair is one group of users in both periods.
type Pair struct{ Before, Now Tally }

func (p Pair) plus(times float64, other Pair) Pair {
	return Pair{p.Before.Plus(times, other.Before), p.Now.Plus(times, other.Now)}
}

// Cell holds the users with one value of every dimension.
type Cell struct {
	Values []string
	Pair
}

// Question is a change to explain. Both periods must have users.
type Question struct {
	Cells  []Cell
	IsRate bool
	// IsVersion marks the dimensions whose values succeed each other. It has an entry for every dimension.
	IsVersion []bool
}

// Term says that a dimension has a value.
type Term struct {
	Dimension int
	Value     string
}

// Kind is the way in which a group changed the whole.
type Kind string

// The kinds of finding.
const (
	Count   Kind = "count"   // it has more or fewer users
	Rate    Kind = "rate"    // its own rate changed
	Release Kind = "release" // it is on a new version, and does not do as its peers did
	Mix     Kind = "mix"     // its rate is unlike that of the rest, and its share of the users changed
)

// Finding is a group that explains a part of the change.
type Finding struct {
	Terms []Term
	Kind  Kind
	// Effect is in the unit of the amount or the rate. It counts no cell that another finding counts.
	Effect float64
	// MixEffect is the part of the effect on a rate that comes from the group's share, and not from its own rate.
	MixEffect float64

	own Pair
}

// Covers reports whether a cell belongs to the group.
func (f Finding) Covers(values []string) bool {
	return !slices.ContainsFunc(f.Terms, func(term Term) bool { return values[term.Dimension] != term.Value })
}

// ArePeers reports whether a cell differs from the group in its versions alone.
func (f Finding) ArePeers(values []string, isVersion []bool) bool {
	return !f.Covers(values) && !slices.ContainsFunc(f.Terms, func(term Term) bool {
		return !isVersion[term.Dimension] && values[term.Dimension] != term.Value
	})
}

// Sum adds up the cells that pass a test.
func Sum(cells []Cell, test func(values []string) bool) (sum Pair) {
	for _, cell := range cells {
		if test(cell.Values) {
			sum = sum.plus(1, cell.Pair)
		}
	}
	return sum
}

// Everyone is the test that all cells pass.
func Everyone([]string) bool { return true }

const (
	mostFindings = 5
	// leastShare of the change, or of the largest finding, is worth a reader's time.
	leastShare = 0.05
)

// Explain returns the findings, those that account for most of the change first.
func Explain(q Question) []Finding {
	s := &search{Question: q, left: slices.Clone(q.Cells), total: Sum(q.Cells, Everyone)}
	if q.IsRate && !slices.ContainsFunc(q.Cells, func(c Cell) bool { return min(c.Before.Size, c.Now.Size) < 0 }) {
		followUpgrades(s.left, q.IsVersion)
	}
	change := s.total.Now.Size - s.total.Before.Size
	if q.IsRate {
		change = s.total.Now.Rate() - s.total.Before.Rate()
	}
	s.leastEffect = leastShare * math.Abs(change)

	var findings []Finding
	for len(findings) < mostFindings {
		best, found := s.best()
		if !found {
			break
		}
		findings = append(findings, best)
		s.leastEffect = max(s.leastEffect, leastShare*math.Abs(best.Effect))
		s.left = slices.DeleteFunc(s.left, func(cell Cell) bool { return best.Covers(cell.Values) })
	}

	// Only now is it known who the rest are, so that no finding is measured against another's users.
	rest := Sum(s.left, Everyone)
	for i := range findings {
		f := &findings[i]
		if f.Effect = s.effect(f.own, rest); q.IsRate {
			f.MixEffect = s.mixEffect(f.own, rest)
		}
		if f.Kind == Rate && s.hasVersion(f.Terms) && Sum(q.Cells, f.Covers).Before.Size < f.own.Before.Size/2 {
			f.Kind = Release
		}
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return math.Abs(f.Effect) < s.leastEffect })
	direction := math.Copysign(1, change)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(direction*b.Effect, direction*a.Effect) })
	return findings
}
