package web

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"footfall/alert"
	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store/segments"
	"footfall/workspace"
)

// SegmentPage is the data of the list of segments, and of the page of one.
type SegmentPage struct {
	// State is a report about events, for the names of fields and the addresses of suggestions.
	*State
	All     segments.List
	Segment segments.Segment
	Fields  []FieldEntry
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

// Link opens a report, or the overview, with a segment as its filter, and counting what its members are.
func (s SegmentPage) Link(path string, segment segments.Segment) string {
	values := url.Values{"filter": {FilterFor(query.SegmentField.Name, segment.Name)}}
	if r := reports.Find(strings.TrimPrefix(path, "/")); path == "" || r != nil && r.Takes(report.CountBy.Name) {
		values = Changed(values, report.CountBy.Name, segment.UnitField())
	}
	return WithQuery(s.ProjectURL(path), values)
}

// Members opens exactly the people whom the segment's count holds, even those of another that is left out.
func (s SegmentPage) Members(segment segments.Segment) string {
	if s.LeftOut == "" || s.LeftOut == segment.Name {
		return s.Link("/people", segment)
	}
	return s.Link("/people", segment) + "&everyone=true"
}

// UnitOf names what a segment's members are. It is empty for people.
func (s SegmentPage) UnitOf(segment segments.Segment) string {
	if segment.UnitField() == "" {
		return ""
	}
	return s.UnitLabel(s.Project.Units.Of(segment.UnitField()))
}

// OtherUnits lists the fields whose values a rule can choose.
func (s SegmentPage) OtherUnits() []FieldEntry { return UnitFields(s.Fields) }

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
	if action.Metric != "" {
		event = "“" + s.Names().SavedMetric(action.Metric) + "”"
	}
	if action.Filters != nil {
		event += " (" + strings.Join(s.Names().Filters(action.Filters), ", ") + ")"
	}
	words := s.T("did %s", event)
	switch {
	case action.Metric != "" && action.Not:
		words = s.T("%[1]s is below %[2]s", event, amountText(action.AtLeast))
	case action.Metric != "":
		words = s.T("%[1]s is at least %[2]s", event, amountText(action.AtLeast))
	case action.Not:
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
