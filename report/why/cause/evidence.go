package cause

import "math"

// Evidence is a squared z-score. Counts are compared by their square roots and rates by their angles,
// on which scales chance has the same spread at any level, zero included.

// Notable is the evidence that chance exceeds about one time in twenty.
const Notable = 4

func angle(rate float64) float64 { return math.Asin(math.Sqrt(min(max(rate, 0), 1))) }

func square(x float64) float64 { return x * x }

// CountEvidence is the evidence that a number of users changed.
func CountEvidence(p Pair) float64 {
	return 2 * square(math.Sqrt(p.Now.Users)-math.Sqrt(p.Before.Users))
}

// GapEvidence is the evidence that two rates differ.
func GapEvidence(a, b Tally) float64 {
	return 4 * square(angle(a.Rate())-angle(b.Rate())) / (1/a.Users + 1/b.Users)
}

// countEvidence is the evidence that a group neither stood still, nor moved with the rest, nor did
// anything in between. So of two halves, only the one that moved is named.
func countEvidence(g, rest Pair) float64 {
	growth := rest.Now.Users / rest.Before.Users
	expected := min(max(g.Now.Users, g.Before.Users*min(growth, 1)), g.Before.Users*max(growth, 1))
	spread := 1 + growth + expected*(1/rest.Before.Users+1/rest.Now.Users)
	return 4 * square(math.Sqrt(g.Now.Users)-math.Sqrt(expected)) / spread
}

// rateEvidence is countEvidence for a rate, which may move with the rest by points or in proportion.
func rateEvidence(g, rest Pair) float64 {
	if min(g.Before.Users, g.Now.Users) < leastUsers/2 {
		return 0
	}
	still := g.Before.Rate()
	byPoints, inProportion := still+rest.Now.Rate()-rest.Before.Rate(), still
	if rest.Before.Rate() > 0 {
		inProportion *= rest.Now.Rate() / rest.Before.Rate()
	}
	expected := min(max(g.Now.Rate(), min(still, byPoints, inProportion)), max(still, byPoints, inProportion))
	spread := 1/g.Before.Users + 1/g.Now.Users + 1/rest.Before.Users + 1/rest.Now.Users
	return 4 * square(angle(g.Now.Rate())-angle(expected)) / spread
}

// mixEvidence needs both that a group's size changed, and that its rate is unlike that of the rest
// in the period in which it was larger.
func mixEvidence(g, rest Pair) float64 {
	gap := GapEvidence(g.Now, rest.Now)
	if g.Before.Users/rest.Before.Users > g.Now.Users/rest.Now.Users {
		gap = GapEvidence(g.Before, rest.Before)
	}
	return min(gap, countEvidence(g, rest))
}
