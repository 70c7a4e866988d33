package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"footfall/store/clickhouse"
)

// EventName is what pages call an event, with what else editors have said of it.
type EventName struct {
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
	// Hidden keeps it out of pickers.
	Hidden bool `json:"hidden,omitempty"`
	// MergedInto names the event as which it counts.
	MergedInto string `json:"merged_into,omitempty"`
}

// EventNames are keyed by the names that events are stored under.
type EventNames map[string]EventName

// Of returns what pages call an event: the readable name of the one as which it counts, or else that one's own.
func (n EventNames) Of(event string) string {
	event = cmp.Or(n[event].MergedInto, event)
	return cmp.Or(n[event].Label, event)
}

// Merges says which events are merged into which.
func (n EventNames) Merges() Merges {
	merges := Merges{}
	for event, name := range n {
		if name.MergedInto != "" {
			merges[event] = name.MergedInto
		}
	}
	return merges
}

// Labelled finds the event with a readable name, in any case unless that leaves a choice.
func (n EventNames) Labelled(label string) (event string, found bool) {
	alike := 0
	for candidate, name := range n {
		if name.Label == label {
			return candidate, true
		} else if strings.EqualFold(name.Label, label) {
			event, alike = candidate, alike+1
		}
	}
	return event, alike == 1
}

// EventNameStore keeps the EventNames of one project.
type EventNameStore struct {
	records Records[EventNames]
	key     string
}

// EventNamesOf returns the place of a project's event names.
func EventNamesOf(db *clickhouse.Database, project string) EventNameStore {
	return EventNameStore{RecordsOf[EventNames](db, "event-names"), project + "/"}
}

// All returns the names that the project has given.
func (s EventNameStore) All(ctx context.Context) (EventNames, error) {
	names, err := s.records.Get(ctx, s.key)
	if errors.Is(err, ErrNotFound) {
		return EventNames{}, nil
	}
	return names, err
}

// Set gives an event a name, or takes it away. Charts tell series apart by name, so another event's is ErrExists.
func (s EventNameStore) Set(ctx context.Context, event string, name EventName) error {
	name.Label, name.Description = strings.TrimSpace(name.Label), strings.TrimSpace(name.Description)
	return s.records.Locked(ctx, func() error {
		names, err := s.All(ctx)
		if err != nil {
			return err
		}
		if err := names.Merges().Check(event, name.MergedInto); err != nil {
			return err
		}
		for other := range names {
			if other != event && name.Label != "" && cmp.Or(names[other].Label, other) == name.Label {
				return fmt.Errorf("event name %q %w", name.Label, ErrExists)
			}
		}
		if names[event] = name; name == (EventName{}) {
			delete(names, event)
		}
		return s.records.Put(ctx, s.key, names)
	})
}
