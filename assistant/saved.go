package assistant

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/web"
	"footfall/workspace"
)

const (
	mostPanels    = 12
	mostPanelRows = 10
	panelRowBytes = 1 << 10
)

var panelOffset = report.Param{Name: "offset", Kind: report.IntegerParam, Max: 1000, Help: "Panels to skip."}

type dashboardResult struct {
	Name   string         `json:"name"`
	Link   string         `json:"link,omitempty"`
	Cut    cuts           `json:"cut,omitempty"`
	Panels []*panelResult `json:"panels"`
}

type panelResult struct {
	Name       string   `json:"name"`
	Text       string   `json:"text,omitempty"`
	Error      string   `json:"error,omitempty"`
	Covers     string   `json:"covers,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	Figures    []string `json:"figures,omitempty"`
	Table      *table   `json:"table,omitempty"`
	Cut        cuts     `json:"cut,omitempty"`
	Report     string   `json:"report,omitempty"`
	Parameters object   `json:"parameters,omitempty"`
	Link       string   `json:"link,omitempty"`
}

// runSaved takes a saved report for a dashboard of one panel.
func runSaved(ctx context.Context, c call, values url.Values) (any, error) {
	w, err := workspace.Read(ctx, c.Project)
	if err != nil {
		return nil, err
	}
	board, err := findBoard(w, values.Get("name"))
	if err != nil {
		return nil, err
	}
	offset, err := strconv.Atoi(values.Get("offset"))
	if values.Has("offset") && (err != nil || offset < 0 || offset > len(board.Panels)) {
		return nil, query.Invalid("offset", "must be a whole number from 0 to %d", len(board.Panels))
	}
	scope, err := scopeOf(ctx, c, board, values)
	if err != nil {
		return nil, err
	}
	answer, panels := dashboardResult{Name: board.Name, Panels: []*panelResult{}}, board.Panels[offset:]
	if board.ID != "" {
		answer.Link = c.link("/dashboards/"+board.ID, scope)
	}
	if len(panels) > mostPanels {
		panels = panels[:mostPanels]
		answer.Cut.add("More panels follow: repeat the call with offset=%d.", offset+mostPanels)
	}
	for _, place := range panels {
		panel := &panelResult{}
		if err := panel.run(ctx, c, w, place, scope); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil { // a panel fails alone, as on the page
			panel.Error = c.explain(err)
		}
		answer.Panels = append(answer.Panels, panel)
	}
	return answer, nil
}

func findBoard(w *workspace.Workspace, name string) (*workspace.Dashboard, error) {
	var found []*workspace.Dashboard
	var ids []string
	consider := func(named workspace.Named, board *workspace.Dashboard) {
		if named.ID == name || strings.EqualFold(named.Name, name) {
			found, ids = append(found, board), append(ids, named.ID)
		}
	}
	for _, dashboard := range w.Dashboards {
		consider(dashboard.Named, dashboard)
	}
	for _, saved := range w.Reports {
		consider(saved.Named, &workspace.Dashboard{
			Named: workspace.Named{Name: saved.Name}, Panels: []*workspace.Panel{{Saved: saved.ID}},
		})
	}
	switch exact := slices.Index(ids, name); {
	case exact >= 0:
		return found[exact], nil
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, query.Invalid("name", "several are called %q; give one of the ids %s", name,
			strings.Join(ids, ", "))
	}
	return nil, query.Invalid("name", "no dashboard or saved report is called %q; describe_project lists them. "+
		"For a saved metric, call run_trends with saved", name)
}

// scopeOf lays a call's dates and filters over those with which a dashboard opens.
func scopeOf(ctx context.Context, c call, board *workspace.Dashboard, values url.Values) (url.Values, error) {
	scope, _ := url.ParseQuery(board.Query)
	asked := web.Scope(values)
	dates := web.Changed(asked, "filter", "", "compare", "")
	if len(dates) > 0 {
		for _, param := range report.RangeParams {
			scope.Del(param.Name)
		}
	}
	if asked.Has("filter") {
		asked["filter"] = slices.Concat(scope["filter"], asked["filter"])
	}
	maps.Copy(scope, asked)
	// Bad dates are the call's fault, and not each panel's.
	return report.Inspect(ctx, c.ask(dates),
		func(context.Context, *plan.Plan) (url.Values, error) { return scope, nil })
}

func (p *panelResult) run(
	ctx context.Context, c call, w *workspace.Workspace, place *workspace.Panel, scope url.Values,
) error {
	if card := place.Card; card != nil {
		p.Name, p.Text = card.Title, p.Cut.text(card.Text)
		return nil
	}
	saved, err := workspace.Find(w.Reports, place.Saved)
	if err != nil {
		return err
	}
	p.Name, p.Report = saved.Name, saved.Report
	r, err := findReport(saved.Report)
	if err != nil {
		return err
	}
	shown := workspace.Panel{Show: "figures"}
	if place.Show == "ranking" {
		shown.Show = place.Show
	}
	page := *c.Page // a panel changes its page's words to the unit that it counts
	panel, err := page.NewScopedPanel(ctx, r, saved, &shown, scope)
	if err == nil {
		err = panel.Run(ctx)
	}
	if err != nil {
		return err
	} else if panel.Table == nil {
		return query.Problemf("This report has nothing to show with its saved parameters.")
	}
	asked := web.Changed(panel.Values, "sort", panel.Get("sort"))
	p.Parameters, p.Link = argumentsOf(asked), c.linkTo(r, asked, panel.Table.Meta)
	p.Covers, p.Notes = panel.Caption(), slices.Concat(panel.Warnings, panel.Notes)
	if p.Figures = inWords(panel.Figures); panel.HasRows() {
		p.addRows(panel.Table)
	} else {
		p.Notes = append(p.Notes, "There is nothing in this range.")
	}
	return nil
}

// addRows leaves a long table to run_report where figures sum it up, since its first rows would tell little.
func (p *panelResult) addRows(t *report.Table) {
	if len(t.Rows) > mostPanelRows && p.Figures != nil {
		p.Cut.add("run_report gives the rows.")
		return
	}
	first := p.Cut.tableOf(t.Columns, t.Rows[:min(len(t.Rows), mostPanelRows)])
	first.Rows = first.Rows[:fitting(first.Rows, panelRowBytes)]
	if p.Table = &first; len(first.Rows) < len(t.Rows) || t.Meta.Truncated {
		p.Cut.add("Only the first %d rows are here. run_report gives the others.", len(first.Rows))
	}
}
