package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
)

// Changed returns a copy of values with pairs of name and value set. An empty value removes the name.
func Changed(values url.Values, pairs ...string) url.Values {
	copied := url.Values{}
	maps.Copy(copied, values)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if copied.Del(pairs[0]); pairs[1] != "" {
			copied.Set(pairs[0], pairs[1])
		}
	}
	return copied
}

// FilterFor returns the filter that keeps one value of a field.
func FilterFor(field, value string) string {
	if value == "" {
		return field + ":unset"
	}
	return field + ":eq:" + query.Escape(value)
}

// Pair is one name and value of a query string.
type Pair struct{ Name, Value string }

// WithQuery adds a query string to a path. It keeps the colons and commas of filters readable.
func WithQuery(path string, values url.Values) string {
	if len(values) == 0 {
		return path
	}
	return path + "?" + readable.Replace(values.Encode())
}

var readable = strings.NewReplacer("%3A", ":", "%2C", ",", "%2F", "/")

// Carried returns the dates and filters that another report understands. An any-of group goes whole or
// not at all, since a part of it would ask for less than the whole.
func Carried(from url.Values, to *report.Report) url.Values {
	values := url.Values{}
	if to == nil {
		return values
	}
	fields := to.FieldsFor(url.Values{})
	isForeign := func(value string) bool {
		field, _, _, isFilter := query.SplitFilter(value)
		return isFilter && !fields.Has(field)
	}
	for _, name := range ScopeParams {
		kept := from[name]
		if name != report.Segments.Name { // a segment finds its users by their events in any report
			kept = slices.DeleteFunc(slices.Clone(kept), isForeign)
		}
		if param, takes := to.Param(name); takes && len(kept) > 0 && (!param.AnyOf || len(kept) == len(from[name])) {
			values[name] = kept
		}
	}
	return values
}

// ScopeParams are the dates, filters, segments and unit, which go along from one report to another.
var ScopeParams = []string{"from", "to", "days", "range", "filter", "any", "everyone", "segment", "unit"}

// Without returns a list without one of its values.
func Without(values []string, i int) []string { return slices.Concat(values[:i], values[i+1:]) }
