package views

import (
	"context"
	"fmt"
	"slices"

	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

// funnelTotals add up a funnel over its breakdown.
type funnelTotals struct{ entered, converted, open int64 }

func sumFunnel(table *report.Table, steps int) (sum funnelTotals) {
	for _, row := range web.RowsOf[funnelRow](table) {
		sum.open += int64(row.Open.Float())
		switch row.Step.Int() {
		case 1:
			sum.entered += row.Users.Int()
		case int64(steps):
			sum.converted += row.Users.Int()
		}
	}
	return sum
}

var (
	conversionColumn = report.Column{
		Label: "Conversion", Type: report.Rate, Help: "Users at the last step as a share of those at the first.",
	}
	enteredColumn   = report.Column{Label: "Entered", Type: report.Integer, Help: "Users who took the first step."}
	convertedColumn = report.Column{Label: "Converted", Type: report.Integer, Help: "Users who took the last step."}
	openColumn      = report.Column{
		Label: "Still open", Type: report.Integer, Help: "Users who have not converted and still have time to.",
	}
	medianTimeColumn = report.Column{
		Name: "time_to_convert", Label: "Time to convert", Type: report.Seconds,
		Help: "The median time from the first step to the last.",
	}
)

func funnelFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	steps := len(r.List("step"))
	figure := func(column report.Column, find func(funnelTotals) any) web.Figure {
		return r.Headlines().Compared(column, func(table *report.Table) any { return find(sumFunnel(table, steps)) })
	}
	entered := figure(enteredColumn, func(sum funnelTotals) any { return sum.entered })
	converted := figure(convertedColumn, func(sum funnelTotals) any { return sum.converted })
	figures := []web.Figure{
		figure(conversionColumn, func(sum funnelTotals) any { return report.Ratio(sum.converted, sum.entered) }),
		r.People().Opening(entered, r.Table, "users", web.KeyIs("step", 1)),
		r.People().Opening(converted, r.Table, "users", web.KeyIs("step", steps)),
	}
	if isIndependent(&r.State) {
		return figures, nil
	}
	median := r.Headlines().Compared(medianTimeColumn, func(table *report.Table) any { return timesOf(table).median })
	open := r.NewFigure(openColumn, sumFunnel(r.Table, steps).open, nil)
	open.URL = r.People().Link(r.Table, "open")
	return append(figures, median, open), nil
}

func funnelChart(_ context.Context, r *web.Result) (*web.Block, error) {
	rows, names, label := web.RowsOf[funnelRow](r.Table), stepNames(&r.State), r.T("Users at each step")
	for i, name := range names {
		names[i] = fmt.Sprintf("%d. %s", i+1, name)
	}
	var bars *chart.Chart
	switch {
	case rows[0].Step.Index == 0:
		bars = chart.Bars(label, report.Integer, names, append(funnelParts(r, rows), previousSteps(r)...)...).Stacked()
	case breaksDownLate(&r.State): // every group would stand at 100% up to that step
		bars = r.Charts().Bars(label, report.Integer, names, funnelGroups(r, rows, setUsers)...).Stacked()
		return web.ChartBlock(bars), nil
	default:
		bars = r.Charts().Bars(label, report.Rate, names, funnelGroups(r, rows, setRates)...)
	}
	bars.Class = "funnel"
	return web.ChartBlock(bars), nil
}

// funnelParts splits the users who reached the last required step into those who went on, still may, and did not.
func funnelParts(r *web.Result, rows []funnelRow) []*chart.Series {
	part := func(name, colour string) *chart.Series {
		series := chart.NewSeries(name, len(rows), report.Integer)
		series.Colour = colour
		return series
	}
	reached := part(r.T("Reached"), chart.Colour(0))
	for i, row := range rows {
		reached.Values[i], reached.Links[i] = row.Users.Value(), r.People().Of(row.Users)
	}
	if isIndependent(&r.State) {
		return []*chart.Series{reached}
	}
	waiting, lost := part(r.T("Still open"), chart.Colour(2)), part(r.T("Dropped off"), "var(--funnel-lost)")
	before, steps := rows[0], stepsOf(&r.State)
	for i := 1; i < len(rows); i++ {
		if steps[i].optional {
			continue
		}
		waiting.Values[i], waiting.Links[i] = before.Open.Value(), r.People().Of(before.Open)
		lost.Values[i], lost.Links[i] = before.Dropped.Value(), r.People().Of(before.Dropped)
		before = rows[i]
	}
	return []*chart.Series{reached, waiting, lost}
}

// previousSteps gives the users at each step of the comparison, if there is one.
func previousSteps(r *web.Result) []*chart.Series {
	if r.Table.Previous == nil {
		return nil
	}
	users := web.DataOf(r.Table.Previous, "users")
	series := r.Charts().PreviousBars(len(users))
	for i, cell := range users {
		series.Values[i], series.Links[i] = cell.Value(), r.People().Of(cell)
	}
	return []*chart.Series{series}
}

// funnelGroups gives each group's bars, and those of the long tail together, each beside its comparison.
func funnelGroups(
	r *web.Result, rows []funnelRow, fill func(*web.Result, []*chart.Series, []funnelRow),
) (all []*chart.Series) {
	steps := len(r.List("step"))
	for group := range slices.Chunk(rows, steps) {
		all = append(all, chart.NewSeries(r.Names().Before(group[0].Step), steps, report.Integer))
	}
	all = chart.Fold(r.Locale, all, true)
	fill(r, all, rows)
	if r.Table.Previous == nil {
		return all
	}
	pairs := chart.PairsOf(all, report.Integer)
	fill(r, pairs, web.RowsOf[funnelRow](r.Table.Previous))
	var both []*chart.Series
	for i := range all {
		both = append(both, all[i], pairs[i])
	}
	return both
}

func setUsers(r *web.Result, all []*chart.Series, rows []funnelRow) {
	for _, row := range rows {
		addUsers(r, chart.Holding(all, r.Names().Before(row.Step)), int(row.Step.Int())-1, row.Users)
	}
}

// setRates gives each series the share of its first step's users who reached each step.
func setRates(r *web.Result, all []*chart.Series, rows []funnelRow) {
	setUsers(r, all, rows)
	for _, series := range all {
		entered := report.Float(series.Values[0])
		for i, reached := range series.Values {
			series.Values[i] = report.Ratio(report.Float(reached), entered)
		}
	}
}
