package query

import "slices"

// ComputedPrefix begins the names of computed properties.
const ComputedPrefix = "computed."

// Computation says how a field's values follow from other fields.
type Computation struct {
	// The first of the Cases that holds gives the value.
	Cases []Case
	// Where none holds, the first field of Fallback that has a value gives it, and otherwise it is Otherwise.
	Fallback  Fields
	Otherwise string
}

// Case is a value, with the filters under which a row has it.
type Case struct {
	Value string
	When  Filters
}

// Field returns the field that has the computed values.
func (c Computation) Field(name, label string, kind Type) Field {
	field := Field{Name: name, Label: label, Type: kind, Origin: Computed, Computation: &c}
	field.Dimension = field.Inputs().AllDimensions()
	return field
}

// Inputs lists the fields that must be read for this one, which for most is the field itself.
func (f Field) Inputs() Fields {
	if f.On != nil && !f.IsLookupByUser() {
		return f.On.Inputs()
	}
	if f.Computation == nil {
		return Fields{f}
	}
	inputs := slices.Clone(f.Computation.Fallback)
	for _, c := range f.Computation.Cases {
		inputs = append(inputs, c.When.Fields()...)
	}
	return inputs.Inputs()
}

// Inputs lists the fields that must be read for these.
func (fields Fields) Inputs() (inputs Fields) {
	for _, field := range fields {
		inputs = append(inputs, field.Inputs()...)
	}
	return inputs
}
