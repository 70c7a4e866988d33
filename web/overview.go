package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"footfall/report"
)

// OverviewPanel declares a panel of the overview.
type OverviewPanel struct {
	Position int
	// Title is in English. Query holds the report's parameters, to which the page adds dates and filters.
	Title, Report, Show, Query, Class string
}

// OverviewPanels are the overview's panels. One whose report the menu hides is left out. Add to it from init.
var OverviewPanels = []OverviewPanel{
	{10, "Top events", "trends", "ranking", "by=event&interval=none&sort=-value&compare=none", "optional"},
	{20, "Top pages", "trends", "ranking", "by=page&event=page_view&interval=none&sort=-value&compare=none", "optional"},
	{30, "Cities", "active", "", usersBy + "city", "optional"},
	{40, "Channels", "active", "", usersBy + "channel", "optional"},
	{50, "Operating systems", "active", "", usersBy + "os", "optional"},
	{60, "App versions", "active", "", usersBy + "version", "optional"},
	{64, "Browsers", "active", "", usersBy + "browser", "optional"},
	{70, "Retention of new users", "retention", "chart", "periods=14&compare=none", "optional"},
	{80, "Events over time", "trends", "chart", "by=event&compare=none", "half optional"},
}

const usersBy = "interval=none&sort=-active_users&compare=none&by="

// allRankings is the cube from which every panel that has no Show takes the ranking for its breakdown.
const allRankings = "dims=city,channel,os,version,browser&mask=" + singleMasks + "&compare=none"

// Overview is the data of a project's first page. Its controls are those of the active report.
type Overview struct {
	*Result
	Panels []Panel
}

// NewOverview answers the headline at once, and leaves the rest to panels.
func NewOverview(ctx context.Context, r *Result) (*Overview, error) {
	overview := &Overview{Result: r}
	r.Here, r.View.Hidden, r.View.Figures = r.ProjectURL(""), []string{"by", "window"}, overviewFigures
	r.View.Controls, r.View.Table = nil, func(context.Context, *Result) (*Block, error) { return &Block{}, nil }
	if err := cmp.Or(r.Run(ctx), r.ReadMenu(ctx)); err != nil {
		return overview, err
	}
	for _, declared := range slices.SortedStableFunc(slices.Values(OverviewPanels), func(a, b OverviewPanel) int { return a.Position - b.Position }) {
		if !r.inMenu(declared.Report) {
			continue
		}
		panel, values := r.overviewPanel(declared.Title, declared.Report, declared.Show, declared.Query)
		if panel.Class = declared.Class; declared.Show == "" {
			shared, _ := r.overviewPanel(declared.Title, "cube", "table", allRankings)
			panel.Source, panel.Part = shared.Source, values.Get("by")
		}
		overview.Panels = append(overview.Panels, panel)
	}
	return overview, nil
}

func (r *Result) overviewPanel(title, name, show, query string) (Panel, url.Values) {
	values, _ := url.ParseQuery(query)
	asked := r.Values
	if meta := r.Table.Meta; meta.Interval != report.Daily && meta.Interval != report.Whole { // the range has widened to whole periods
		asked = changed(asked, r.WholeRange())
	}
	for param, more := range carried(asked, report.Find(name)) {
		values[param] = append(values[param], more...)
	}
	return r.NewPanel(r.T(title), name, show, values), values
}

func (p *Page) inMenu(name string) bool {
	return slices.ContainsFunc(p.Menu, func(section MenuSection) bool {
		return slices.ContainsFunc(section.Entries, func(entry MenuEntry) bool { return entry.Path == "/"+name })
	})
}

func overviewFigures(ctx context.Context, r *Result) ([]Figure, error) {
	var users []Figure
	var events, cohorts *report.Table
	same := slices.Clip(append(r.WholeRange(), "compare", r.Get("compare")))
	err := Together(ctx, func(ctx context.Context) (err error) {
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
	return slices.Concat(users, r.FiguresOf(events, "value"), []Figure{r.retentionFigure(cohorts, 1)}), nil
}
