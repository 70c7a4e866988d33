package plan

import (
	"context"
	"fmt"
	"slices"

	"footfall/query"
)

// Offer is a field that a picker lists.
type Offer struct {
	query.Field
	// Example and Events, which are those that carry the field, are known for properties of events.
	Example string
	Events  []string
	// Description is an editor's.
	Description string
}

// Offers lists the fields of a set, and after them the properties that its users and events have.
func (p *Plan) Offers(ctx context.Context, set FieldSet) (offers []Offer, err error) {
	segments, err := p.Segments(ctx)
	if err != nil {
		return nil, err
	}
	if len(segments) > 0 && set.Segments {
		offers = append(offers, Offer{Field: query.SegmentField})
	}
	for _, field := range set.Listed {
		offers = append(offers, Offer{Field: field})
	}
	for _, offer := range []func(context.Context, FieldSet) ([]Offer, error){
		p.offerComputed, p.offerUserProperties, p.offerLookups, p.offerProperties,
	} {
		more, err := offer(ctx, set)
		if err != nil {
			return nil, err
		}
		offers = append(offers, more...)
	}
	return p.withNotes(ctx, offers)
}

// offerComputed leaves out the properties that need a field which the set lacks.
func (p *Plan) offerComputed(ctx context.Context, set FieldSet) (offers []Offer, _ error) {
	for _, defined := range p.Dictionary.Computed {
		p.Used = nil
		field, err := p.Field(ctx, set, query.ComputedPrefix+defined.Name)
		if err == nil {
			offers = append(offers, Offer{Field: field, Description: defined.Description})
		} else if !query.IsProblem(err) {
			return nil, err
		}
	}
	return offers, nil
}

func (p *Plan) offerProperties(ctx context.Context, set FieldSet) (offers []Offer, _ error) {
	if !set.Properties {
		return nil, nil
	}
	properties, err := p.catalog.All(ctx)
	for _, found := range properties {
		offer := Offer{Field: propertyField(found.Name, found.Type), Events: found.Events}
		if len(found.Examples) > 0 {
			offer.Example = found.Examples[0]
		}
		offers = append(offers, offer)
	}
	return offers, err
}

func (p *Plan) offerUserProperties(ctx context.Context, set FieldSet) (offers []Offer, _ error) {
	if !set.UserProperties {
		return nil, nil
	}
	var names []string
	err := p.Scan(ctx, fmt.Sprintf(`
		SELECT groupArray(toString(name)) FROM (SELECT name FROM traits GROUP BY name ORDER BY count() DESC, name LIMIT %d)`,
		maxSuggestions), &names)
	for _, name := range names {
		field, err := p.storedField(ctx, set, query.UserPropertyPrefix+name)
		if err != nil {
			return nil, err
		}
		offers = append(offers, Offer{Field: field})
	}
	return offers, err
}

// withNotes leaves out what is hidden or merged, and names each field's events as pickers of events do.
func (p *Plan) withNotes(ctx context.Context, all []Offer) (offers []Offer, _ error) {
	aliases, err := p.eventAliases(ctx)
	carriers, merges := map[string][]string{}, p.Dictionary.Merges()
	for _, offer := range all {
		name := merges.Of(offer.Name)
		for _, event := range offer.Events {
			carriers[name] = append(append(carriers[name], p.merges.Of(event)), aliases[event]...)
		}
	}
	for _, offer := range all {
		note, noted := p.Dictionary.Properties[offer.Name]
		if note.Hidden || note.MergedInto != "" {
			continue
		} else if noted {
			offer.Description = note.Description
		}
		seen := map[string]bool{}
		offer.Events = slices.DeleteFunc(carriers[offer.Name], func(event string) (repeated bool) {
			repeated, seen[event] = seen[event], true
			return repeated
		})
		offers = append(offers, offer)
	}
	return offers, err
}

// eventAliases gives for each stored event the custom events that draw on it.
func (p *Plan) eventAliases(ctx context.Context) (map[string][]string, error) {
	aliases := map[string][]string{}
	for _, custom := range p.Dictionary.CustomEvents {
		p.Used = nil
		selector, err := p.customEvent(ctx, custom)
		if err != nil && !query.IsProblem(err) {
			return nil, err
		}
		for _, event := range selector.Names {
			aliases[event] = append(aliases[event], custom.Name)
		}
	}
	return aliases, nil
}
