package web

import (
	"cmp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
)

// Names says in the reader's words what a report's fields, cells and rows are.
type Names struct{ *State }

// Names returns the names on this page.
func (s *State) Names() Names { return Names{s} }

// Field names one of the report's fields.
func (n Names) Field(name string) string {
	if field, listed := findField(n.Report.FieldsFor(n.Values), name); listed {
		return n.T(field.Label)
	}
	if name == query.SegmentField.Name {
		return n.T(query.SegmentField.Label)
	}
	return strings.TrimPrefix(name, "prop.")
}

// Events gives the readable names of events.
func (n Names) Events(events []string) (names []string) {
	for _, event := range events {
		names = append(names, n.EventNames.Of(event))
	}
	return names
}

// Cell is Format for a cell of a column, with the readable names of events.
func (n Names) Cell(column report.Column, cell any) string {
	isEvent := strings.TrimPrefix(column.Name, "by_") == "event" ||
		n.View.EventColumns != nil && slices.Contains(n.View.EventColumns(n.State), column.Name)
	if event, isText := cell.(string); isEvent && isText {
		cell = n.EventNames.Of(event)
	}
	return n.Format(column.Type, cell)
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
	field, operator, value, ok := query.SplitFilter(filter)
	if !ok {
		return Option{Label: filter}
	}
	if field == "event" {
		value = cmp.Or(n.EventNames[value].Label, strings.Join(n.Events(strings.Split(value, ",")), ","))
	}
	return Option{Field: n.Field(field), Operator: n.T(operatorLabels[operator]), Label: value}
}

// Filters puts each filter into a phrase.
func (n Names) Filters(filters []string) (phrases []string) {
	for _, filter := range filters {
		pill := n.Filter(filter)
		phrases = append(phrases, strings.TrimSpace(pill.Field+" "+pill.Operator+" "+pill.Label))
	}
	return phrases
}
