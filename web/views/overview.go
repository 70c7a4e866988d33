package views

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/web"
)

// overviewPanel declares a panel of the overview. One whose report the menu hides is left out.
type overviewPanel struct {
	// title is in English. query holds the report's parameters, to which the page adds dates and filters.
	title, report, show, query, class string
}

var overviewPanels = []overviewPanel{
	{"Top events", "trends", "ranking", "by=event&interval=none&sort=-value&compare=none", "optional"},
	{"Top pages", "trends", "ranking", "by=page&event=page_view&interval=none&sort=-value&compare=none", "optional"},
	{"Cities", "active", "", usersBy + "city", "optional"},
	{"Channels", "active", "", usersBy + "channel", "optional"},
	{"Operating systems", "active", "", usersBy + "os", "optional"},
	{"App versions", "active", "", usersBy + "version", "optional"},
	{"Browsers", "active", "", usersBy + "browser", "optional"},
	{"Retention of new users", "retention", "chart", "periods=14&compare=none", "optional"},
	{"Events over time", "trends", "chart", "by=event&compare=none", "half optional"},
	{"Orders", "orders", "summary", "", "wide optional"},
}

const usersBy = "interval=none&sort=-active_users&compare=none&by="

// allRankings is the cube from which every panel that has no show takes the ranking for its breakdown.
var allRankings = overviewPanel{
	report: "cube", show: "table", query: "dims=city,channel,os,version,browser&mask=" + singleMasks + "&compare=none",
}

// Overview is the data of a project's first page. Its controls are those of the active report.
type Overview struct {
	*web.ReportPage
	Panels []web.Panel
}

// NewOverview answers the headline at once, and leaves the rest to panels.
func NewOverview(ctx context.Context, page *web.ReportPage) (*Overview, error) {
	overview := &Overview{ReportPage: page}
	page.Here, page.View.Hidden, page.View.Figures = page.ProjectURL(""), []string{"by", "window", "segment"}, overviewFigures
	page.Values.Del("segment") // it stays in the address, for the next report
	page.View.Controls, page.View.Table = nil,
		func(context.Context, *web.Result) (*web.Block, error) { return &web.Block{}, nil }
	if err := cmp.Or(page.Run(ctx), page.ReadMenu(ctx)); err != nil {
		return overview, err
	}
	for _, declared := range overviewPanels {
		if !page.InMenu(declared.report) {
			continue
		}
		panel, values := declared.on(&page.Result)
		if declared.show == "" {
			shared, _ := allRankings.on(&page.Result)
			panel.Source, panel.Part = shared.Source, values.Get("by")
		}
		overview.Panels = append(overview.Panels, panel)
	}
	return overview, nil
}

// LiveSource is where the live count comes from.
func (o *Overview) LiveSource() string {
	return web.WithQuery(o.ProjectURL("/live-count"), web.Carried(o.Values, o.Report))
}

// LiveURL leads to the latest events that the reader may see, if any.
func (o *Overview) LiveURL() string {
	for _, name := range []string{"setup", "rows"} {
		if o.InMenu(name) {
			return o.ProjectURL("/" + name)
		}
	}
	return ""
}

// on gives the panel the dates and filters of a result.
func (declared overviewPanel) on(r *web.Result) (web.Panel, url.Values) {
	values, _ := url.ParseQuery(declared.query)
	asked := r.Values
	switch interval := r.Table.Meta.Interval; {
	case !values.Has("compare"): // the page's own periods give the page's own comparison
		values = web.Changed(values, "interval", string(interval), "compare", r.Get("compare"),
			"against", r.Params.Get("against"))
	case interval != query.Daily && interval != query.Whole: // the range may have widened to whole periods
		asked = web.Changed(asked, r.WholeRange()...)
	}
	for param, more := range web.Carried(asked, reports.Find(declared.report)) {
		values[param] = append(values[param], more...)
	}
	panel := r.NewPanel(r.T(declared.title), declared.report, declared.show, values)
	panel.Class = declared.class
	return panel, values
}

func overviewFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	var users []web.Figure
	var events, cohorts *report.Table
	same := slices.Clip(append(r.WholeRange(), "compare", r.Get("compare")))
	err := web.Together(ctx, func(ctx context.Context) (err error) {
		users, err = activeFigures(ctx, r)
		return err
	}, func(ctx context.Context) (err error) {
		events, err = r.AskOther(ctx, "trends", same...)
		return err
	}, func(ctx context.Context) (err error) {
		cohorts, err = r.AskOther(ctx, "retention", append(same, "interval", r.Get("interval"), "periods", "1")...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(users, r.Headlines().Of(events, "value"), []web.Figure{retentionFigure(r, cohorts, 1)}), nil
}
