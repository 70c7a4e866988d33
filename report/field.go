package report

import (
	"slices"
	"strings"

	"footfall/store"
	"footfall/store/schema"
)

// Field is something to filter or break down by.
type Field struct {
	Name, Label string
	Type        Type
	// SQL reads the field. It never holds text from a request, except as a bound value.
	SQL string
	// Dimension says that the views can answer for the field as well as events can.
	Dimension bool
}

// FieldSet is what one report can filter and break down by.
type FieldSet struct {
	Listed []Field
	// Unlisted resolves names that no list can hold, such as those of properties.
	Unlisted func(q *Query, name string) (Field, bool)
	// Source is the table, with a day column, that suggestions for values come from.
	Source   string
	Segments SegmentUse
}

// EventFields are the fields of an event.
var EventFields = FieldSet{Listed: listEventFields(), Unlisted: propertyField, Source: "events", Segments: SegmentsByUser}

func listEventFields() (fields []Field) {
	for _, field := range schema.Fields {
		fields = append(fields, Field{Name: field.Name, Label: field.Label, Type: Text, SQL: field.Column, Dimension: field.Dimension})
	}
	return append(fields,
		Field{Name: "value", Label: "Value", Type: Number, SQL: "value"},
		Field{Name: "duration", Label: "Duration", Type: Seconds, SQL: "(duration_ms / 1000)"})
}

func propertyField(q *Query, name string) (Field, bool) {
	if trait, ok := strings.CutPrefix(name, "user."); ok && trait != "" {
		return userProperty(trait, q.Bind(trait)), true
	}
	property, ok := strings.CutPrefix(name, "prop.")
	if !ok || property == "" {
		return Field{}, false
	}
	return Field{Name: name, Label: property, Type: Text, SQL: "props[" + q.Bind(property) + "]"}, true
}

// userProperty is the latest value of a trait. It needs only the column user, which every view has.
func userProperty(trait, bound string) Field {
	return Field{Name: "user." + trait, Label: trait, Type: Text, SQL: store.TraitSQL(bound), Dimension: true}
}

// With returns the set with more fields.
func (s FieldSet) With(more ...Field) FieldSet {
	s.Listed = slices.Concat(s.Listed, more)
	return s
}

func (q *Query) field(param, name string) (Field, error) {
	var names []string
	for _, field := range q.fields.Listed {
		if field.Name == name {
			return field, nil
		}
		names = append(names, field.Name)
	}
	if q.fields.Unlisted != nil {
		if field, ok := q.fields.Unlisted(q, name); ok {
			return field, nil
		}
		names = append(names, "prop.NAME", "user.NAME")
	}
	return Field{}, Invalid(param, "unknown field %q; use one of %s", name, strings.Join(names, ", "))
}

// Column is the field as a column of a breakdown.
func (f Field) Column() Column { return Column{Name: f.Name, Label: f.Label, Type: f.Type, Key: true} }

// AllDimensions reports whether the views carry every one of the fields.
func AllDimensions(fields []Field) bool {
	return !slices.ContainsFunc(fields, func(f Field) bool { return !f.Dimension })
}

// VersionSQL turns a version into an array that compares by number, so that v1.10 is above v1.9.
func VersionSQL(version string) string {
	return "arrayResize(arrayMap(part -> toUInt64OrZero(part), splitByChar('.', extract(" + version + ", '[0-9][0-9.]*'))), 6)"
}
