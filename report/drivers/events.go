package drivers

import (
	"cmp"
	"slices"

	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

type event = stream.Event[plan.Marked]

// isActivity is the first mark of every timeline here. Passive events lack it.
const isActivity = 1

func marked(mark uint32) func(event) bool {
	return func(e event) bool { return e.Data.Marks&mark != 0 }
}

// activityIn overwrites the events.
func activityIn(events []event) []event {
	return slices.DeleteFunc(events, func(e event) bool { return e.Data.Marks&isActivity == 0 })
}

func before(events []event, end int64) []event {
	count, _ := slices.BinarySearchFunc(events, end, func(e event, end int64) int { return cmp.Compare(e.Time, end) })
	return events[:count]
}

// addUser takes the groups of a user's events for factors.
func (t *tally) addUser(events []event, succeeded bool) {
	for i := range events {
		t.note(events[i].Data.Group)
	}
	t.endUser(succeeded)
}

// dropHidden takes out the events that an editor has hidden. The factors are groups that begin with an event's name.
func (t *tally) dropHidden(p *plan.Plan, groups *plan.Groups) {
	for factor := range t.byTimes {
		if p.EventNames[groups.Texts(uint32(factor))[0]].Hidden {
			t.byTimes[factor] = nil
		}
	}
}

// reaching tells whether a count's threshold is reached by those of some events whose group passes a test.
func reaching(count *report.Count, test func(group uint32) bool) func(worker int, events []event) bool {
	least, passes := count.Number("at_least", 1, mostTimes), make([][]bool, stream.Workers)
	return func(worker int, events []event) bool {
		times := 0
		for _, e := range events {
			for next := len(passes[worker]); next <= int(e.Data.Group); next++ {
				passes[worker] = append(passes[worker], test(uint32(next)))
			}
			times += int(report.OneIf(passes[worker][e.Data.Group]))
		}
		return times >= least
	}
}
