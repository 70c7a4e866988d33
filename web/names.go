package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
)

// Names says in the reader's words what a report's fields, cells and rows are.
type Names struct{ *State }

// Names returns the names on this page.
func (s *State) Names() Names { return Names{s} }

// Field names one of the report's fields.
func (n Names) Field(name string) string {
	if field, listed := n.Report.FieldsFor(n.Values).Listed.Find(name); listed {
		return n.T(field.Label)
	}
	if name == query.SegmentField.Name {
		return n.T(query.SegmentField.Label)
	}
	if defined, isComputed := strings.CutPrefix(name, query.ComputedPrefix); isComputed {
		if n.Defined != nil && n.Defined.Computed.Find(defined) != nil {
			return n.Defined.Computed.Find(defined).Name
		}
		return defined
	}
	return strings.TrimPrefix(name, query.PropertyPrefix)
}

// Events gives the readable names of events.
func (n Names) Events(events []string) (names []string) {
	for _, event := range events {
		names = append(names, n.EventNames.Of(event))
	}
	return names
}

// Selected gives the readable names of the events in some values of a parameter, which have escapes.
func (n Names) Selected(texts []string) (names []string) {
	for _, text := range texts {
		names = append(names, n.EventNames.Of(query.Unescape(text)))
	}
	return names
}

// Cell is Format for a cell of a column, with the readable names of events.
func (n Names) Cell(column report.Column, cell any) string {
	if segment, isText := cell.(string); isText && column.Name == report.SegmentColumn.Name {
		return n.Segment(segment)
	}
	isEvent := strings.TrimPrefix(column.Name, "by_") == "event" ||
		n.View.EventColumns != nil && slices.Contains(n.View.EventColumns(n.State), column.Name)
	if event, isText := cell.(string); isEvent && isText {
		cell = n.EventNames.Of(event)
	}
	if hour, isTime := cell.(time.Time); isTime && isPeriod(column) {
		return n.Hour(hour)
	}
	return n.FormatIn(column, cell)
}

// Row joins the values of a row's breakdown. It is empty without one.
func (n Names) Row(table *report.Table, row []any) string {
	var parts []string
	for i, column := range table.Columns {
		isBreakdown := column.Key && column.Type != report.Date && column.Name != "period"
		if isBreakdown && row[i] != nil && !slices.Contains(n.View.Omitted, column.Name) {
			parts = append(parts, n.Cell(column, row[i]))
		}
	}
	return strings.Join(parts, " · ")
}

// Before joins the cells that come before one in its row, which are those of a breakdown.
func (n Names) Before(first Datum) string {
	var parts []string
	for i, cell := range first.Row[:first.Index] {
		parts = append(parts, n.Cell(first.Table.Columns[i], cell))
	}
	return strings.Join(parts, " · ")
}

// Filter puts a filter into the three parts of a pill.
func (n Names) Filter(filter string) Option {
	field, name, text, ok := query.SplitFilter(filter)
	if !ok {
		return Option{Label: filter}
	}
	operator, _ := query.FindOperator(name)
	values := operator.Values(text)
	if field == query.EventField.Name && operator.Arity != query.Pattern {
		values = n.Events(values)
	}
	if n.Project != nil && n.Project.TotalsOnly() && len(values) > 0 &&
		report.HidesValuesOf(query.Unescape(field), n.Project.Units, n.Values.Get(report.CountBy.Name)) {
		values = []string{n.T("(hidden)")}
	}
	if days, areDays := n.days(values); areDays && (timeLabels[name] != "" || operator.Arity == query.TwoValues) {
		values, operator.Label = days, cmp.Or(timeLabels[name], operator.Label)
	}
	return Option{Field: n.Field(field), Operator: n.T(operator.Label), Label: n.list(values, operator.Arity)}
}

// days writes values as dates, if they all are.
func (n Names) days(values []string) (days []string, ok bool) {
	for _, value := range values {
		day, err := calendar.ParseDay(value)
		if err != nil {
			return nil, false
		}
		days = append(days, n.Day(day))
	}
	return days, true
}

// list puts quotes around a value whose own comma would read as the end of it.
func (n Names) list(values []string, arity query.Arity) string {
	if arity == query.TwoValues && len(values) == 2 {
		return n.T("%[1]s and %[2]s", values[0], values[1])
	}
	for i, value := range values {
		if arity == query.ManyValues && strings.Contains(value, ",") {
			values[i] = "“" + value + "”"
		}
	}
	return strings.Join(values, n.T(", "))
}

// Filters puts each filter into a phrase.
func (n Names) Filters(filters []string) (phrases []string) {
	for _, filter := range filters {
		pill := n.Filter(filter)
		phrases = append(phrases, strings.TrimSpace(pill.Field+" "+pill.Operator+" "+pill.Label))
	}
	return phrases
}

// Conditions puts each filter into a phrase, and the any-of group into one more.
func (n Names) Conditions(conditions Conditions) []string {
	phrases := n.Filters(conditions.All)
	if len(conditions.Any) == 0 {
		return phrases
	}
	return append(phrases, strings.Join(n.Filters(conditions.Any), " "+n.T("or")+" "))
}
