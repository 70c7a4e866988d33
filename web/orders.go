package web

import (
	"context"
	"net/url"
	"slices"

	"footfall/report"
)

// mostCurrencies is how many get headline figures. The table has them all.
const mostCurrencies = 3

func init() {
	revenue := bestSellers(report.Money, "paid_amount", "amount")
	registerCommerce(View{
		Report: "orders", Defaults: url.Values{"compare": {"previous"}, "interval": {"day"}},
		Figures: orderFigures, Chart: revenue, Table: paidFirst,
	})
	registerCommerce(View{Report: "products", Prepare: pageUnlessPeriodic, Chart: revenue, Table: paidFirst})
	registerCommerce(View{Report: "coupons", Prepare: pageUnlessPeriodic, Omitted: []string{"coupon_id"}, Chart: bestSellers(report.Integer, "claimed", "paid")})
	registerCommerce(View{Report: "activities", Prepare: pageUnlessPeriodic, Chart: bestSellers(report.Money, "amount", "discount")})
	registerCommerce(View{Report: "customers", Paged: true, Uncompared: []string{"recency", "frequency", "value"}, Figures: customerFigures})
	registerCommerce(View{
		Report: "repurchase", Paged: true, Labels: map[string]string{"count=lines": "Order lines", "count=days": "Days with an order"},
		Figures: repurchaseFigures, Chart: bestSellers(report.Integer, "buyers", "repeat_buyers"),
	})
	registerCommerce(View{Report: "revenue", Figures: revenueFigures, Chart: revenuePerUser, Table: paidFirst})
}

func pageUnlessPeriodic(r *Result, _ url.Values) {
	r.View.Paged = r.Get("interval") == string(report.Whole)
}

func orderFigures(ctx context.Context, r *Result) ([]Figure, error) {
	total, err := r.AskTotal(ctx)
	if err != nil || len(total.Rows) == 0 {
		return nil, err
	}
	if total.Index("currency") == 0 {
		return r.figuresByCurrency(total, known(total, "paid_amount", "amount")...), nil
	}
	figures := r.FiguresOf(total, known(total, "paid_amount", "amount", "orders", "buyers")...)
	figures = append(figures, r.averageAmount(total, "orders", "Average order", "The value ordered, divided by the orders.")...)
	return append(figures, r.FiguresOf(total, known(total, "refunded_amount")...)...), nil
}

// averageAmount gives one figure, or none where amounts are unknown.
func (r *Result) averageAmount(total *report.Table, per, label, help string) []Figure {
	if firstCell(total, "amount") == nil {
		return nil
	}
	average := func(table *report.Table) any { return ratioOf(firstCell(table, "amount"), firstCell(table, per)) }
	return []Figure{r.NewFigure(report.Column{Label: label, Help: help, Type: report.Money}, average(total), average(total.Previous))}
}

// inCurrency keeps one currency's rows of a table and of its comparison.
func inCurrency(table *report.Table, currency any) *report.Table {
	if table == nil {
		return nil
	}
	one := *table
	one.Rows = slices.DeleteFunc(slices.Clone(table.Rows), func(row []any) bool { return row[table.Index("currency")] != currency })
	one.Previous = inCurrency(table.Previous, currency)
	return &one
}

// figuresByCurrency takes a table with one row for each currency.
func (r *Result) figuresByCurrency(total *report.Table, measures ...string) (figures []Figure) {
	currency := total.Index("currency")
	for _, row := range total.Rows[:min(len(total.Rows), mostCurrencies)] {
		for _, figure := range r.FiguresOf(inCurrency(total, row[currency]), measures...) {
			figure.Label += " · " + r.Format(report.Text, row[currency])
			figures = append(figures, figure)
		}
	}
	return figures
}

func customerFigures(ctx context.Context, r *Result) ([]Figure, error) {
	total, err := r.askTotalOf(ctx, "orders")
	if err != nil {
		return nil, err
	}
	if total.Index("currency") == 0 {
		return r.figuresByCurrency(total, "buyers"), nil
	}
	return append(r.FiguresOf(total, "buyers", "orders"), r.averageAmount(total, "buyers", "Ordered per buyer", "The value ordered, divided by the buyers.")...), nil
}

func repurchaseFigures(ctx context.Context, r *Result) ([]Figure, error) {
	total, err := r.Ask(ctx, "by", "none")
	if err != nil {
		return nil, err
	}
	return r.FiguresOf(total, "rate", "repeat_buyers", "buyers"), nil
}

func revenueFigures(ctx context.Context, r *Result) ([]Figure, error) {
	total, err := r.AskTotal(ctx, "by", "none")
	if err != nil || len(total.Rows) == 0 {
		return nil, err
	}
	perUser := known(total, "revenue_per_user", "ordered_per_user")
	if total.Index("currency") >= 0 {
		return append(r.FiguresOf(total, "users"), r.figuresByCurrency(total, perUser...)...), nil
	}
	return r.FiguresOf(total, append(perUser, known(total, "users", "buyers")...)...), nil
}

func revenuePerUser(ctx context.Context, r *Result) (*Block, error) {
	measures := known(r.Table, "revenue_per_user", "ordered_per_user")
	if len(measures) == 0 {
		return nil, nil
	}
	byCohort, err := r.LinesOf(ctx, false, measures...)
	if err != nil || r.RowName(r.Table, r.Table.Rows[0]) == "" || len(r.Periods()) == 1 {
		return byCohort, err
	}
	whole, err := r.AskTotal(ctx, "by", r.Get("by"))
	if err != nil {
		return nil, err
	}
	bars := r.leaders(whole, measures...)
	bars.Data.(*Chart).Type = report.Money
	measure := r.Table.Columns[r.Table.Index(measures[0])]
	return &Block{"titled-blocks", []titled{
		{r.T("%s by cohort", r.T(measure.Label)), r.T(measure.Help), byCohort},
		{r.T("All cohorts together"), r.T("The largest groups of users who were new in the range."), bars},
	}}, nil
}

// paidFirst is the plain table with what was paid before what was only ordered, and without measures that no row has.
func paidFirst(ctx context.Context, r *Result) (*Block, error) {
	plain := *r
	plain.View.Omitted = slices.Concat(r.View.Omitted, unknownMeasures(r.Table))
	block, err := plain.plainTable(ctx, rowsPerPage)
	if err != nil {
		return nil, err
	}
	grid := block.Data.(*Grid)
	paid := slices.IndexFunc(grid.Head, func(h Heading) bool { return h.Label == r.T("Paid revenue") })
	if first := slices.IndexFunc(grid.Head, func(h Heading) bool { return h.Numeric }); paid > first {
		moveUp(grid.Head, first, paid)
		for _, cells := range grid.Rows {
			moveUp(cells, first, paid)
		}
	}
	return block, nil
}

func moveUp[T any](list []T, to, from int) {
	moved := list[from]
	copy(list[to+1:], list[to:from])
	list[to] = moved
}

// unknownMeasures names the counts and amounts that are null for want of a table. A note says so above the result.
func unknownMeasures(table *report.Table) (names []string) {
	for _, column := range table.Columns {
		if column.Type.Numeric() && column.Type != report.Rate && firstCell(table, column.Name) == nil {
			names = append(names, column.Name)
		}
	}
	return names
}
