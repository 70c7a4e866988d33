package cause

import "math"

// Spread says how a tally's amounts are shared among its users, each of whom is one draw of chance. A thousand events
// of one user are much weaker evidence than one event each of a thousand.
type Spread struct {
	Users float64
	// These add up the products of each user's own size and hits.
	SizeSize, SizeHits, HitsHits float64
}

func (s Spread) plus(times float64, other Spread) Spread {
	return Spread{
		s.Users + times*other.Users, s.SizeSize + times*other.SizeSize, s.SizeHits + times*other.SizeHits,
		s.HitsHits + times*other.HitsHits,
	}
}

func (p Pair) hasSpread() bool { return p.Before.Users != 0 || p.Now.Users != 0 }

func (t Tally) users() float64 {
	if t.Users != 0 {
		return t.Users
	}
	return t.Size
}

func (p Pair) isTooSmall() bool { return min(p.Before.users(), p.Now.users()) < leastUsers/2 }

// growth is 1 for an amount that starts from nothing or changes its sign, since no factor describes that.
func (p Pair) growth() float64 {
	if growth := p.Now.Size / p.Before.Size; growth >= 0 && !math.IsInf(growth, 0) {
		return growth
	}
	return 1
}

func squaredScore(difference, variance float64) float64 {
	if variance > 0 {
		return square(difference) / variance
	}
	return 0
}

// growthVariance is that of the difference between a group's amount and what the rest's growth leads one to expect.
// That growth is uncertain by a factor, which cannot account for a fall to nothing, however busy one other user is.
func growthVariance(g, rest Pair, expected float64) float64 {
	growth, scale := 1.0, min(math.Abs(expected), math.Abs(g.Now.Size))
	if expected != g.Before.Size {
		growth = max(rest.growth(), 1)
	}
	variance := g.Now.SizeSize + square(growth)*g.Before.SizeSize
	for _, t := range []Tally{rest.Before, rest.Now} {
		if t.Size != 0 {
			variance += square(scale/t.Size) * t.SizeSize
		}
	}
	return variance
}

// residual adds up the squares of what each user has beyond a rate.
func (t Tally) residual(rate float64) float64 {
	return t.HitsHits - 2*rate*t.SizeHits + square(rate)*t.SizeSize
}

// gapVariance is that of the difference between two ratios, by the delta method. A side whose users are all alike
// shows no variance of its own, so it is never less than if both were drawn from one population.
func gapVariance(a, b Tally) float64 {
	if a.Size == 0 || b.Size == 0 {
		return math.Inf(1)
	}
	both := a.Plus(1, b)
	pooled := both.residual(both.Rate()) / math.Abs(a.Size*b.Size)
	return max(pooled, a.residual(a.Rate())/square(a.Size)+b.residual(b.Rate())/square(b.Size))
}
