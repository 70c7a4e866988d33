package plan

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/store/segments"
)

// Event returns the stored name of an event, given that or its readable name. A name that is neither stays as it
// is, since its event may yet happen, and joins UnknownEvents.
func (r *request) Event(ctx context.Context, name string) (string, error) {
	if name == "" || r.Extent.Empty() {
		return name, nil
	}
	if stored, err := r.catalog.HasEvent(ctx, name); stored || err != nil {
		return name, err
	}
	readable, err := r.Project.EventNames().All(ctx)
	if event, found := readable.Labelled(name); found {
		return event, nil
	}
	if !slices.Contains(r.UnknownEvents, name) {
		r.UnknownEvents = append(r.UnknownEvents, name)
	}
	return name, err
}

// StoreNames replaces each of some names by what Event gives.
func (r *request) StoreNames(ctx context.Context, names []string) (err error) {
	for i := 0; i < len(names) && err == nil; i++ {
		names[i], err = r.Event(ctx, names[i])
	}
	return err
}

// lookUp reads the segments or the events that a filter names.
func (p *Plan) lookUp(ctx context.Context, filter query.Filter) error {
	switch first := filter.Comparisons[0]; {
	case filter.Field.Type == query.Segment:
		return p.readMembers(ctx, first.Operands)
	case filter.Field == query.EventField && first.Relation == query.Equals:
		return p.StoreNames(ctx, first.Operands)
	}
	return nil
}

// UnknownEventsOf lists the names in a segment's rule that no event has.
func (p *Plan) UnknownEventsOf(ctx context.Context, segment segments.Segment) ([]string, error) {
	_, err := p.membersSQL(ctx, segment)
	return p.UnknownEvents, err
}
