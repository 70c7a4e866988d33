package attribution

import (
	"math"

	"footfall/query/plan"
)

// untouched is the group of the conversions without a touch.
const untouched = math.MaxUint32

// Credit is counted in whole numbers, so that it adds up exactly and in any order. Both measures are shown in
// multiples of a step: a cent, and a millionth of a conversion.
const (
	centStep = 10_000
	// countStep makes oneConversion divisible by each number of touches up to 16.
	countStep     = 72_072
	oneConversion = 1_000_000 * countStep
)

// quantity is a number of steps, and a rest of parts of a step. Keeping them apart leaves room for any sum.
type quantity struct{ steps, rest int64 }

func (q *quantity) add(other quantity) { q.steps, q.rest = q.steps+other.steps, q.rest+other.rest }

func (q quantity) isPositive() bool { return q.steps > 0 || q.rest > 0 }

type credit struct{ conversions, value quantity }

func creditOf(parts, amount int64) credit {
	return credit{quantity{parts / countStep, parts % countStep}, quantity{amount / centStep, amount % centStep}}
}

func (c *credit) add(other credit) {
	c.conversions.add(other.conversions)
	c.value.add(other.value)
}

// credits has a credit under each model.
type credits [modelCount]credit

func (c *credits) add(other *credits) {
	for model := range c {
		c[model].add(other[model])
	}
}

// stretch is some touches in a row with one value. Until the end, its linear credit is the change from the stretch
// before, so that a conversion costs the same however many touches it has.
type stretch struct {
	group uint32
	// to is the place after its last touch.
	to int
	credits
}

// sharer is the working memory for sharing out one user's conversions at a time.
type sharer struct{ stretches []stretch }

// share calls give with the credits of groups, of which one may come several times. Conversions are in order of time.
func (s *sharer) share(conversions []plan.Conversion, touches []touch, lookback int64, give func(uint32, *credits)) {
	s.cut(touches)
	// The touches from oldest up to before next count, and lie in the stretches from low to high.
	var oldest, next, low, high int
	for _, c := range conversions {
		for next < len(touches) && touches[next].Time <= c.Time {
			next++
		}
		for oldest < next && touches[oldest].Time < c.Time-lookback {
			oldest++
		}
		if whole := creditOf(oneConversion, c.Amount); oldest == next {
			give(untouched, &credits{whole, whole, whole})
			continue
		}
		for s.stretches[low].to <= oldest {
			low++
		}
		for s.stretches[high].to < next {
			high++
		}
		s.credit(low, high+1, c.Amount)
	}
	var running credit
	for i := range s.stretches[:len(s.stretches)-1] {
		own := &s.stretches[i]
		running.add(own.credits[linear])
		if own.credits[linear] = running; running.conversions.isPositive() {
			give(own.group, &own.credits)
		}
	}
}

// cut ends the stretches with an empty one.
func (s *sharer) cut(touches []touch) {
	s.stretches = s.stretches[:0]
	for i, t := range touches {
		if i == 0 || t.Data.Group != touches[i-1].Data.Group {
			s.stretches = append(s.stretches, stretch{group: t.Data.Group})
		}
		s.stretches[len(s.stretches)-1].to = i + 1
	}
	s.stretches = append(s.stretches, stretch{})
}

// credit shares out a conversion among the stretches from start to before end.
func (s *sharer) credit(start, end int, amount int64) {
	whole, count := creditOf(oneConversion, amount), int64(end-start)
	s.stretches[start].credits[first].add(whole)
	s.stretches[end-1].credits[last].add(whole)
	s.spread(start, end, oneConversion/count, amount/count)
	// What does not divide goes to the latest, one part each.
	s.spread(end-int(oneConversion%count), end, 1, 0)
	if left := amount % count; left < 0 {
		s.spread(end+int(left), end, 0, -1)
	} else {
		s.spread(end-int(left), end, 0, 1)
	}
}

func (s *sharer) spread(start, end int, parts, amount int64) {
	s.stretches[start].credits[linear].add(creditOf(parts, amount))
	s.stretches[end].credits[linear].add(creditOf(-parts, -amount))
}
