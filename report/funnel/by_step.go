package funnel

import (
	"math"

	"footfall/query"
	"footfall/report"
)

// notReached is the group of a step that a user did not take.
const notReached = math.MaxUint32

// readByStep returns the step whose event the breakdown looks at, counted from 1, or 0 for the user's first start.
func readByStep(q *report.Query, steps int) (int, error) {
	switch number := q.Int("by_step"); {
	case number > steps:
		return 0, query.Invalid("by_step", "the funnel has only %d steps", steps)
	case number > 0 && q.Text("order") == "independent":
		return 0, query.Invalid("by_step", "independent steps are each broken down by their own event")
	case len(q.Plan.By) == 0:
		return 0, nil
	default:
		return number, nil
	}
}

// stepGroup is the group of the best attempt's event for the breakdown's step.
func (e *evaluator) stepGroup(events []event, reached stepSet) uint32 {
	step := e.byStep - 1
	if e.order != "any" && reached.has(step) {
		return events[e.best.positions[step]].Data.Group
	} else if e.order == "any" {
		for _, position := range e.best.positions[:e.best.depth] {
			if data := events[position].Data; stepSet(data.Marks).has(step) {
				return data.Group
			}
		}
	}
	return notReached
}

// regrouping gives the empty group to those who did not take the breakdown's step.
func (f *Funnel) regrouping(visit func(*Outcome)) func(*Outcome) {
	if f.rules.byStep == 0 {
		return visit
	}
	empty := f.Groups.Empty()
	return func(outcome *Outcome) {
		if outcome.Group == notReached {
			outcome.Group = empty
		}
		visit(outcome)
	}
}
