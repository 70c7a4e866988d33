package query

import (
	"slices"

	"footfall/store/schema"
)

// Type decides how a field's values are compared and grouped. It never changes what is stored.
type Type string

// The types that a property can have.
const (
	Text    Type = "text"
	Number  Type = "number"
	Boolean Type = "boolean"
	Time    Type = "time"
	List    Type = "list"
	Version Type = "version"
)

// PropertyTypes lists them in the order in which menus offer them.
var PropertyTypes = []Type{Text, Number, Boolean, Time, List, Version}

// SuitsProperty reports whether a property can have the type.
func (t Type) SuitsProperty() bool { return slices.Contains(PropertyTypes, t) }

// The types that only Footfall's own fields have.
const (
	Seconds Type = "seconds"
	Money   Type = "money"
	Segment Type = "segment"
	// Bin holds the names that Bins gives.
	Bin Type = "bin"
)

// Numeric reports whether the type's values are numbers.
func (t Type) Numeric() bool { return t == Number || t == Seconds || t == Money }

// Origin says where a field's values come from.
type Origin int

// The origins.
const (
	Column Origin = iota
	Property
	UserProperty
	// FirstEvent tells the users whose first event ever lies in the range.
	FirstEvent
	// Computed values follow from other fields.
	Computed
	// Lookup is a column of a lookup table.
	Lookup
)

// The prefixes of the names of properties.
const (
	PropertyPrefix     = "prop."
	UserPropertyPrefix = "user."
)

// Field is something to filter, break down or measure by.
type Field struct {
	Name, Label string
	Type        Type
	Origin      Origin
	// Source is the name of a property. For a column it is its name, or an expression over columns, and
	// never text from a request.
	Source string
	// Dimension says that the field describes a user, and not only one of their events.
	Dimension   bool
	Computation *Computation
	// On is the field by whose values a lookup column finds its row.
	On *Field
}

// IsProperty reports whether users named the field, whose values may then be of any kind.
func (f Field) IsProperty() bool { return f.Origin != Column && f.Origin != FirstEvent }

// IsStoredAsText reports whether the engine holds the field's values as text, whatever they mean.
func (f Field) IsStoredAsText() bool { return f.IsProperty() || f.Type == Text || f.Type == Version }

// VariesByEvent is false for the fields that are the same in all of a user's events.
func (f Field) VariesByEvent() bool {
	if f.Computation != nil || f.On != nil && !f.IsLookupByUser() {
		return slices.ContainsFunc(f.Inputs(), Field.VariesByEvent)
	}
	return f.Origin == Property || f.Origin == Column && f.Type != Segment
}

// Fields are the fields of a breakdown, or those that a report knows.
type Fields []Field

// Find returns the field with a name.
func (fields Fields) Find(name string) (Field, bool) {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return fields[i], true
	}
	return Field{}, false
}

// Has reports whether a field has a name.
func (fields Fields) Has(name string) bool {
	_, found := fields.Find(name)
	return found
}

// Keep returns the fields that pass a test.
func (fields Fields) Keep(test func(Field) bool) Fields {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return !test(f) })
}

// Without returns the fields that have none of some names.
func (fields Fields) Without(names ...string) Fields {
	return fields.Keep(func(f Field) bool { return !slices.Contains(names, f.Name) })
}

// Dimensions returns the fields that are dimensions.
func (fields Fields) Dimensions() Fields {
	return fields.Keep(func(f Field) bool { return f.Dimension })
}

// AllDimensions reports whether every field is a dimension.
func (fields Fields) AllDimensions() bool { return len(fields.Dimensions()) == len(fields) }

// HasList reports whether a row may stand in several groups of a breakdown by the fields.
func (fields Fields) HasList() bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Type == List })
}

// Fields that reports and the planner name.
var (
	EventField    = EventFields[0]
	DurationField = Field{Name: "duration", Label: "Duration", Type: Seconds, Source: "(duration_ms / 1000)"}
	IsNewField    = Field{Name: "is_new", Label: "New user", Type: Boolean, Origin: FirstEvent, Dimension: true}
	// TimesField is how many of a metric's events a user had in a period.
	TimesField = Field{Name: "times", Label: "Times done", Type: Number, Source: "times"}
	// SegmentField is what filters name a segment by.
	SegmentField = Field{Name: "segment", Label: "Segment", Type: Segment, Dimension: true}
)

// EventFields are the fields that every event has, with its name first.
var EventFields = func() (fields Fields) {
	for _, stored := range schema.Fields {
		field := Field{Name: stored.Name, Label: stored.Label, Type: Text, Source: stored.Column, Dimension: stored.Dimension}
		if field.Name == "version" || field.Name == "os_version" {
			field.Type = Version
		}
		fields = append(fields, field)
	}
	return append(fields, Field{Name: "value", Label: "Value", Type: Number, Source: "value"}, DurationField)
}()

// Named returns fields of an event by their names.
func Named(names ...string) (fields Fields) {
	for _, name := range names {
		field, _ := EventFields.Find(name)
		fields = append(fields, field)
	}
	return fields
}
