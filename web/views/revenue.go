package views

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"

	"footfall/calendar"
	"footfall/report"
	"footfall/report/commerce"
	"footfall/web"
	"footfall/web/chart"
)

func revenueView() web.View {
	view := ofOrders(web.View{
		Hidden: []string{"ages"}, Figures: revenueFigures, Chart: revenueByAge, Table: paidFirst,
		Prepare: func(_ *web.State, values url.Values) { values.Del("ages") }, // only the chart asks for them
		Empty:   "No user was new on these days.",
	})
	view.Intro, view.SidesTable = noNewcomers, web.InOneTable(paidFirst)
	return view
}

// noNewcomers answers in a project whose orders all come from tables, where no range would help.
func noNewcomers(ctx context.Context, r *web.Result) (*web.Block, error) {
	if block, err := noOrders(ctx, r); block != nil || err != nil {
		return block, err
	}
	if hasEvents, err := r.Project.DB.HasRows(ctx, "events", "1"); hasEvents || err != nil {
		return nil, err
	}
	return web.NewBlock("no-newcomers", r.Page), nil
}

func revenueFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	total, err := r.AskTotal(ctx, "by", "none")
	if err != nil || len(total.Rows) == 0 {
		return nil, err
	}
	perUser := known(total, "revenue_per_user", "ordered_per_user")
	if inCurrencies(total) {
		return append(r.Headlines().Of(total, "users"), figuresByCurrency(r, total, perUser...)...), nil
	}
	return r.Headlines().Of(total, append(perUser, known(total, "users", "buyers")...)...), nil
}

// revenueByAge draws a line for each group of the breakdown, or without one for each cohort.
func revenueByAge(ctx context.Context, r *web.Result) (*web.Block, error) {
	measures := known(r.Table, "revenue_per_user", "ordered_per_user")
	if len(measures) == 0 {
		return nil, nil
	}
	table, previous, err := askAges(ctx, r)
	if err != nil || table.Meta.Truncated || len(table.Rows) == 0 {
		return nil, err
	}
	curves := ageCurves(r, table, measures[0])
	if r.IsBrokenDown() {
		chart.LargestFirst(curves)
	}
	var ticks []string
	for _, curve := range curves {
		for age := len(ticks); age < len(curve.Values); age++ {
			ticks = append(ticks, r.T("Day %d", age))
		}
	}
	measure := table.Columns[table.Index(measures[0])]
	title, shown := r.T("%s by age", r.T(measure.Label)), chart.Fold(r.Locale, curves, false)
	help := r.T(measure.Help)
	if len(shown) < len(curves) {
		help += " " + r.T("%[1]s of %[2]s lines are drawn.", r.Count(len(shown)), r.Count(len(curves)))
	}
	if previous != nil && !previous.Meta.Truncated {
		shown = slices.Concat(shown, previousAges(r, shown, ageCurves(r, previous, measures[0])))
	}
	if len(ticks) == 1 {
		bars := chart.BarForEach(ticks[0], r.T("Previous period"), report.Money, shown)
		return titledBlocks(titled{title, help, web.ChartBlock(bars)}), nil
	}
	lines := chart.NewLines(ticks)
	for _, curve := range shown {
		curve.Values = append(curve.Values, make([]any, len(ticks))...)[:len(ticks)]
		lines.Add(curve, chart.Style{})
	}
	if shown[len(shown)-1].Paired {
		lines.Add(r.Charts().PairedLegend(), chart.Style{})
	}
	return titledBlocks(titled{title, help, web.ChartBlock(lines.Chart(title, report.Money))}), nil
}

// askAges takes the cohorts of a breakdown's group together, and those of the comparison, which may be nil.
func askAges(ctx context.Context, r *web.Result) (table, previous *report.Table, err error) {
	ages := []string{"ages", "true", "limit", strconv.Itoa(web.MostRowsDrawn), "by", r.Values.Get("by")}
	if r.IsBrokenDown() || r.Earlier != nil {
		if table, err = r.Ask(ctx, append(r.WholeRange(), ages...)...); err != nil {
			return nil, nil, err
		}
		previous = table.Previous
	}
	if !r.IsBrokenDown() {
		table, err = r.Ask(ctx, append(ages, "compare", "")...)
	}
	return table, previous, err
}

// previousAges pairs each group that is drawn with its earlier curve. Cohorts share the one that there is.
func previousAges(r *web.Result, drawn, earlier []*chart.Series) []*chart.Series {
	if !r.IsBrokenDown() {
		for _, curve := range earlier {
			curve.Name, curve.Colour, curve.Previous = r.T("Previous period"), chart.OtherColour, true
		}
		return earlier
	}
	pairs := chart.PairsOf(drawn, report.Number)
	for _, pair := range pairs {
		if curve := chart.Holding(earlier, pair.Name); curve != nil {
			pair.Values = curve.Values
		}
	}
	return pairs
}

// ageCurves gives a curve for each cohort and group, in the table's order.
func ageCurves(r *web.Result, table *report.Table, measure string) (curves []*chart.Series) {
	age, value, size := table.Index(commerce.AgeColumn.Name), table.Index(measure), table.Index("old_enough")
	keys := &report.Table{Columns: table.Columns[:age], Meta: table.Meta}
	for _, row := range table.Rows {
		if report.Float(row[age]) == 0 {
			name := cmp.Or(r.Names().Row(keys, row), r.Period(table.Meta, row[0].(calendar.Day)))
			curves = append(curves, &chart.Series{Name: name, Total: report.Float(row[size])})
		}
		curve := curves[len(curves)-1]
		curve.Values = append(curve.Values, report.Float(row[value]))
	}
	return curves
}
