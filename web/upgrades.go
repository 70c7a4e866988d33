package web

import (
	"context"
	"slices"
	"strconv"

	"footfall/report"
)

const mostUpgradesDrawn = 30

func init() {
	RegisterView(View{Report: "upgrades", Empty: "No user moved to a higher app version on these days.", Paged: true, Chart: upgradeCharts})
}

func upgradeCharts(ctx context.Context, r *Result) (*Block, error) {
	active, err := r.AskOther(ctx, "active", "by", "version", "interval", r.Get("interval"), "compare", "", "limit", strconv.Itoa(report.MaxLimit))
	if err != nil {
		return nil, err
	}
	moves, err := r.AskTotal(ctx, "compare", "", "limit", strconv.Itoa(mostUpgradesDrawn))
	if err != nil {
		return nil, err
	}
	versions := asShares(r.Fold(r.SeriesOf(active, "active_users"), true))
	adoption, err := r.TimeChart(ctx, report.Rate, versions, true)
	if err != nil {
		return nil, err
	}
	adoption.Data.(*Chart).Class = "whole"
	var flow sankey
	for _, row := range moves.Rows {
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
