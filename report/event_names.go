package report

import (
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
)

// Events selects the events that a parameter names, and all if it names none.
func (p Params) Events(name string) query.EventSelector {
	return query.Events(slices.Concat(p.events[name]...)...)
}

// EventsOfEach gives the events that each value of a parameter names.
func (p Params) EventsOfEach(name string) [][]string { return p.events[name] }

func (p Params) readEvents(ctx context.Context, planner *plan.Plan, param Param) (events [][]string, err error) {
	for _, text := range p.values[param.Name] {
		names := []string{query.Unescape(text)}
		if param.Either {
			names = query.SplitEvents(text)
			for i, name := range names {
				names[i] = strings.TrimSpace(name)
			}
		}
		if err := planner.StoreNames(ctx, names); err != nil {
			return nil, err
		}
		events = append(events, names)
	}
	return events, nil
}
