package query

import (
	"regexp"
	"slices"
	"strings"
)

// Filter is a condition on one field or, with AnyOf, a group of which one must hold.
type Filter struct {
	Field Field
	// Comparisons must all hold; in a list, for one element. Without any, the field itself must be true.
	Comparisons []Comparison
	Negated     bool
	AnyOf       Filters
}

// Filters must all hold.
type Filters []Filter

// The field ends at the first operator, so that both a property's name and the value may hold colons.
var filterPattern = regexp.MustCompile(`(?s)^(.+?):(` + strings.Join(OperatorNames(), "|") + `)(?::(.*))?$`)

// SplitFilter takes field:op:value apart. The value keeps its escapes.
func SplitFilter(text string) (field, operator, value string, ok bool) {
	parts := filterPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", "", "", false
	}
	return parts[1], parts[2], parts[3], true
}

// ParseFilter reads field:op:value. A fault in the text is a Problem.
func ParseFilter(text string, resolve func(name string) (Field, error)) (Filter, error) {
	name, operatorName, value, ok := SplitFilter(text)
	if !ok {
		return Filter{}, Problemf("%q is not field:op:value, with op one of %s", text, strings.Join(OperatorNames(), ", "))
	}
	field, err := resolve(Unescape(name))
	if err != nil {
		return Filter{}, err
	}
	operator, _ := FindOperator(operatorName)
	if field.Type == Segment && !operator.Suits(Segment) {
		return Filter{}, Problemf("a segment takes eq, ne, in or not_in")
	}
	values := operator.Values(value)
	if operator.Arity == TwoValues && len(values) != 2 {
		return Filter{}, Problemf("%s: %v", name, Problemf("%s takes two values with a comma between", operator.Name))
	}
	filter := Filter{Field: field, Comparisons: operator.compare(values), Negated: operator.Negated}
	for _, comparison := range filter.Comparisons {
		if err := comparison.normalise(field); err != nil {
			return Filter{}, Problemf("%s: %v", name, err)
		}
	}
	return filter, nil
}

// Is returns the filter that a field has one of some values.
func Is(field Field, values ...string) Filter {
	return Filter{Field: field, Comparisons: []Comparison{{Equals, values}}}
}

// Holds returns the filter that a condition over columns is true. It is for a report's own definitions.
func Holds(condition string) Filter { return Filter{Field: Field{Type: Boolean, Source: condition}} }

// AllOf returns the filter that all of some filters hold, of which there is at least one.
func AllOf(filters Filters) Filter {
	if len(filters) == 1 {
		return filters[0]
	}
	var failures Filters
	for _, filter := range filters {
		failures = append(failures, filter.Not())
	}
	return Filter{AnyOf: failures}.Not()
}

// Not returns the opposite filter.
func (f Filter) Not() Filter {
	f.Negated = !f.Negated
	return f
}

// IsNegative reports whether a filter says what a row lacks. AllOf is a negated group, and so the opposite.
func (f Filter) IsNegative() bool { return f.Negated != (f.AnyOf != nil && f.AnyOf[0].IsNegative()) }

// Fields lists the fields that a filter looks at.
func (f Filter) Fields() Fields {
	if f.AnyOf != nil {
		return f.AnyOf.Fields()
	}
	return Fields{f.Field}
}

// Fields lists the fields that the filters look at.
func (filters Filters) Fields() (fields Fields) {
	for _, filter := range filters {
		fields = append(fields, filter.Fields()...)
	}
	return fields
}

// With returns the filters and some more.
func (filters Filters) With(more ...Filter) Filters { return slices.Concat(filters, more) }

// WithAnyOf adds a group, unless it is empty.
func (filters Filters) WithAnyOf(group Filters) Filters {
	if len(group) < 2 {
		return filters.With(group...)
	}
	return filters.With(Filter{AnyOf: group})
}

// Partition separates the filters whose fields all pass a test from the others.
func (filters Filters) Partition(test func(Field) bool) (passing, others Filters) {
	for _, filter := range filters {
		if fields := filter.Fields(); len(fields.Keep(test)) == len(fields) {
			passing = append(passing, filter)
		} else {
			others = append(others, filter)
		}
	}
	return passing, others
}

// OnUsers returns the filters on dimensions, which look at the one event that represents a user.
func (filters Filters) OnUsers() Filters {
	onUsers, _ := filters.Partition(func(f Field) bool { return f.Dimension })
	return onUsers
}

// OnEvents returns the other filters, which any one of a user's events may satisfy.
func (filters Filters) OnEvents() Filters {
	_, onEvents := filters.Partition(func(f Field) bool { return f.Dimension })
	return onEvents
}

// Segments separates the filters on segments from the others.
func (filters Filters) Segments() (onSegments, others Filters) {
	return filters.Partition(func(f Field) bool { return f.Type == Segment })
}
