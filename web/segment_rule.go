package web

import (
	"slices"
	"strconv"

	"footfall/query"
	"footfall/store/segments"
)

// RuleRow is one line of the rule editor. Its Kind is did or not for an event, reaches or below for a saved metric,
// where for the line above it, or user.
type RuleRow struct {
	Page                                            SegmentPage
	Kind, Name, Operator, Value, Upper, Times, Days string
}

// Row is a new line of a kind.
func (s SegmentPage) Row(kind string) RuleRow {
	return RuleRow{Page: s, Kind: kind, Operator: "eq", Times: "1", Days: "30"}
}

// Rows lays out the segment's rule.
func (s SegmentPage) Rows() (rows []RuleRow) {
	filters := func(kind string, texts []string) {
		for _, text := range texts {
			rows = append(rows, s.filterRow(kind, text))
		}
	}
	for _, action := range s.Segment.Rule.Actions {
		rows = append(rows, s.actionRow(action))
		filters("where", action.Filters)
	}
	filters("user", s.Segment.Rule.Traits)
	return rows
}

func (s SegmentPage) actionRow(action segments.Action) RuleRow {
	row, opposite := RuleRow{Page: s, Kind: "did", Name: action.Event, Times: strconv.Itoa(action.Times)}, "not"
	if action.Metric != "" {
		row.Kind, opposite = "reaches", "below"
		row.Name, row.Value = s.Names().SavedMetric(action.Metric), amountText(action.AtLeast)
	}
	if action.Not {
		row.Kind = opposite
	}
	if action.Days > 0 {
		row.Days = strconv.Itoa(action.Days)
	}
	return row
}

func amountText(amount float64) string { return strconv.FormatFloat(amount, 'f', -1, 64) }

// filterRow shows a list of values as it is written, and other values without their escapes.
func (s SegmentPage) filterRow(kind, filter string) RuleRow {
	row := s.Row(kind)
	row.Name, row.Operator, row.Value, _ = query.SplitFilter(filter)
	if operator, _ := query.FindOperator(row.Operator); operator.Arity != query.ManyValues {
		values := append(operator.Values(row.Value), "", "")
		row.Value, row.Upper = values[0], values[1]
	}
	return row
}

// FieldGroup is some fields under their heading.
type FieldGroup struct {
	Label  string
	Fields []FieldEntry
}

// Choices lists the fields that the line may test, with its own even if no recent event has it.
func (row RuleRow) Choices() (groups []FieldGroup) {
	fields := slices.DeleteFunc(slices.Clone(row.Page.Fields), func(field FieldEntry) bool {
		return field.Type == query.Segment || field.Value == query.EventField.Name ||
			field.Value == query.TimesField.Name ||
			!field.Dimension && !query.IsLookupName(field.Value) && row.Kind != "where"
	})
	if row.Name != "" && !slices.ContainsFunc(fields, func(field FieldEntry) bool { return field.Value == row.Name }) {
		fields = append(fields, FieldEntry{
			Value: row.Name, Label: row.Page.Names().Field(row.Name), Type: query.Text, Group: row.Page.T("Other"),
		})
	}
	for i, field := range fields {
		if i == 0 || field.Group != fields[i-1].Group {
			groups = append(groups, FieldGroup{Label: field.Group})
		}
		last := &groups[len(groups)-1]
		last.Fields = append(last.Fields, field)
	}
	return groups
}
