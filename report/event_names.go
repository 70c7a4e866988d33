package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
)

// UnknownEventNote is the note on a name that no event has, and UnknownEvents the key of those names in Meta.Extra.
const (
	UnknownEventNote = "The project has no event called “%s”. Check its spelling."
	UnknownEvents    = "unknown_events"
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

// noteUnknownEvents says why a report may be empty. It is no error, since the event may yet happen.
func (m *Meta) noteUnknownEvents(names []string) {
	if len(names) == 0 {
		return
	}
	if m.Extra == nil {
		m.Extra = map[string]any{}
	}
	m.Extra[UnknownEvents] = names
	for _, name := range names {
		m.Notes = append(m.Notes, fmt.Sprintf(UnknownEventNote, name))
	}
}
