package views

import (
	"context"
	"fmt"
	"slices"

	"footfall/report"
	"footfall/store"
	"footfall/web"
)

// ofOrders adds to a view what every page about orders has.
func ofOrders(view web.View) web.View {
	view.Intro, view.Controls = noOrders, orderSource
	if view.DescribeKey == nil {
		view.DescribeKey = omitKeys("name", "coupon_id")
	}
	if view.HasData == nil {
		view.HasData = hasOrders
	}
	return view
}

func hasOrders(shop store.Shop) bool {
	return !shop.FromEvents() || slices.Contains(shop.EventKinds, "order")
}

// hasAnyOf is the View.HasData of a report that needs one of some tables.
func hasAnyOf(tables ...string) func(store.Shop) bool {
	return func(shop store.Shop) bool { return slices.ContainsFunc(tables, shop.Has) }
}

// noOrders lets an editor say which events are orders, in a project that has none so far.
func noOrders(ctx context.Context, r *web.Result) (*web.Block, error) {
	shop, err := r.Project.Shop(ctx)
	if err != nil || hasFacts(shop) {
		return nil, err
	}
	settings, err := r.NewOrderSettings(ctx, shop)
	return web.NewBlock("no-orders", settings), err
}

func hasFacts(shop store.Shop) bool { return len(shop.Loaded) > 0 || len(shop.EventKinds) > 0 }

// orderSource says above a report what its orders are made from, and what their currency is.
func orderSource(ctx context.Context, r *web.Result) (*web.Block, error) {
	shop, err := r.Project.Shop(ctx)
	if err != nil || !hasFacts(shop) {
		return nil, err
	}
	return web.NewBlock("order-source", r.NewOrderSource(shop)), nil
}

// known keeps the measures that the project has the data for.
func known(table *report.Table, measures ...string) []string {
	return slices.DeleteFunc(measures, func(name string) bool { return isUnknown(table, name) })
}

func isUnknown(table *report.Table, column string) bool {
	return !slices.ContainsFunc(table.Rows, func(row []any) bool { return row[table.Index(column)] != nil })
}

// bestSellers is a View.Chart of the measures over time if there is an interval, and else of the first rows as bars.
func bestSellers(kind report.Type, measures ...string) web.Part {
	return func(ctx context.Context, r *web.Result) (_ *web.Block, err error) {
		drawn, table := known(r.Table, slices.Clone(measures)...), r.Table
		switch {
		case len(drawn) == 0:
			return nil, nil
		case table.Columns[0].Type == report.Date:
			return r.Charts().Lines(ctx, !inCurrencies(table), drawn...)
		case !r.IsBrokenDown():
			return nil, nil
		}
		if !r.HoldsAllRows && r.Get("sort")+r.Params.Get("offset") != "" {
			if table, err = r.Ask(ctx, "compare", "", "limit", fmt.Sprint(web.MostBars)); err != nil {
				return nil, err
			}
		}
		return r.Charts().Leaders(table, kind, drawn...), nil
	}
}

// inCurrencies says that the amounts are in several currencies, which do not add up.
func inCurrencies(table *report.Table) bool { return table.Index(currencyColumn) >= 0 }

const currencyColumn = "currency"

// paidFirst is the plain table with what was paid before what was only ordered, and without measures that no row has.
func paidFirst(ctx context.Context, r *web.Result) (*web.Block, error) {
	plain := *r
	plain.View.Omitted = slices.Concat(r.View.Omitted, unknownMeasures(r.Table))
	grid, err := plain.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	paid := slices.IndexFunc(grid.Head, func(h web.Heading) bool { return h.Label == r.T("Paid revenue") })
	if first := slices.IndexFunc(grid.Head, func(h web.Heading) bool { return h.Numeric }); paid > first {
		moveUp(grid.Head, first, paid)
		for _, cells := range grid.Rows {
			moveUp(cells, first, paid)
		}
	}
	return grid.Block(), nil
}

// unknownMeasures names the counts and amounts that are null for want of a table. A note says so above the result.
func unknownMeasures(table *report.Table) (names []string) {
	for _, column := range table.Columns {
		if column.Type.Numeric() && column.Type != report.Rate && isUnknown(table, column.Name) {
			names = append(names, column.Name)
		}
	}
	return names
}

func moveUp[T any](list []T, to, from int) {
	moved := list[from]
	copy(list[to+1:], list[to:from])
	list[to] = moved
}
