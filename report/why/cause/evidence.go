package cause

import (
	"math"
	"slices"
)

// Evidence is a squared z-score. Counts are compared by their square roots and rates by their angles,
// on which scales chance has the same spread at any level, zero included. Other amounts bring a Spread.

// Notable is the evidence that chance exceeds about one time in twenty.
const Notable = 4

func angle(rate float64) float64 { return math.Asin(math.Sqrt(min(max(rate, 0), 1))) }

func square(x float64) float64 { return x * x }

// between moves a value into the span of some bounds.
func between(value float64, bounds ...float64) float64 {
	return min(max(value, slices.Min(bounds)), slices.Max(bounds))
}

// CountEvidence is the evidence that an amount changed.
func CountEvidence(p Pair) float64 {
	if p.hasSpread() {
		return squaredScore(gain(p), p.Before.SizeSize+p.Now.SizeSize)
	}
	return 2 * square(math.Sqrt(p.Now.Size)-math.Sqrt(p.Before.Size))
}

// GapEvidence is the evidence that two rates differ.
func GapEvidence(a, b Tally) float64 {
	if (Pair{a, b}).hasSpread() {
		return squaredScore(a.Rate()-b.Rate(), gapVariance(a, b))
	}
	return 4 * square(angle(a.Rate())-angle(b.Rate())) / (1/a.Size + 1/b.Size)
}

// TotalEvidence is the evidence that the whole changed. It pools the periods, since roots and angles overstate a few
// cases against none, and no stricter threshold follows here.
func TotalEvidence(p Pair, isRate bool) float64 {
	a, b := p.Before, p.Now
	switch {
	case p.hasSpread() && isRate:
		return GapEvidence(a, b)
	case p.hasSpread():
		return CountEvidence(p)
	case !isRate:
		return squaredScore(b.Size-a.Size, a.Size+b.Size)
	case a.Size == 0 || b.Size == 0:
		return 0
	}
	pooled := (a.Rate()*a.Size + b.Rate()*b.Size) / (a.Size + b.Size)
	return squaredScore(b.Rate()-a.Rate(), pooled*(1-pooled)*(1/a.Size+1/b.Size))
}

// countEvidence is the evidence that a group neither stood still, nor moved with the rest, nor did
// anything in between. So of two halves, only the one that moved is named.
func countEvidence(g, rest Pair) float64 {
	growth := rest.growth()
	expected := between(g.Now.Size, g.Before.Size, g.Before.Size*growth)
	if rest.hasSpread() {
		return squaredScore(g.Now.Size-expected, growthVariance(g, rest, expected))
	}
	spread := 1 + growth + expected*(1/rest.Before.Size+1/rest.Now.Size)
	return 4 * square(math.Sqrt(g.Now.Size)-math.Sqrt(expected)) / spread
}

// rateEvidence is countEvidence for a rate, which may move with the rest by points or in proportion.
func rateEvidence(g, rest Pair) float64 {
	if g.isTooSmall() {
		return 0
	}
	still := g.Before.Rate()
	byPoints, inProportion := still+rest.Now.Rate()-rest.Before.Rate(), still
	if rest.Before.Rate() > 0 {
		inProportion *= rest.Now.Rate() / rest.Before.Rate()
	}
	expected := between(g.Now.Rate(), still, byPoints, inProportion)
	if rest.hasSpread() {
		return squaredScore(g.Now.Rate()-expected, gapVariance(g.Before, g.Now)+gapVariance(rest.Before, rest.Now))
	}
	spread := 1/g.Before.Size + 1/g.Now.Size + 1/rest.Before.Size + 1/rest.Now.Size
	return 4 * square(angle(g.Now.Rate())-angle(expected)) / spread
}

// mixEvidence needs both that a group's size changed, and that its rate is unlike that of the rest
// in the period in which it was larger.
func mixEvidence(g, rest Pair) float64 {
	gap := GapEvidence(g.Now, rest.Now)
	if g.Before.Size/rest.Before.Size > g.Now.Size/rest.Now.Size {
		gap = GapEvidence(g.Before, rest.Before)
	}
	return min(gap, countEvidence(g, rest))
}
