package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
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
	return field + ":eq:" + value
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

// Carried returns the dates and filters that another report understands.
func Carried(from url.Values, to *report.Report) url.Values {
	values := url.Values{}
	if to == nil {
		return values
	}
	fields := to.FieldsFor(url.Values{})
	for _, name := range []string{"from", "to", "days", "filter", "everyone"} {
		if _, takes := to.Param(name); !takes {
			continue
		}
		for _, value := range from[name] {
			field, _, _, isFilter := query.SplitFilter(value)
			if !isFilter || fields.Has(field) {
				values.Add(name, value)
			}
		}
	}
	return values
}

func findField(fields plan.FieldSet, name string) (query.Field, bool) {
	if i := slices.IndexFunc(fields.Listed, func(f query.Field) bool { return f.Name == name }); i >= 0 {
		return fields.Listed[i], true
	}
	return query.Field{}, false
}

// Without returns a list without one of its values.
func Without(values []string, i int) []string { return slices.Concat(values[:i], values[i+1:]) }
