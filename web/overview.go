package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"

	"footfall/report"
)

// Panel is the data of the "panel-frame" template: a card that fetches its own content.
type Panel struct {
	// Title is translated already. URL is the full report, and Source the fragment.
	Title, URL, Source string
	// Class is "wide", "half" or empty for a third. "optional" removes a panel that has nothing to show.
	Class string
}

// NewPanel makes a panel of a report. Result.RunPanel lists what show takes.
func (p *Page) NewPanel(title, name, show string, values url.Values) Panel {
	return Panel{
		Title: title, URL: withQuery(p.ProjectURL("/"+name), values),
		Source: withQuery(p.ProjectURL("/panels/"+name), changed(values, []string{"show", show})),
	}
}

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
	{30, "Cities", "active", "ranking", usersBy + "city", "optional"},
	{40, "Channels", "active", "ranking", usersBy + "channel", "optional"},
	{50, "Operating systems", "active", "ranking", usersBy + "os", "optional"},
	{60, "App versions", "active", "ranking", usersBy + "version", "optional"},
	{64, "Browsers", "active", "ranking", usersBy + "browser", "optional"},
	{66, "Referrers", "trends", "ranking", "by=referrer&event=page_view&filter=referrer:set&interval=none&sort=-value&compare=none", "optional"},
	{70, "Retention of new users", "retention", "chart", "periods=14&compare=none", "half optional"},
	{80, "Events over time", "trends", "chart", "by=event&compare=none", "half optional"},
}

const usersBy = "interval=none&sort=-active_users&compare=none&by="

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
		values, _ := url.ParseQuery(declared.Query)
		for name, more := range carried(r.Values, report.Find(declared.Report)) {
			values[name] = append(values[name], more...)
		}
		panel := r.NewPanel(r.T(declared.Title), declared.Report, declared.Show, values)
		panel.Class = declared.Class
		overview.Panels = append(overview.Panels, panel)
	}
	return overview, nil
}

func (p *Page) inMenu(name string) bool {
	return slices.ContainsFunc(p.Menu, func(section MenuSection) bool {
		return slices.ContainsFunc(section.Entries, func(entry MenuEntry) bool { return entry.Path == "/"+name })
	})
}

func overviewFigures(ctx context.Context, r *Result) ([]Figure, error) {
	var users []Figure
	var events, cohorts *report.Table
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		users, err = activeFigures(ctx, r)
		return err
	})
	group.Go(func() (err error) {
		events, err = r.AskOther(ctx, "trends", append(r.WholeRange(), "compare", r.Get("compare"))...)
		return err
	})
	group.Go(func() (err error) {
		cohorts, err = r.AskOther(ctx, "retention", append(r.WholeRange(), "compare", r.Get("compare"), "interval", r.Get("interval"), "periods", "1")...)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(users, r.FiguresOf(events, "value"), []Figure{r.retentionFigure(cohorts, 1)}), nil
}
