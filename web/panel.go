package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"footfall/report"
)

// Panel is the data of the "panel-frame" template: a card that fetches its own content.
type Panel struct {
	// Title is translated already. URL is the full report, and Source the fragment.
	Title, URL, Source string
	// Class is "wide", "half" or empty for a third. "optional" removes a panel that has nothing to show.
	Class string
	// Part names what to show of a source that several panels share.
	Part string
}

// NewPanel makes a panel of a report. Result.RunPanel lists what show takes.
func (p *Page) NewPanel(title, name, show string, values url.Values) Panel {
	return Panel{
		Title: title, URL: withQuery(p.ProjectURL("/"+name), values),
		Source: withQuery(p.ProjectURL("/panels/"+name), changed(values, []string{"show", show})),
	}
}

// RunPanel answers the report and makes only what the state's show asks for: chart (the default, or the
// table where there is none), table, figures, summary (figures and chart), ranking or one of the view's Panels.
func (r *Result) RunPanel(ctx context.Context) error {
	show := cmp.Or(r.State.Get("show"), "chart")
	if !slices.Contains([]string{"chart", "table", "figures", "summary", "ranking"}, show) && r.View.Panels[show] == nil {
		return report.Invalid("show", "%q is not chart, table, figures, summary or ranking", show)
	}
	r.State.Del("show")
	err := r.answer(ctx, r.View.needsAllRows() && show != "ranking", rowsPerPanel)
	if err != nil || !r.HasRows() {
		return err
	}
	if part := r.View.Panels[show]; part != nil {
		return r.make(ctx, &r.Rows, part)
	}
	if show == "ranking" {
		r.Rows = r.ranking()
		return nil
	}
	if show == "figures" || show == "summary" {
		err = r.makeFigures(ctx)
	}
	if err == nil && (show == "chart" || show == "summary") {
		err = r.make(ctx, &r.Chart, r.View.Chart)
	}
	if err == nil && r.Chart == nil && r.Figures == nil {
		err = r.makeRows(ctx, rowsPerPanel)
	}
	return err
}
