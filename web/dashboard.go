package web

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"footfall/report"
	"footfall/report/reports"
	"footfall/workspace"
)

var (
	dateParams = []string{"from", "to", "days", "range"}
	// switchParams replace a saved report's own value where the dashboard sets them.
	switchParams = []string{"everyone", "compare", "against"}
)

// Scope keeps the parameters that a dashboard sets for all its panels.
func Scope(values url.Values) url.Values {
	scope := url.Values{}
	for _, name := range slices.Concat([]string{"filter", "any"}, switchParams, dateParams) {
		for _, value := range values[name] {
			if value != "" {
				scope.Add(name, value)
			}
		}
	}
	return scope
}

func hasDates(scope url.Values) bool { return slices.ContainsFunc(dateParams, scope.Has) }

// Dashboard is the data of a dashboard's page. Its bar is that of the active report, which is not run.
type Dashboard struct {
	*ReportPage
	Board *workspace.Dashboard
	Tiles []Tile
	// Others are the saved reports that could be added.
	Others []SavedRow
	// Scope is the query string of the dates and filters in force.
	Scope string
	// ShareURL is the dashboard's link, if it has one and the caller may see it.
	ShareURL string
}

// NewDashboard lays out a dashboard whose panels are fetched from below an address.
func (p *Page) NewDashboard(
	ctx context.Context, w *workspace.Workspace, board *workspace.Dashboard, scope url.Values, panels string,
) (*Dashboard, error) {
	r, err := p.NewReportPage(ctx, reports.Find("active"), maps.Clone(scope))
	if err != nil {
		return nil, err
	}
	// With a default, a link that removes the last setting says so, and does not lead back to the stored ones.
	r.Here, r.View, r.Values = p.ProjectURL("/dashboards/"+board.ID), View{
		Defaults: url.Values{"filter": nil, "any": nil, "everyone": nil, "compare": nil},
	}, scope
	r.Title = p.NameOf(board.Named)
	d := &Dashboard{ReportPage: r, Board: board, Scope: scope.Encode()}
	for _, row := range p.SavedRows(w) {
		if !board.Shows(row.ID) {
			d.Others = append(d.Others, row)
		}
	}
	for _, panel := range board.Panels {
		if panel.Card != nil {
			d.Tiles = append(d.Tiles, p.cardTile(panel))
		} else if saved, err := workspace.Find(w.Reports, panel.Saved); err == nil {
			d.Tiles = append(d.Tiles, d.tile(panel, saved, panels))
		}
	}
	return d, nil
}

// ReadDates checks the range, and gives the date menu its days.
func (d *Dashboard) ReadDates(ctx context.Context) error {
	if !hasDates(d.Values) {
		return nil
	}
	q, err := d.Report.NewQuery(ctx, report.Request{
		Project: d.Project, Values: Changed(d.Values, "filter", "", "any", ""), Now: d.Now,
	})
	if err == nil {
		d.Table = &report.Table{Meta: report.Meta{From: q.Plan.From, To: q.Plan.To, Interval: q.Plan.Interval}}
	}
	return err
}

// Dates adds to the date menu the choice of no common range.
func (d *Dashboard) Dates() Dates {
	dates := d.Bar().Dates()
	own := Changed(d.Params, "from", "", "to", "", "range", "")
	own.Set("days", "")
	option := Option{Label: d.T("Each report's own dates"), URL: WithQuery(d.Here, own), Current: !hasDates(d.Values)}
	if option.Current {
		dates.Label, dates.From = option.Label, dates.To-29
		for i := range dates.Presets {
			dates.Presets[i].Current = false
		}
	}
	dates.Presets = append([]Option{option}, dates.Presets...)
	return dates
}

// Comparison is the switch that compares every panel with its previous period. While it is off, each does as it was
// saved.
func (d *Dashboard) Comparison() Comparison { return d.Bar().Comparison("") }

// Pills lists the filters in a parameter, for a page that cannot change them.
func (d *Dashboard) Pills(param string) (pills []Option) {
	for _, filter := range d.List(param) {
		pills = append(pills, d.Names().Filter(filter))
	}
	return pills
}

// DashboardCard is an entry of the list of dashboards.
type DashboardCard struct {
	*workspace.Dashboard
	// Tiles are its first panels.
	Tiles []Tile
}

// DashboardCards sketches each dashboard.
func (p *Page) DashboardCards(w *workspace.Workspace) (cards []DashboardCard) {
	const sketched = 8
	for _, board := range w.Dashboards {
		card := DashboardCard{Dashboard: board}
		for _, panel := range board.Panels[:min(len(board.Panels), sketched)] {
			if panel.Card != nil {
				card.Tiles = append(card.Tiles, p.cardTile(panel))
			} else if saved, err := workspace.Find(w.Reports, panel.Saved); err == nil {
				card.Tiles = append(card.Tiles, Tile{Panel: panel, Title: p.NameOf(saved.Named)})
			}
		}
		cards = append(cards, card)
	}
	return cards
}
