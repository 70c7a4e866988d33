// Package datatype says what type a property has, and how its stored text is read as that type.
package datatype

import (
	"regexp"
	"slices"
)

// Type says how a property's values compare and group. It never changes what is stored.
type Type string

// These are all types.
const (
	Text    Type = "text"
	Number  Type = "number"
	Boolean Type = "boolean"
	Time    Type = "time"
	List    Type = "list"
	Version Type = "version"
)

// All lists the types in the order in which menus offer them.
var All = []Type{Text, Number, Boolean, Time, List, Version}

// Valid reports whether t is one of All.
func (t Type) Valid() bool { return slices.Contains(All, t) }

// Counts says how many of a property's values look like each type. Values counts all of them.
type Counts struct {
	Values   uint64 `ch:"total"`
	Numbers  uint64 `ch:"numbers"`
	Booleans uint64 `ch:"booleans"`
	Times    uint64 `ch:"times"`
	Lists    uint64 `ch:"lists"`
	Versions uint64 `ch:"versions"`
}

// versionName matches app_version, appVersion and $lib_version, but not conversion.
var versionName = regexp.MustCompile(`((^|[^\pL])(?i:version)|\p{Ll}VERSION|\pLVersion)$`)

// Judge finds the type of a property. A few lists are enough, since many senders write a list of one as its element.
func Judge(name string, c Counts) Type {
	most := func(count uint64) bool { return 2*count > c.Values }
	switch {
	case c.Values == 0:
		return Text
	case 100*c.Lists >= c.Values:
		return List
	case versionName.MatchString(name) || most(c.Versions):
		return Version
	case most(c.Numbers):
		return Number
	case most(c.Booleans):
		return Boolean
	case most(c.Times):
		return Time
	}
	return Text
}
