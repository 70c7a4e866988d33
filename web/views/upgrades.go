package views

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"footfall/query"
	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

const mostUpgradesDrawn = 30

func upgradesView() web.View {
	return web.View{
		Defaults: url.Values{"interval": {"none"}},
		Empty:    "No user moved to a higher app version on these days.",
		Prepare: func(s *web.State, _ url.Values) {
			if s.Get("interval") == string(query.Whole) { // its first day would pass for the day of every upgrade
				s.View.Omitted = []string{"day"}
			}
		},
		Paged: true,
		Chart: upgradeCharts,
	}
}

type upgradeRow struct {
	From  string `column:"from_version"`
	To    string `column:"to_version"`
	Users int64  `column:"users"`
}

// versionAdoption draws the versions' shares over time, by day if the table is of the whole range.
func versionAdoption(ctx context.Context, r *web.Result) (*web.Block, []*chart.Series, error) {
	interval := r.Table.Meta.Interval
	if interval == query.Whole {
		interval = query.Daily
	}
	active, err := r.AskOther(ctx, "active", "by", "version", "interval", string(interval), "compare", "", "limit",
		strconv.Itoa(report.MaxLimit))
	if err != nil {
		return nil, nil, err
	}
	axis := &web.Result{State: web.State{Page: r.Page, Report: r.Report}, Table: &report.Table{Meta: active.Meta}}
	versions := chart.AsShares(chart.Fold(r.Locale, axis.Charts().SeriesOf(active, "active_users"), true))
	adoption, err := axis.Charts().OverTime(ctx, report.Rate, versions, true)
	adoption.Class = "whole"
	return web.ChartBlock(adoption), versions, err
}

// commonUpgrades spares the costly query if the table's page already begins with them.
func commonUpgrades(ctx context.Context, r *web.Result) (_ []upgradeRow, err error) {
	moves := r.Table
	if moves.Meta.Interval != query.Whole || r.Get("by")+r.Get("sort")+r.Params.Get("offset") != "" ||
		moves.Meta.Truncated && len(moves.Rows) < mostUpgradesDrawn {
		if moves, err = r.AskTotal(ctx, "compare", "", "limit", strconv.Itoa(mostUpgradesDrawn)); err != nil {
			return nil, err
		}
	}
	return web.RowsOf[upgradeRow](moves)[:min(len(moves.Rows), mostUpgradesDrawn)], nil
}

func upgradeCharts(ctx context.Context, r *web.Result) (*web.Block, error) {
	adoption, versions, err := versionAdoption(ctx, r)
	if err != nil {
		return nil, err
	}
	moves, err := commonUpgrades(ctx, r)
	if err != nil {
		return nil, err
	}
	var flow chart.Sankey
	for _, row := range moves {
		flow.Link(flow.Node(0, 0, row.From), flow.Node(1, 0, row.To), row.Users, "")
	}
	for _, node := range flow.Nodes {
		node.Style.Color = chart.OtherColour
		if i := slices.IndexFunc(versions, func(s *chart.Series) bool { return s.Name == node.Text }); i >= 0 {
			node.Style.Color = versions[i].Colour
		}
	}
	drawn := web.ChartBlock(flow.Chart(r.T("Flow between versions"), r.T("Users")))
	return titledBlocks(
		titled{
			r.T("Version adoption"),
			r.T("Each version's share of the active users, by their earliest event in the period."), adoption,
		},
		titled{
			r.T("Flow between versions"), r.T("The %d most common upgrades in the range, by users.", mostUpgradesDrawn),
			drawn,
		},
	), nil
}
