package views

import (
	"context"
	"slices"

	"footfall/calendar"
	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

func lifecycleView() web.View {
	return web.View{FitsShortData: true, Figures: lifecycleFigures, Chart: lifecycleChart, Notes: everyoneIsNew}
}

type lifecycleRow struct {
	Period   calendar.Day `column:"period"`
	Complete bool         `column:"complete"`
}

// usersByPeriod adds up one state over a breakdown.
func usersByPeriod(table *report.Table, state string) (report.Column, map[calendar.Day]int64) {
	sums, counts := map[calendar.Day]int64{}, web.DataOf(table, state)
	for i, row := range web.RowsOf[lifecycleRow](table) {
		sums[row.Period] += counts[i].Int()
	}
	return counts[0].Column(), sums
}

// lifecycleFigures are those of the latest finished period with data, against the period before it.
func lifecycleFigures(_ context.Context, r *web.Result) (figures []web.Figure, _ error) {
	span := r.SpanOf(r.Table)
	period := span.Shift(max(min(span.To, r.Table.Meta.Horizon), span.From), 0)
	if period > span.From && slices.Contains(web.RowsOf[lifecycleRow](r.Table), lifecycleRow{Period: period}) {
		period = span.Shift(period, -1)
	}
	for _, state := range []string{"new", "returning", "resurrected", "dormant"} {
		column, users := usersByPeriod(r.Table, state)
		var before any
		if period > span.From {
			before = users[span.Shift(period, -1)]
		}
		figure := r.NewFigure(column, users[period], before)
		figure.Detail = r.Period(r.Table.Meta, period)
		figure.URL = r.People().Link(r.Table, state, web.KeyIs("period", period))
		figures = append(figures, figure)
	}
	return figures, nil
}

// lifecycleChart hangs the dormant below the axis.
func lifecycleChart(ctx context.Context, r *web.Result) (*web.Block, error) {
	var all []*chart.Series
	for n, state := range []string{"returning", "resurrected", "new", "dormant"} {
		column, users := usersByPeriod(r.Table, state)
		series, sign := &chart.Series{Name: r.T(column.Label), Colour: chart.Colour(n)}, int64(1)
		if state == "dormant" {
			series.Colour, sign = chart.OtherColour, -1
		}
		for _, period := range r.Periods() {
			series.Values = append(series.Values, sign*users[period])
			series.Links = append(series.Links, r.People().Link(r.Table, state, web.KeyIs("period", period)))
		}
		all = append(all, series)
	}
	bars, err := r.Charts().OverTime(ctx, report.Integer, all, true)
	return web.ChartBlock(bars), err
}
