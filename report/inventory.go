package report

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/store/property"
)

// Inspect lets some work use a project's planner, within a report's limits.
func Inspect[T any](ctx context.Context, request Request, work func(context.Context, *plan.Plan) (T, error)) (T, error) {
	return Ask(ctx, &Report{Params: RangeParams, Fields: Always(plan.EventFields)}, request,
		func(ctx context.Context, q *Query) (T, error) { return work(ctx, q.Plan) })
}

// StoredEvents describes the events whose names the project's reader may see.
func StoredEvents(ctx context.Context, request Request) ([]property.Event, error) {
	return Inspect(ctx, request, func(ctx context.Context, p *plan.Plan) ([]property.Event, error) {
		catalogue, err := property.Read(ctx, p.Project)
		if err != nil {
			return nil, err
		}
		events, err := catalogue.Events(ctx, p.Today())
		if err != nil {
			return nil, err
		}
		names, visible := make([]plan.Suggestion, len(events)), map[string]bool{}
		for i, event := range events {
			names[i].Value = event.Name
		}
		names, err = suggestionsFor(ctx, p, query.EventField.Name, names)
		for _, name := range names {
			visible[name.Value] = true
		}
		return slices.DeleteFunc(events, func(event property.Event) bool { return !visible[event.Name] }), err
	})
}
