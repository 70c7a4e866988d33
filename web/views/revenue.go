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
	view.Intro = noNewcomers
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
	changes := []string{"ages", "true", "compare", "", "limit", strconv.Itoa(web.MostRowsDrawn)}
	grouped := r.IsBrokenDown()
	if grouped {
		changes = slices.Concat(r.WholeRange(), changes, []string{"by", r.Values.Get("by")})
	}
	table, err := r.Ask(ctx, changes...)
	if err != nil || table.Meta.Truncated || len(table.Rows) == 0 {
		return nil, err
	}
	curves := ageCurves(r, table, measures[0], grouped)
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
	if len(ticks) == 1 {
		bars := chart.BarForEach(ticks[0], "", report.Money, shown)
		return titledBlocks(titled{title, help, web.ChartBlock(bars)}), nil
	}
	lines := chart.NewLines(ticks)
	for _, curve := range shown {
		curve.Values = append(curve.Values, make([]any, len(ticks)-len(curve.Values))...)
		lines.Add(curve, chart.Style{})
	}
	return titledBlocks(titled{title, help, web.ChartBlock(lines.Chart(title, report.Money))}), nil
}

// ageCurves gives the largest groups first, or cohorts in the order of time.
func ageCurves(r *web.Result, table *report.Table, measure string, grouped bool) (curves []*chart.Series) {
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
	if grouped {
		return chart.LargestFirst(curves)
	}
	return curves
}
