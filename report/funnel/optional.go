package funnel

import (
	"math/bits"
	"slices"
	"strconv"

	"footfall/query"
	"footfall/report"
)

// stepSet has bit k set for step k, counted from 0.
type stepSet uint32

func (s stepSet) has(step int) bool { return s>>step&1 != 0 }

func (s stepSet) count() int { return bits.OnesCount32(uint32(s)) }

// before returns the last step before one that is not in the set.
func (s stepSet) before(step int) int { return bits.Len32(^uint32(s)&(1<<step-1)) - 1 }

// after returns the first step after one that is not in the set.
func (s stepSet) after(step int) int { return step + 1 + bits.TrailingZeros32(^uint32(s)>>(step+1)) }

func readOptional(q *report.Query, steps int) (optional stepSet, err error) {
	for _, text := range q.List("optional") {
		switch number, _ := strconv.Atoi(text); {
		case q.Text("order") != "ordered":
			return 0, query.Invalid("optional", "needs order=ordered")
		case number > steps:
			return 0, query.Invalid("optional", "the funnel has only %d steps", steps)
		case number == 1 || number == steps:
			return 0, query.Invalid("optional", "the first and the last step cannot be optional")
		default:
			optional |= 1 << (number - 1)
		}
	}
	return optional, nil
}

// withOptional is inOrder for a funnel with optional steps. The required ones come first, so that they are taken
// as if there were no others.
func (e *evaluator) withOptional(candidates []candidate, at int, cursors *[MaxSteps]int) {
	for step := 0; step+1 < e.steps; {
		next := e.optional.after(step)
		end := seek(candidates, max(at+1, cursors[next]), next)
		for cursors[next], step = end, step+1; step < next; step++ {
			places := e.matcher.places[step]
			i, _ := slices.BinarySearch(places, int32(at+1))
			if i < len(places) && int(places[i]) < end && e.follows(&candidates[places[i]]) {
				at = int(places[i])
				e.next.positions[step], e.next.optional = candidates[at].position, e.next.optional|1<<step
			}
		}
		if at = end; at == len(candidates) || !e.follows(&candidates[at]) {
			return
		}
		e.next.depth = next
		e.take(&candidates[at])
	}
}
