package query

import (
	"slices"
	"strings"
)

// IsLookupName reports whether a field's name has the form TABLE.COLUMN.
func IsLookupName(name string) bool {
	table, column, _ := strings.Cut(name, ".")
	return table != "" && column != "" &&
		!slices.Contains([]string{PropertyPrefix, UserPropertyPrefix, ComputedPrefix}, table+".")
}

// LookupField returns a column of a lookup table that joins on another field. Each element of a list finds its own
// row, and so their values are a list too.
func LookupField(name, column string, kind Type, on Field) Field {
	field := Field{Name: name, Label: name, Type: kind, Origin: Lookup, Source: column, On: &on}
	if on.Type == List {
		field.Type = List
	}
	field.Dimension = on.Dimension || field.IsLookupByUser()
	return field
}

// IsLookupByUser reports whether the field is a column of a table that joins on the user's id. Like a user property,
// it needs nothing of a row but the user's key.
func (f Field) IsLookupByUser() bool { return f.On != nil && f.On.Name == "user" }
