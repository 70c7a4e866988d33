package web

import (
	"context"
	"slices"

	"footfall/report"
)

var lifecycleStates = []string{"returning", "resurrected", "new", "dormant"}

func init() {
	RegisterView(View{Report: "lifecycle", FitsShortData: true, Figures: lifecycleFigures, Chart: lifecycleChart, Notes: everyoneIsNew})
}

// lifecycleFigures are those of the latest finished period with data, against the period before it.
func lifecycleFigures(_ context.Context, r *Result) (figures []Figure, _ error) {
	span := r.SpanOf(r.Table)
	period := span.Shift(max(min(span.To, r.Table.Meta.Horizon), span.From), 0)
	running := func(row []any) bool { return row[0] == period && row[r.Table.Index("complete")] == false }
	if period > span.From && slices.ContainsFunc(r.Table.Rows, running) {
		period = span.Shift(period, -1)
	}
	for _, state := range []string{"new", "returning", "resurrected", "dormant"} {
		var before any
		if period > span.From {
			before = sumOf(r.Table, state, func(row []any) bool { return row[0] == span.Shift(period, -1) })
		}
		figure := r.NewFigure(r.Table.Columns[r.Table.Index(state)], sumOf(r.Table, state, func(row []any) bool { return row[0] == period }), before)
		figure.Detail, figure.URL = r.Period(r.Table.Meta, period), r.LinkPeople(r.Table, state, keyIs("period", period))
		figures = append(figures, figure)
	}
	return figures, nil
}

// lifecycleChart adds up a breakdown, and hangs the dormant below the axis.
func lifecycleChart(ctx context.Context, r *Result) (*Block, error) {
	var all []*Series
	for n, state := range lifecycleStates {
		parts := r.SeriesOf(r.Table, state)
		sum, sign := newSeries(r.T(r.Table.Columns[r.Table.Index(state)].Label), len(r.Periods()), report.Integer), 1.0
		if sum.Colour = Colour(n); state == "dormant" {
			sum.Colour, sign = OtherColour, -1
		}
		for i, period := range r.Periods() {
			sum.Links[i] = r.LinkPeople(r.Table, state, keyIs("period", period))
		}
		for _, part := range parts {
			for period, value := range part.Values {
				sum.Values[period] = report.Float(sum.Values[period]) + sign*report.Float(value)
			}
		}
		all = append(all, sum)
	}
	return r.TimeChart(ctx, report.Integer, all, true)
}
