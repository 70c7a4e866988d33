package report

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/shopspring/decimal"
)

// Operators lists what a filter can test.
var Operators = []string{"eq", "ne", "in", "not_in", "contains", "matches", "gt", "lt", "set", "unset"}

// The field ends at the first operator, so that both a property's name and the value may hold colons.
var filterPattern = regexp.MustCompile(`(?s)^(.+?):(` + strings.Join(Operators, "|") + `)(?::(.*))?$`)

// Filter is a condition on one field.
type Filter struct {
	Field Field
	// SQL is never null.
	SQL string

	membership *membership
}

// SplitFilter takes field:op:value apart.
func SplitFilter(text string) (field, operator, value string, ok bool) {
	parts := filterPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", "", "", false
	}
	return parts[1], parts[2], parts[3], true
}

// FiltersOf returns the filters in a parameter.
func (q *Query) FiltersOf(param string) ([]Filter, error) {
	return q.parseFilters(param, q.values[param])
}

func (q *Query) parseFilters(param string, texts []string) (filters []Filter, err error) {
	for _, text := range texts {
		name, operator, value, ok := SplitFilter(text)
		if !ok {
			return nil, Invalid(param, "%q is not field:op:value, with op one of %s", text, strings.Join(Operators, ", "))
		}
		if name == SegmentField.Name && q.fields.Segments != NoSegments {
			filter, err := q.segmentFilter(operator, value)
			if err != nil {
				return nil, Invalid(param, "%v", err)
			}
			filters = append(filters, filter)
			continue
		}
		field, err := q.field(param, name)
		if err != nil {
			return nil, err
		}
		sql, err := q.condition(field, operator, value)
		if err != nil {
			return nil, Invalid(param, "%s: %v", name, err)
		}
		filters = append(filters, Filter{Field: field, SQL: "ifNull(" + sql + ", 0)"})
	}
	return filters, nil
}

// AllOf joins filters into one condition.
func AllOf(filters []Filter) string {
	conditions := []string{"1"}
	for _, filter := range filters {
		conditions = append(conditions, filter.SQL)
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}

// namedEvents is the filter, if any, for the events that a parameter names.
func (q *Query) namedEvents(param string) []Filter {
	if !q.Given(param) {
		return nil
	}
	return []Filter{{Field: Field{Name: "event"}, SQL: q.OneOf("event", q.List(param))}}
}

// SplitFilters separates the filters that look at one event from those that any event may satisfy.
func SplitFilters(filters []Filter) (onDimensions, onEvents []Filter) {
	for _, filter := range filters {
		if filter.Field.Dimension {
			onDimensions = append(onDimensions, filter)
		} else {
			onEvents = append(onEvents, filter)
		}
	}
	return onDimensions, onEvents
}

var opposites = map[string]string{"ne": "eq", "not_in": "in", "unset": "set"}

func (q *Query) condition(field Field, operator, value string) (string, error) {
	if positive, negated := opposites[operator]; negated {
		sql, err := q.condition(field, positive, value)
		return "NOT ifNull(" + sql + ", 0)", err
	}
	text := field.SQL
	if field.Type != Text {
		text = "toString(" + field.SQL + ")"
	}
	switch operator {
	case "set":
		return text + " != ''", nil
	case "contains":
		return "positionCaseInsensitiveUTF8(" + text + ", " + q.Bind(value) + ") > 0", nil
	case "matches":
		return "match(" + text + ", " + q.Bind(value) + ")", checkPattern(value)
	case "gt":
		return q.comparison(field, text, ">", value)
	case "lt":
		return q.comparison(field, text, "<", value)
	case "in":
		return q.membership(field, text, strings.Split(value, ","))
	default:
		return q.membership(field, text, []string{value})
	}
}

func checkPattern(pattern string) error {
	_, err := regexp.Compile(pattern)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return problemf("%q is not a regular expression: %v", pattern, Problem{Format: fault.Code.String()})
	}
	return err
}

func (q *Query) membership(field Field, text string, values []string) (string, error) {
	var tests []string
	for i, value := range values {
		values[i] = strings.TrimSpace(value) // as stored values are
		if field.Name == "os" {
			values[i] = strings.ToLower(values[i])
		}
		if field.Type.Numeric() {
			test, err := q.comparison(field, text, "=", values[i])
			if err != nil {
				return "", err
			}
			tests = append(tests, test)
		}
	}
	if tests != nil {
		return "(" + strings.Join(tests, " OR ") + ")", nil
	}
	return q.OneOf(text, values), nil
}

var plainNumber = regexp.MustCompile(`^[-+]?\d{1,25}(\.\d{1,12})?$`)

func (q *Query) comparison(field Field, text, sign, value string) (string, error) {
	isNumber := plainNumber.MatchString(value)
	switch {
	case field.Type.Numeric() && !isNumber:
		return "", problemf("%q is not a number", value)
	case field.Type == Seconds || field.Type == Rate:
		return fmt.Sprintf("%s %s toFloat64(%s)", field.SQL, sign, q.Bind(value)), nil
	case field.Type.Numeric():
		return fmt.Sprintf("toDecimal128(%s, 12) %s toDecimal128(%s, 12)", field.SQL, sign, q.Bind(decimal.RequireFromString(value).String())), nil
	case strings.HasSuffix(field.Name, "version"):
		return fmt.Sprintf("(%s != '' AND %s %s %s)", text, VersionSQL(text), sign, VersionSQL(q.Bind(value))), nil
	case isNumber:
		return fmt.Sprintf("toFloat64OrNull(%s) %s toFloat64(%s)", text, sign, q.Bind(value)), nil
	default:
		return fmt.Sprintf("(%s != '' AND %[1]s %s %s)", text, sign, q.Bind(value)), nil
	}
}
