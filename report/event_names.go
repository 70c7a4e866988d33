package report

import (
	"context"
	"strings"

	"footfall/query"
	"footfall/query/plan"
)

// Events selects the events that a parameter names, and all if it names none.
func (p Params) Events(name string) query.EventSelector { return query.Union(p.events[name]...) }

// EventsOfEach selects the events that each value of a parameter names.
func (p Params) EventsOfEach(name string) []query.EventSelector { return p.events[name] }

func (p Params) readEvents(ctx context.Context, planner *plan.Plan, param Param) (all []query.EventSelector, _ error) {
	for _, text := range p.values[param.Name] {
		names := []string{query.Unescape(text)}
		if param.Either {
			names = query.SplitEvents(text)
			for i, name := range names {
				names[i] = strings.TrimSpace(name)
			}
		}
		selector, err := planner.Select(ctx, names...)
		if err != nil {
			return nil, err
		}
		all = append(all, selector)
	}
	return all, nil
}
