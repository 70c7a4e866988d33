package web

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/workspace"
)

// ScopedPanel is a saved report under a dashboard's dates and filters.
type ScopedPanel struct {
	*ReportPage
	// Warnings say what of the dashboard's scope the report could not follow.
	Warnings []string
	// Withheld is set on a shared dashboard where the numbers would be wider than its filter.
	Withheld bool

	show string
	// own are the saved report's parameters.
	own url.Values
}

// NewScopedPanel replaces a saved report's dates by the dashboard's, and adds the filters that the report can take.
func (p *Page) NewScopedPanel(
	ctx context.Context, r *report.Report, saved *workspace.Saved, place *workspace.Panel, scope url.Values,
) (_ *ScopedPanel, err error) {
	panel, params := &ScopedPanel{show: p.Site.views.showOf(place, saved), own: saved.Values()}, saved.Values()
	if hasDates(scope) {
		maps.DeleteFunc(params, func(name string, _ []string) bool { return slices.Contains(dateParams, name) })
		if !r.Takes("from") {
			panel.Warnings = append(panel.Warnings, p.T("This report does not follow the dashboard's range."))
		}
	}
	for _, name := range slices.Concat(dateParams, switchParams) {
		if r.Takes(name) && scope.Has(name) {
			params[name] = scope[name]
		}
	}
	if panel.ReportPage, err = p.NewReportPage(ctx, r, params); err != nil {
		return nil, err
	}
	if err := cmp.Or(panel.addFilters(ctx, scope["filter"]), panel.addGroup(ctx, scope["any"])); err != nil {
		return nil, err
	}
	if panel.ReportPage, err = p.NewReportPage(ctx, r, panel.Params); err == nil {
		panel.Here = p.Site.URL(p.SavedPath(saved, nil))
	}
	return panel, err
}

func (s *ScopedPanel) addFilters(ctx context.Context, filters []string) error {
	for _, filter := range filters {
		if applies, err := s.takesAll(ctx, filter); err != nil {
			return err
		} else if applies && !slices.Contains(s.List("filter"), filter) {
			s.Params["filter"] = append(s.List("filter"), filter)
		}
	}
	return nil
}

// addGroup adds an any-of group whole or not at all. A report has room for only one.
func (s *ScopedPanel) addGroup(ctx context.Context, group []string) error {
	if own := s.List("any"); len(group) == 0 || slices.Equal(own, group) {
		return nil
	} else if len(own) > 0 {
		s.warnOfScope(s.T("Not filtered by the dashboard's any-of group, since this report has one of its own."))
		return nil
	}
	applies, err := s.takesAll(ctx, group...)
	if applies {
		s.Params["any"] = group
	}
	return err
}

// takesAll warns of the first filter that the report cannot take.
func (s *ScopedPanel) takesAll(ctx context.Context, filters ...string) (bool, error) {
	for _, filter := range filters {
		applies, err := s.takes(ctx, filter)
		if err != nil {
			return false, err
		}
		if !applies {
			field := s.StateOf(reports.Find("active"), nil, nil).Names().Filter(filter).Field
			s.warnOfScope(s.T("Not filtered by %s, which does not apply to this report.", field))
			return false, nil
		}
	}
	return true, nil
}

func (s *ScopedPanel) warnOfScope(warning string) {
	s.Warnings, s.Withheld = append(s.Warnings, warning), s.IsShared
}

// takes lets the report itself judge a filter.
func (s *ScopedPanel) takes(ctx context.Context, filter string) (bool, error) {
	if s.Report.Takes("filter") && strings.HasPrefix(filter, query.SegmentField.Name+":") {
		return true, nil // a deleted segment must fail the panel
	}
	_, err := s.Report.NewQuery(ctx, report.Request{
		Project: s.Project, Values: Changed(s.Values, "filter", filter), Now: s.Now,
	})
	if invalid, ok := errors.AsType[*query.ParamError](err); ok && invalid.Param == "filter" {
		return false, nil
	}
	return true, err
}

// Run draws the panel.
func (s *ScopedPanel) Run(ctx context.Context) error {
	if s.Withheld {
		return nil
	}
	if s.View.FitsShortData {
		s.fitShortData()
	}
	s.Params.Set("show", s.show)
	if err := s.RunPanel(ctx); err != nil || s.View.Chart != nil || s.show != "table" || !s.HasRows() {
		return err
	}
	return s.makeFigures(ctx) // without a chart, only the figures say what the rows are about
}

// Caption says which days and filters the panel's numbers cover.
func (s *ScopedPanel) Caption() string {
	if s.Table == nil {
		return ""
	}
	var parts []string
	if _, dated := s.Report.Param("from"); dated {
		parts = append(parts, s.Days(s.Table.Meta.From, s.Table.Meta.To))
	}
	if unit := s.Table.Meta.Unit; unit.Field != "" {
		parts = append(parts, s.T("%s: %v", s.T("Count by"), s.UnitLabel(unit)))
	}
	if s.Earlier != nil {
		parts = append(parts, s.T("Against %s", s.DaysCovered(*s.Earlier)))
	}
	if s.View.Caption != nil {
		parts = append(parts, s.View.Caption(s.Leading())...)
	}
	if s.Table.Meta.LeftOut != "" {
		parts = append(parts, s.T("%s left out", s.Table.Meta.LeftOut))
	}
	return strings.Join(append(parts, s.Names().Conditions(s.Conditions("filter"))...), " · ")
}
