package funnel

import (
	"context"
	"sync"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store/stream"
)

// Impression is the name of the event that says that an item was shown.
const Impression = "impression"

// Walk calls visit, never twice at once, for every user who entered the funnel and passes its filters.
// An outcome is valid until visit returns.
func (f *Funnel) Walk(ctx context.Context, visit func(*Outcome)) error {
	return f.walk(ctx, make([]*periodTally, stream.Workers), visit)
}

// walk also fills each worker's tally of periods, unless that is nil.
func (f *Funnel) walk(ctx context.Context, periods []*periodTally, visit func(*Outcome)) error {
	var visiting sync.Mutex
	visit = f.regrouping(visit)
	evaluators := make([]*evaluator, stream.Workers)
	for i := range evaluators {
		evaluators[i] = &evaluator{rules: f.rules, periods: periods[i]}
	}
	handOver := func(e *evaluator) {
		visiting.Lock()
		defer visiting.Unlock()
		for i := range e.outcomes {
			visit(&e.outcomes[i])
		}
		e.outcomes, e.times = e.outcomes[:0], e.times[:0]
	}
	wholeUsers, others := f.p.Filters.Partition(func(field query.Field) bool { return !field.VariesByEvent() })
	err := f.days().Filtered(wholeUsers).Walk(ctx, f.timelines(others), func(worker int, events []event) {
		e := evaluators[worker]
		if e.user(events); len(e.outcomes) >= 512 {
			handOver(e)
		}
	})
	for _, e := range evaluators {
		handOver(e)
	}
	return err
}

// days is the plan for the days on which events can matter.
func (f *Funnel) days() *plan.Plan {
	if f.rules.order == "independent" {
		return f.p
	}
	lastChance := time.UnixMilli(f.rules.until + f.rules.window - 1).In(f.p.Project.Location)
	return f.p.Days(f.p.From, calendar.DayOf(lastChance))
}

// timelines asks for the events that can fill a step or end an attempt.
func (f *Funnel) timelines(filters query.Filters) plan.Timelines {
	marks := make([]*query.EventSelector, markCount)
	for i, step := range f.steps {
		marks[i] = new(step.Where(filters.OnEvents()...))
	}
	marks[passesBit], marks[excludedBit] = new(query.Events().Where(filters.OnUsers()...)), f.excluded
	if f.rules.order == "strict" {
		marks[interruptsBit] = new(query.Events().Where(query.Is(query.EventField, Impression).Not()))
	}
	return plan.Timelines{Marks: marks, Needed: ^uint32(markPasses), Hold: f.hold, Groups: f.Groups}
}
