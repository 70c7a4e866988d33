package web

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"footfall/alert"
	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store/segments"
	"footfall/workspace"
)

// SegmentPage is the data of the list of segments, and of the page of one.
type SegmentPage struct {
	// State is a report about events, for the names of fields and the addresses of suggestions.
	*State
	All     segments.List
	Segment segments.Segment
	Fields  []plan.Offer
	// Uses are the saved reports, dashboards and alerts that filter by the segment.
	Uses []Option
}

// FindUses fills in Uses.
func (s *SegmentPage) FindUses(ctx context.Context) error {
	all, failure := segments.Of(s.Project).All(ctx)
	w, unread := workspace.Read(ctx, s.Project)
	board, err := alert.Read(ctx, s.Project)
	if err := cmp.Or(failure, unread, err); err != nil {
		return err
	}
	note := func(kind string, named workspace.Named, path, encoded string) {
		if workspace.FiltersBy(encoded, s.Segment, all) {
			s.Uses = append(s.Uses, Option{Label: s.T("%[1]s (%[2]s)", s.NameOf(named), kind), URL: s.ProjectURL(path)})
		}
	}
	for _, saved := range w.Reports {
		note(s.T("saved report"), saved.Named, "/saved/"+saved.ID, saved.Query)
	}
	for _, dashboard := range w.Dashboards {
		note(s.T("dashboard"), dashboard.Named, "/dashboards/"+dashboard.ID, dashboard.Query)
	}
	for _, a := range board.Alerts {
		note(s.T("alert"), a.Named, "/alerts", a.Rule.Query)
	}
	return nil
}

// DeleteQuestion says what deleting the segment would break.
func (s SegmentPage) DeleteQuestion() string {
	if len(s.Uses) == 0 {
		return s.T("Delete %s? No saved report, dashboard or alert uses it.", s.Segment.Name)
	}
	var names []string
	for _, use := range s.Uses {
		names = append(names, use.Label)
	}
	return s.T("Delete %[1]s? These will show an error until their filter is changed: %[2]s.",
		s.Segment.Name, strings.Join(names, s.T(", ")))
}

// Link opens a report, or the overview, with a segment as its filter.
func (s SegmentPage) Link(path string, segment segments.Segment) string {
	return WithQuery(s.ProjectURL(path), url.Values{"filter": {FilterFor(query.SegmentField.Name, segment.Name)}})
}

// Members opens exactly the people whom the segment's count holds, even those of another that is left out.
func (s SegmentPage) Members(segment segments.Segment) string {
	if s.LeftOut == "" || s.LeftOut == segment.Name {
		return s.Link("/people", segment)
	}
	return s.Link("/people", segment) + "&everyone=true"
}

// Words says who a segment's members are.
func (s SegmentPage) Words(segment segments.Segment) string {
	if segment.Rule == nil {
		return s.T("A fixed list, saved on %s", s.Day(calendar.DayOf(segment.Created.In(s.Project.Location))))
	}
	var parts []string
	for _, action := range segment.Rule.Actions {
		parts = append(parts, s.actionWords(action))
	}
	joint := s.T(" and ")
	if segment.Rule.Any {
		joint = s.T(" or ")
	}
	return strings.Join(append(parts, s.Names().Filters(segment.Rule.Traits)...), joint)
}

func (s SegmentPage) actionWords(action segments.Action) string {
	event := s.T("any event")
	if action.Event != "" {
		event = "“" + s.EventNames.Of(action.Event) + "”"
	}
	if action.Filters != nil {
		event += " (" + strings.Join(s.Names().Filters(action.Filters), ", ") + ")"
	}
	words := s.T("did %s", event)
	if action.Not {
		words = s.T("did not do %s", event)
	}
	if action.Times > 1 {
		words = s.T("%[1]s at least %[2]d times", words, action.Times)
	}
	if action.Days > 0 {
		words = s.T("%[1]s in the last %[2]d days", words, action.Days)
	}
	return words
}

// RuleRow is one line of the rule editor. Its Kind is did, not, where (for the action above it) or user.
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
		row := RuleRow{Page: s, Kind: "did", Name: action.Event, Times: strconv.Itoa(action.Times)}
		if action.Not {
			row.Kind = "not"
		}
		if action.Days > 0 {
			row.Days = strconv.Itoa(action.Days)
		}
		rows = append(rows, row)
		filters("where", action.Filters)
	}
	filters("user", s.Segment.Rule.Traits)
	return rows
}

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

// Choices lists the fields that the line may test, with its own even if no recent event has it.
func (row RuleRow) Choices() (choices query.Fields) {
	listed := row.Name == ""
	for _, field := range row.Page.Fields {
		if field.Type != query.Segment && field.Name != "event" && (field.Dimension || row.Kind == "where") {
			choices = append(choices, query.Field{
				Name: field.Name, Label: row.Page.FieldLabel(field.Name, field.Label), Type: field.Type,
			})
			listed = listed || field.Name == row.Name
		}
	}
	if !listed {
		choices = append(choices, query.Field{
			Name: row.Name, Label: row.Page.Names().Field(row.Name), Type: query.Text,
		})
	}
	return choices
}
