// Package datatype says what type a property has, and how its stored text is read as that type.
package datatype

import (
	"regexp"

	"footfall/query"
)

// Counts says how many of a property's values look like each type. Values counts all of them.
type Counts struct {
	Values   uint64 `ch:"total"`
	Numbers  uint64 `ch:"numbers"`
	Booleans uint64 `ch:"booleans"`
	Times    uint64 `ch:"times"`
	Lists    uint64 `ch:"lists"`
	Versions uint64 `ch:"versions"`
}

// versionName matches app_version, versionName and $lib_version, but not conversion.
var versionName = regexp.MustCompile(`((^|[^\pL])(?i:version)|\p{Ll}VERSION|\pLVersion)($|[^\p{Ll}])`)

// Judge finds the type of a property. A few lists are enough, since many senders write a list of one as its element.
func Judge(name string, c Counts) query.Type {
	most := func(count uint64) bool { return 2*count > c.Values }
	switch {
	case c.Values == 0:
		return query.Text
	case 100*c.Lists >= c.Values:
		return query.List
	case most(c.Times):
		return query.Time
	case versionName.MatchString(name) || most(c.Versions):
		return query.Version
	case most(c.Numbers):
		return query.Number
	case most(c.Booleans):
		return query.Boolean
	}
	return query.Text
}
