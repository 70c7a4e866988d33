package views

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/store"
	"footfall/web"
)

// mostCurrencies is how many get headline figures. The table has them all.
const mostCurrencies = 3

func ordersView() web.View {
	return ofOrders(web.View{
		Defaults: url.Values{"compare": {"previous"}, "interval": {"day"}},
		Figures:  orderFigures, Chart: bestSellers(report.Money, "paid_amount", "amount"), Table: paidFirst,
		SidesChart: sidesOf("paid_amount", "amount"), SidesTable: web.InOneTable(paidFirst),
	})
}

func productsView() web.View {
	return ofOrders(web.View{
		Prepare: pageUnlessPeriodic,
		HasData: func(shop store.Shop) bool {
			return hasOrders(shop) && (shop.FromEvents() || shop.Has("order_detail"))
		},
		Chart: bestSellers(report.Money, "paid_amount", "amount"), Table: paidFirst,
		SidesChart: sidesOf("paid_amount", "amount"), SidesTable: web.InOneTable(paidFirst),
	})
}

func couponsView() web.View {
	return ofOrders(web.View{
		HasData: hasAnyOf("coupon_use", "order_detail_coupon"), Prepare: pageUnlessPeriodic,
		Omitted: []string{"coupon_id"}, Chart: bestSellers(report.Integer, "claimed", "paid"),
		SidesChart: sidesOf("claimed"),
	})
}

func activitiesView() web.View {
	return ofOrders(web.View{
		HasData: hasAnyOf("order_detail_activity"), Prepare: pageUnlessPeriodic,
		Chart:      bestSellers(report.Money, "amount", "discount"),
		SidesChart: sidesOf("amount"),
	})
}

func customersView() web.View {
	return ofOrders(web.View{
		Paged: true, Uncompared: []string{"recency", "frequency", "value"}, Figures: customerFigures,
	})
}

func repurchaseView() web.View {
	return ofOrders(web.View{
		Paged: true, Labels: map[string]string{"count=lines": "Order lines", "count=days": "Days with an order"},
		Figures: repurchaseFigures, Chart: bestSellers(report.Integer, "buyers", "repeat_buyers"),
		SidesChart: sidesOf("repeat_buyers"),
	})
}

func pageUnlessPeriodic(r *web.State, _ url.Values) {
	r.View.Paged = r.Get("interval") == string(query.Whole)
}

func orderFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	total, err := r.AskTotal(ctx)
	if err != nil || len(total.Rows) == 0 {
		return nil, err
	}
	if inCurrencies(total) {
		return figuresByCurrency(r, total, known(total, "paid_amount", "amount")...), nil
	}
	figures := r.Headlines().Of(total, known(total, "paid_amount", "amount", "orders", "buyers")...)
	average, err := averageAmount(ctx, r, total, "orders",
		report.Column{Label: "Average order", Help: "The value ordered, divided by the orders."})
	return slices.Concat(figures, average, r.Headlines().Of(total, known(total, "refunded_amount")...)), err
}

// averageAmount gives one figure, over the orders that have an amount, or none where amounts are unknown.
func averageAmount(
	ctx context.Context, r *web.Result, total *report.Table, per string, column report.Column,
) (_ []web.Figure, err error) {
	if web.FirstValue(total, "amount") == nil {
		return nil, nil
	}
	if total.Meta.Extra["without_amount"] != nil {
		priced := *r
		priced.Values = maps.Clone(r.Values)
		priced.Values["filter"] = append(slices.Clone(r.Values["filter"]), "has_amount:eq:yes")
		if total, err = priced.AskTotalOf(ctx, "orders"); err != nil {
			return nil, err
		}
	}
	average := func(table *report.Table) any {
		return ratioOf(web.FirstValue(table, "amount"), web.FirstValue(table, per))
	}
	column.Type = report.Money
	return []web.Figure{r.NewFigure(column, average(total), average(total.Previous))}, nil
}

// inCurrency keeps one currency's rows of a table and of its comparison.
func inCurrency(table *report.Table, currency any) *report.Table {
	if table == nil {
		return nil
	}
	one := *table
	one.Rows = slices.DeleteFunc(slices.Clone(table.Rows), func(row []any) bool {
		return row[table.Index(currencyColumn)] != currency
	})
	one.Previous = inCurrency(table.Previous, currency)
	return &one
}

// figuresByCurrency takes a table with one row for each currency.
func figuresByCurrency(r *web.Result, total *report.Table, measures ...string) (figures []web.Figure) {
	currency := total.Index(currencyColumn)
	for _, row := range total.Rows[:min(len(total.Rows), mostCurrencies)] {
		for _, figure := range r.Headlines().Of(inCurrency(total, row[currency]), measures...) {
			figure.Label += " · " + r.Format(report.Text, row[currency])
			figures = append(figures, figure)
		}
	}
	return figures
}

func customerFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	total, err := r.AskTotalOf(ctx, "orders")
	if err != nil {
		return nil, err
	}
	if inCurrencies(total) {
		return figuresByCurrency(r, total, "buyers"), nil
	}
	average, err := averageAmount(ctx, r, total, "buyers",
		report.Column{Label: "Ordered per buyer", Help: "The value ordered, divided by the buyers."})
	return append(r.Headlines().Of(total, "buyers", "orders"), average...), err
}

func repurchaseFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	total, err := r.Ask(ctx, "by", "none")
	if err != nil {
		return nil, err
	}
	return r.Headlines().Of(total, "rate", "repeat_buyers", "buyers"), nil
}
