package cause

import (
	"math"
	"slices"

	"footfall/query"
)

const mostOnOneVersion = 0.8

// lossEvidence caps the evidence for a change in the count of a group that has versions. Users who move to another
// version are still counted, so such a group explains only a loss that its peers on other versions do not make up.
func (s *search) lossEvidence(g group, all Pair) float64 {
	evidence := math.Inf(1)
	for i, term := range g.terms {
		if s.IsVersion[term.Dimension] {
			peers := Finding{Terms: slices.Delete(slices.Clone(g.terms), i, i+1)}
			// A group that was nearly all on one version says nothing about that version.
			if len(g.terms) > 1 && g.Before.Size > mostOnOneVersion*Sum(s.left, peers.Covers).Before.Size {
				return 0
			}
			evidence = min(evidence, s.successorsOf(term, peers).lossEvidence(g, all))
		}
	}
	return evidence
}

// successors are the versions that a version's users may have moved to.
type successors struct {
	Pair
	// gained adds up the gains that are beyond chance, so that one version's loss hides no other's gain.
	gained float64
}

// successorsOf takes every newer version, and the older ones if together they grew, as after a rollback.
func (s *search) successorsOf(version Term, peers Finding) (found successors) {
	versions := map[string]Pair{}
	for _, cell := range s.left {
		if value := cell.Values[version.Dimension]; value != version.Value && peers.Covers(cell.Values) {
			versions[value] = versions[value].plus(1, cell.Pair)
		}
	}
	var older Pair
	for value, users := range versions {
		if query.Version.Compare(value, version.Value) > 0 {
			found.add(users)
		} else {
			older = older.plus(1, users)
		}
	}
	if gain(older) > 0 {
		found.add(older)
	}
	return found
}

func gain(p Pair) float64 { return p.Now.Size - p.Before.Size }

func (s *successors) add(version Pair) {
	s.Pair = s.plus(1, version)
	if gain(version) > 0 && CountEvidence(version) > Notable {
		s.gained += gain(version)
	}
}

// lossEvidence looks at a version together with its successors, since no upgrade takes users out of that sum.
func (s successors) lossEvidence(version group, all Pair) float64 {
	sum := version.plus(1, s.Pair)
	rest, needed := all.plus(-1, sum), 2*doubt*float64(len(version.terms)) // narrower groups are many more
	switch {
	case s.gained >= -gain(version.Pair)/2 || gain(sum) >= 0 || CountEvidence(sum) < needed:
		return 0
	case s.gained == 0 && CountEvidence(s.Pair) <= Notable: // the others stood still, so the loss is its own
		return math.Inf(1)
	case rest.isTooSmall() ||
		sum.Now.Size/sum.Before.Size > rest.Now.Size/rest.Before.Size:
		return 0
	}
	return countEvidence(sum, rest)
}
