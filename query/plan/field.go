package plan

import (
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/store/identity"
	"footfall/store/property"
)

// FieldSet is what one report can filter and break down by.
type FieldSet struct {
	Listed query.Fields
	// Source has the rows that the fields describe. It is nil where a report makes the rows itself.
	Source                               *Source
	Properties, UserProperties, Segments bool
}

// EventFields are the fields of an event, and SessionFields those of reports about sessions.
var (
	EventFields = FieldSet{
		Listed: query.EventFields, Source: Events, Properties: true, UserProperties: true, Segments: true,
	}
	SessionFields = EventFields.With(query.IsNewField)
)

// With returns the set with more fields.
func (s FieldSet) With(more ...query.Field) FieldSet {
	s.Listed = slices.Concat(s.Listed, more)
	return s
}

// Has reports whether the set knows a name, which for a property is any.
func (s FieldSet) Has(name string) bool {
	return s.Listed.Has(name) || s.Segments && name == query.SegmentField.Name ||
		s.Properties && strings.HasPrefix(name, query.PropertyPrefix) ||
		s.UserProperties && strings.HasPrefix(name, query.UserPropertyPrefix) ||
		s.Properties && strings.HasPrefix(name, query.ComputedPrefix) || s.Source != nil && query.IsLookupName(name)
}

// Field finds a field of a set by its name, with the type that the catalogue gives it. An unknown name is a
// query.Problem.
func (p *Plan) Field(ctx context.Context, set FieldSet, name string) (query.Field, error) {
	if defined, ok := strings.CutPrefix(name, query.ComputedPrefix); ok && set.Properties {
		return p.computedProperty(ctx, set, defined)
	}
	if set.Source != nil && query.IsLookupName(name) {
		return p.lookupField(ctx, set, name)
	}
	if group := p.Dictionary.Merges().Group(name); len(group) > 1 {
		return p.mergedProperty(ctx, set, name, group)
	}
	return p.storedField(ctx, set, name)
}

func (r *request) storedField(ctx context.Context, set FieldSet, name string) (query.Field, error) {
	if field, listed := set.Listed.Find(name); listed {
		return field, nil
	}
	if key, ok := strings.CutPrefix(name, query.PropertyPrefix); ok && key != "" && set.Properties {
		found, err := r.catalog.Lookup(ctx, key)
		r.properties[key] = found
		r.noteIfUnknown(name, found.Count > 0)
		return propertyField(key, found.Type), err
	}
	if key, ok := strings.CutPrefix(name, query.UserPropertyPrefix); ok && key != "" && set.UserProperties {
		return r.userProperty(ctx, key)
	}
	return query.Field{}, query.Problemf("unknown field %q; use one of %s", name, set.names())
}

// OptionalField is Field for one of an event that a report reads by itself, so that nobody has mistyped it.
func (p *Plan) OptionalField(ctx context.Context, name string) (query.Field, error) {
	defer func(named []string) { p.UnknownProperties = named }(p.UnknownProperties)
	return p.Field(ctx, EventFields, name)
}

func (r *request) userProperty(ctx context.Context, name string) (query.Field, error) {
	kind, known, err := property.TraitType(ctx, r.Project, name)
	if err == nil {
		r.noteIfUnknown(query.UserPropertyPrefix+name, known)
		r.traits, err = identity.TraitsTable(ctx, r.Project)
	}
	return query.Field{
		Name: query.UserPropertyPrefix + name, Label: name, Type: kind,
		Origin: query.UserProperty, Source: name, Dimension: true,
	}, err
}

func (r *request) noteIfUnknown(name string, known bool) {
	if !known && !r.Extent.Empty() && !slices.Contains(r.UnknownProperties, name) {
		r.UnknownProperties = append(r.UnknownProperties, name)
	}
}

func propertyField(name string, kind query.Type) query.Field {
	return query.Field{Name: query.PropertyPrefix + name, Label: name, Type: kind, Origin: query.Property, Source: name}
}

func (s FieldSet) names() string {
	var names []string
	for _, field := range s.Listed {
		names = append(names, field.Name)
	}
	if s.Properties {
		names = append(names, query.PropertyPrefix+"NAME", query.ComputedPrefix+"NAME")
	}
	if s.UserProperties {
		names = append(names, query.UserPropertyPrefix+"NAME")
	}
	if s.Source != nil {
		names = append(names, "LOOKUP_TABLE.COLUMN")
	}
	return strings.Join(names, ", ")
}

// ParseFilters reads filters on the fields of a set, and looks up the segments and events that they name.
func (p *Plan) ParseFilters(ctx context.Context, set FieldSet, texts []string) (filters query.Filters, err error) {
	for _, text := range texts {
		filter, err := query.ParseFilter(text, func(name string) (query.Field, error) {
			switch {
			case name == query.SegmentField.Name && set.Segments:
				return query.SegmentField, nil
			case name == query.SegmentField.Name && len(p.reading) > 0:
				return query.Field{}, query.Problemf("a definition cannot name a segment")
			case name == query.TimesField.Name && set.Has(name):
				return query.Field{}, query.Problemf("times is for breakdowns only")
			}
			return p.Field(ctx, set, name)
		})
		if err == nil {
			filter, err = p.lookUp(ctx, filter)
		}
		if err != nil {
			return nil, err
		}
		if filter.Field.Type == query.Segment && set.Source == Events {
			filter = p.onUnitsOf(filter)
		}
		filters = append(filters, filter)
	}
	return filters, nil
}
