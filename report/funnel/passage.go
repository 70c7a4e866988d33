package funnel

import (
	"context"

	"footfall/query"
	"footfall/query/plan"
)

// Gap is what lies between a step and the next required one.
type Gap struct {
	// From and To select the two steps' events.
	From, To query.EventSelector
	// Plan covers the days on which attempts run, without filters.
	Plan *plan.Plan
	// Passages has the users who reached the first of the two steps, except those who may still go on.
	Passages []Passage
}

// Passage is one user's stay in a gap, in their earliest deepest attempt. Times are in Unix milliseconds.
type Passage struct {
	User   uint64
	WentOn bool
	// Until is the time of the next step, or else the end of the conversion window.
	Arrived, Until int64
}

// GapAfter follows the users from a step, counted from 1. A step that begins no gap is a query.Problem.
func (f *Funnel) GapAfter(ctx context.Context, number int) (*Gap, error) {
	step := number - 1
	switch {
	case f.rules.order == "any" || f.rules.order == "independent":
		return nil, query.Invalid("order", "needs order=ordered or strict")
	case number >= len(f.steps):
		return nil, query.Problemf("the funnel has no step after step %d", number)
	case f.rules.optional.has(step):
		return nil, query.Problemf("nobody drops off at an optional step")
	}
	next, onEvents := f.rules.optional.after(step), f.p.Filters.OnEvents()
	gap := &Gap{From: f.steps[step].Where(onEvents...), To: f.steps[next].Where(onEvents...), Plan: f.days().Filtered(nil)}
	return gap, f.Walk(ctx, func(o *Outcome) {
		if o.Depth > number {
			gap.Passages = append(gap.Passages, Passage{o.User, true, o.Times[step], o.Times[next]})
		} else if o.Depth == number && !o.Open {
			gap.Passages = append(gap.Passages, Passage{o.User, false, o.Times[step], o.Times[0] + f.rules.window})
		}
	})
}
