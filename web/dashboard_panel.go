package web

import (
	"context"
	"errors"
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
}

// NewScopedPanel replaces a saved report's dates by the dashboard's, and adds the filters that the report can take.
func (p *Page) NewScopedPanel(
	ctx context.Context, r *report.Report, saved *workspace.Saved, place *workspace.Panel, scope url.Values,
) (*ScopedPanel, error) {
	panel, state := &ScopedPanel{show: p.Site.views.showOf(place, saved)}, saved.Values()
	if hasDates(scope) {
		for _, name := range dateParams {
			state.Del(name)
			if _, takes := r.Param(name); takes && scope.Has(name) {
				state[name] = scope[name]
			}
		}
		if _, takes := r.Param("from"); !takes {
			panel.Warnings = append(panel.Warnings, p.T("This report does not follow the dashboard's range."))
		}
	}
	for _, name := range switchParams {
		if _, takes := r.Param(name); takes && scope.Has(name) {
			state[name] = scope[name]
		}
	}
	var err error
	if panel.ReportPage, err = p.NewReportPage(ctx, r, state); err != nil {
		return nil, err
	}
	filters := panel.List("filter")
	for _, filter := range scope["filter"] {
		applies, err := panel.takes(ctx, filter)
		if err != nil {
			return nil, err
		}
		if field, _, _, _ := query.SplitFilter(filter); !applies {
			label := p.StateOf(reports.Find("active"), nil, nil).Names().Field(field)
			panel.Warnings = append(panel.Warnings,
				p.T("Not filtered by %s, which does not apply to this report.", label))
			panel.Withheld = p.IsShared
		} else if !slices.Contains(filters, filter) {
			filters = append(filters, filter)
			state["filter"] = filters
		}
	}
	if panel.ReportPage, err = p.NewReportPage(ctx, r, state); err == nil {
		panel.Here = p.Site.URL(p.SavedPath(saved, nil))
	}
	return panel, err
}

// takes lets the report itself judge a filter.
func (s *ScopedPanel) takes(ctx context.Context, filter string) (bool, error) {
	if _, filters := s.Report.Param("filter"); filters && strings.HasPrefix(filter, query.SegmentField.Name+":") {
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
	if s.View.Caption != nil {
		parts = append(parts, s.View.Caption(&s.Result)...)
	}
	if s.Table.Meta.LeftOut != "" {
		parts = append(parts, s.T("%s left out", s.Table.Meta.LeftOut))
	}
	return strings.Join(append(parts, s.Names().Filters(s.List("filter"))...), " · ")
}
