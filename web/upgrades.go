package web

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"footfall/report"
)

const mostUpgradesDrawn = 30

func init() {
	RegisterView(View{
		Report:   "upgrades",
		Defaults: url.Values{"interval": {"none"}},
		Empty:    "No user moved to a higher app version on these days.",
		Prepare: func(r *Result, _ url.Values) {
			if r.Get("interval") == string(report.Whole) { // its first day would pass for the day of every upgrade
				r.View.Omitted = []string{"day"}
			}
		},
		Paged: true,
		Chart: upgradeCharts,
	})
}

// versionAdoption draws the versions' shares over time, by day if the table is of the whole range.
func versionAdoption(ctx context.Context, r *Result) (*Block, []*Series, error) {
	interval := r.Table.Meta.Interval
	if interval == report.Whole {
		interval = report.Daily
	}
	active, err := r.AskOther(ctx, "active", "by", "version", "interval", string(interval), "compare", "", "limit", strconv.Itoa(report.MaxLimit))
	if err != nil {
		return nil, nil, err
	}
	axis := &Result{Page: r.Page, Report: r.Report, Extent: r.Extent, Table: &report.Table{Meta: active.Meta}}
	versions := asShares(axis.Fold(axis.SeriesOf(active, "active_users"), true))
	adoption, err := axis.TimeChart(ctx, report.Rate, versions, true)
	if err == nil {
		adoption.Data.(*Chart).Class = "whole"
	}
	return adoption, versions, err
}

// commonUpgrades spares the costly query if the table's page already begins with them.
func commonUpgrades(ctx context.Context, r *Result) (_ [][]any, err error) {
	moves := r.Table
	if moves.Meta.Interval != report.Whole || r.Get("by")+r.Get("sort")+r.State.Get("offset") != "" || moves.Meta.Truncated && len(moves.Rows) < mostUpgradesDrawn {
		if moves, err = r.AskTotal(ctx, "compare", "", "limit", strconv.Itoa(mostUpgradesDrawn)); err != nil {
			return nil, err
		}
	}
	return moves.Rows[:min(len(moves.Rows), mostUpgradesDrawn)], nil
}

func upgradeCharts(ctx context.Context, r *Result) (*Block, error) {
	adoption, versions, err := versionAdoption(ctx, r)
	if err != nil {
		return nil, err
	}
	moves, err := commonUpgrades(ctx, r)
	if err != nil {
		return nil, err
	}
	var flow sankey
	for _, row := range moves {
		flow.link(flow.node(0, 0, row[1].(string)), flow.node(1, 0, row[2].(string)), row[3].(int64), "")
	}
	for _, node := range flow.nodes {
		node.Style.Color = OtherColour
		if i := slices.IndexFunc(versions, func(s *Series) bool { return s.Name == node.Text }); i >= 0 {
			node.Style.Color = versions[i].Colour
		}
	}
	return &Block{"titled-blocks", []titled{
		{r.T("Version adoption"), r.T("Each version's share of the active users, by their earliest event in the period."), adoption},
		{r.T("Flow between versions"), r.T("The %d most common upgrades in the range, by users.", mostUpgradesDrawn), flow.chart(r.T("Flow between versions"), r.T("Users")).Block()},
	}}, nil
}

// asShares turns each period's values into shares of their sum.
func asShares(all []*Series) []*Series {
	sums := map[int]float64{}
	for _, series := range all {
		for period, value := range series.Values {
			sums[period] += report.Float(value)
		}
	}
	for _, series := range all {
		for period, value := range series.Values {
			series.Values[period] = report.Ratio(report.Float(value), sums[period])
		}
	}
	return all
}
