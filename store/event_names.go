package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// EventName is what pages call an event.
type EventName struct {
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
}

// EventNames are keyed by the names that events are stored under.
type EventNames map[string]EventName

// Of returns an event's readable name, or else its own.
func (n EventNames) Of(event string) string { return cmp.Or(n[event].Label, event) }

func (p *Project) eventNames() Records[EventNames] {
	return RecordsOf[EventNames](p.Store, "event-names")
}

// EventNames returns the names that the project has given.
func (p *Project) EventNames(ctx context.Context) (EventNames, error) {
	names, err := p.eventNames().Get(ctx, p.Name+"/")
	if errors.Is(err, ErrNotFound) {
		return EventNames{}, nil
	}
	return names, err
}

// NameEvent gives an event a name, or takes it away. Charts tell series apart by name, so another event's is ErrExists.
func (p *Project) NameEvent(ctx context.Context, event string, name EventName) error {
	name = EventName{strings.TrimSpace(name.Label), strings.TrimSpace(name.Description)}
	return p.eventNames().Locked(ctx, func() error {
		names, err := p.EventNames(ctx)
		if err != nil {
			return err
		}
		for other := range names {
			if other != event && name.Label != "" && names.Of(other) == name.Label {
				return fmt.Errorf("event name %q %w", name.Label, ErrExists)
			}
		}
		if names[event] = name; name == (EventName{}) {
			delete(names, event)
		}
		return p.eventNames().Put(ctx, p.Name+"/", names)
	})
}
