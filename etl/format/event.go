package format

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"footfall/etl/enrich"
	"footfall/store"
	"footfall/store/schema"
)

// The limits of an event, wherever it comes from.
const (
	// MaxProps is the number of properties that it may have.
	MaxProps = 500
	maxAhead = 24 * time.Hour
	year1980 = 315532800
)

var (
	errManyProps = fmt.Errorf("the event has more than %d properties", MaxProps)
	errNoGroup   = errors.New("the group has no type or no key")
	errEarly     = errors.New("the time is before 1980")
	errLate      = errors.New("the time is more than a day ahead")
)

// Event is an event, or a call that only identifies a user.
type Event struct {
	schema.Event
	OnlyIdentifies bool
	// Traits are properties of the user. TraitsOnce are set only where the user lacks them.
	Traits, TraitsOnce []schema.Prop
	// URL and UserAgent are not stored, but other fields are taken from them.
	URL, UserAgent string
}

// AddTo adds the event to a block.
func (e *Event) AddTo(block *store.Block) {
	if e.OnlyIdentifies {
		block.Identify(&e.Event, e.Traits)
	} else if block.Append(&e.Event); len(e.Traits) > 0 {
		block.SetTraits(&e.Event, e.Traits)
	}
	if len(e.TraitsOnce) > 0 {
		block.SetTraitsOnce(&e.Event, e.TraitsOnce)
	}
	block.SetGroupTraits(&e.Event)
}

// MoveTraitsToGroup makes the traits that have been read so far those of a group, in place of the user's.
func (e *Event) MoveTraitsToGroup(kind, key string) error {
	if kind == "" || key == "" {
		return errNoGroup
	}
	for i, trait := range slices.Concat(e.Traits, e.TraitsOnce) {
		e.GroupTraits = append(e.GroupTraits, schema.GroupTrait{Type: kind, Key: key, Prop: trait, Once: i >= len(e.Traits)})
	}
	e.Traits, e.TraitsOnce = e.Traits[:0], e.TraitsOnce[:0]
	return nil
}

func (e *Event) prop(name, text string) {
	if text != "" {
		e.Props = append(e.Props, schema.Prop{Name: name, Value: text})
	}
}

func (e *Event) describe(agent string) {
	if agent != "" && agent != "-" {
		enrich.AgentOf(agent).Describe(&e.Event)
	}
}

// Check holds an event that arrived at some time against the limits, which Parse does for the events of files.
func (e *Event) Check(arrived time.Time) error {
	if err := checkTime(e.Time, arrived.Add(maxAhead)); err != nil {
		return err
	}
	return e.checkSize()
}

func (e *Event) checkSize() error {
	if len(e.Props)+len(e.Traits)+len(e.TraitsOnce)+len(e.GroupTraits) > MaxProps {
		return errManyProps
	}
	return nil
}

func checkTime(t, latest time.Time) error {
	switch {
	case t.Unix() < year1980:
		return errEarly
	case t.After(latest):
		return errLate
	}
	return nil
}
