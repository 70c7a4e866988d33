package views

import (
	"context"
	"net/url"

	"footfall/calendar"
	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

func lifecycleView() web.View {
	return web.View{
		FitsShortData: true, Defaults: url.Values{"compare": {"previous"}},
		Figures: lifecycleFigures, Chart: lifecycleChart, Notes: everyoneIsNew, OnceComplete: []string{"dormant"},
	}
}

type lifecycleRow struct {
	Period calendar.Day `column:"period"`
}

// usersByPeriod adds up some states over a breakdown, for each of a table's periods.
func usersByPeriod(r *web.Result, table *report.Table, states ...string) []int64 {
	span, rows := r.SpanOf(table), web.RowsOf[lifecycleRow](table)
	sums := make([]int64, len(span.Periods()))
	for _, state := range states {
		for i, count := range web.DataOf(table, state) {
			sums[span.Number(rows[i].Period)-span.Number(span.From)] += count.Int()
		}
	}
	return sums
}

// lifecycleFigures are those of the latest complete period, or else of the first one so far.
func lifecycleFigures(_ context.Context, r *web.Result) (figures []web.Figure, _ error) {
	span := r.SpanOf(r.Table)
	n := max(min(span.Number(span.To), span.Number(span.Running())-1)-span.Number(span.From), 0)
	period := span.Shift(span.From, n)
	for _, state := range []string{"new", "returning", "resurrected", "dormant"} {
		column := r.Table.Columns[r.Table.Index(state)]
		figure := r.Headlines().Compared(column, func(table *report.Table) any {
			if users := usersByPeriod(r, table, state); n < len(users) {
				return users[n]
			}
			return nil
		})
		figure.URL = r.People().Link(r.Table, state, web.KeyIs("period", period))
		if period >= span.Running() && state == "dormant" { // whoever is missing may yet come
			figure = r.NewFigure(column, nil, nil)
		}
		if figure.Detail = r.Period(r.Table.Meta, period); period >= span.Running() {
			figure.Detail += " · " + r.T("so far")
		}
		figures = append(figures, figure)
	}
	return figures, nil
}

// lifecycleChart hangs the dormant below the axis, once their period is complete.
func lifecycleChart(ctx context.Context, r *web.Result) (*web.Block, error) {
	r = r.ForTotals()
	var all []*chart.Series
	for n, state := range []string{"returning", "resurrected", "new", "dormant"} {
		column, users := r.Table.Columns[r.Table.Index(state)], usersByPeriod(r, r.Table, state)
		series, sign := &chart.Series{Name: r.T(column.Label), Colour: chart.Colour(n)}, int64(1)
		if state == "dormant" {
			series.Colour, sign = chart.OtherColour, -1
		}
		for i, period := range r.Periods() {
			if state == "dormant" && period >= r.SpanOf(r.Table).Running() {
				series.Values, series.Links = append(series.Values, nil), append(series.Links, "")
				continue
			}
			series.Values = append(series.Values, sign*users[i])
			series.Links = append(series.Links, r.People().Link(r.Table, state, web.KeyIs("period", period)))
		}
		all = append(all, series)
	}
	if previous := r.Table.Previous; previous != nil {
		series := chart.NewSeries(r.T("%s, previous period", r.T("Active users")), len(r.Periods()), report.Integer)
		series.Colour, series.Previous = "var(--text)", true
		active := usersByPeriod(r, previous, "returning", "resurrected", "new")
		for i, users := range active[:min(len(active), len(series.Values))] {
			series.Values[i] = users
		}
		r.Charts().TrimPrevious(series)
		all = append(all, series)
	}
	bars, err := r.Charts().OverTime(ctx, report.Integer, all, true)
	return web.ChartBlock(bars), err
}
