package plan

import (
	"context"
	"maps"
	"slices"

	"footfall/query"
	"footfall/store/segments"
)

// Event returns the name under which an event counts, given its own or its readable name. A name that is neither
// stays as it is, since its event may yet happen, and joins UnknownEvents.
func (r *request) Event(ctx context.Context, name string) (string, error) {
	if name == "" || r.Extent.Empty() {
		return name, nil
	}
	if stored, err := r.catalog.HasEvent(ctx, name); stored || err != nil {
		return r.merges.Of(name), err
	}
	if event, found := r.EventNames.Labelled(name); found {
		return r.merges.Of(event), nil
	}
	if !slices.Contains(r.UnknownEvents, name) && len(r.merges.Group(name)) == 1 {
		r.UnknownEvents = append(r.UnknownEvents, name)
	}
	return r.merges.Of(name), nil
}

// Select chooses the events with some names, which may be readable names or those of custom events. Without names it
// chooses all.
func (p *Plan) Select(ctx context.Context, names ...string) (query.EventSelector, error) {
	var selectors []query.EventSelector
	for _, name := range names {
		selector, err := p.selectOne(ctx, name)
		if err != nil {
			return selector, err
		}
		selectors = append(selectors, selector)
	}
	return query.Union(selectors...), nil
}

// selectOne lets a custom event keep its name when events begin to arrive under it, so that no saved question changes.
// Within its own definition, the name then means those events.
func (p *Plan) selectOne(ctx context.Context, name string) (query.EventSelector, error) {
	if custom := p.Dictionary.CustomEvents.Find(name); custom != nil {
		stored, err := p.IsStored(ctx, name)
		if err != nil {
			return query.Events(), err
		}
		if !stored || !slices.Contains(p.reading, &custom.Named) {
			selector, err := p.customEvent(ctx, custom)
			if stored && !slices.Contains(selector.Names, name) && !slices.Contains(p.ShadowedEvents, name) {
				p.ShadowedEvents = append(p.ShadowedEvents, name)
			}
			return selector, err
		}
	}
	event, err := p.Event(ctx, name)
	return query.Events(p.merges.Group(event)...), err
}

// lookUp reads the segments or the events that a filter names.
func (p *Plan) lookUp(ctx context.Context, filter query.Filter) (query.Filter, error) {
	switch first := filter.Comparisons[0]; {
	case filter.Field.Type == query.Segment:
		return filter, p.readMembers(ctx, first.Operands)
	case filter.Field == query.EventField && first.Relation == query.Equals:
		selector, err := p.Select(ctx, first.Operands...)
		chosen := query.AllOf(selector.Conditions())
		chosen.Negated = chosen.Negated != filter.Negated
		return chosen, err
	}
	return filter, nil
}

// eventName is SQL for the name under which an event counts.
func (r *request) eventName() string {
	if len(r.merges) == 0 {
		return query.EventField.Source
	}
	merged := slices.Sorted(maps.Keys(r.merges))
	targets := joined(merged, ", ", func(name string) string { return r.Bind(r.merges[name]) })
	return "transform(event, array" + joined(merged, ", ", r.Bind) + ", array" + targets + ")"
}

// UnknownEventsOf lists the names in a segment's rule that no event has.
func (p *Plan) UnknownEventsOf(ctx context.Context, segment segments.Segment) ([]string, error) {
	_, err := p.membersOf(ctx, &segment)
	return p.UnknownEvents, err
}
