package views

import (
	"context"

	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

var shopSteps = []string{"Saw the home page", "Saw a product", "Added to the cart", "Placed an order", "Paid"}

func shopFunnelView() web.View {
	return web.View{
		HasData: hasOrders, Chart: shopFunnelChart, SidesChart: shopFunnelOfSides, Table: shopFunnelTable,
		DescribeKey: describeShopStep,
	}
}

type shopFunnelRow struct {
	Name  web.Datum `column:"name"`
	Users web.Datum `column:"users"`
}

func describeShopStep(count web.PeopleCount, key web.Key, fact *web.Option) {
	if step := key.Number(); key.Column == "step" && step >= 1 && step <= len(shopSteps) {
		*fact = web.Option{Label: count.T(shopSteps[step-1])}
	} else if key.Column == "name" {
		*fact = web.Option{}
	}
}

func shopFunnelChart(_ context.Context, r *web.Result) (*web.Block, error) {
	users := &chart.Series{Name: r.T("Users"), Colour: chart.Colour(0)}
	var names []string
	for i, row := range web.RowsOf[shopFunnelRow](r.Table) {
		names = append(names, r.T(shopSteps[i]))
		users.Values, users.Links = append(users.Values, row.Users.Value()),
			append(users.Links, r.People().Of(row.Users))
	}
	all := append([]*chart.Series{users}, previousSteps(r)...)
	bars := chart.Bars(r.T("Users at each step"), report.Integer, names, all...)
	bars.Class = "funnel"
	return web.ChartBlock(bars), nil
}

func shopFunnelTable(_ context.Context, r *web.Result) (*web.Block, error) {
	grid, rows := r.Grids().Of(r.Table, r.Table.Rows), web.RowsOf[shopFunnelRow](r.Table)
	grid.Head = append(grid.Head, web.Heading{Label: r.T("Of the previous step"), Numeric: true})
	for i := range grid.Head {
		grid.Head[i].URL = "" // the steps have one order only
	}
	for i, row := range rows {
		var share any
		if i > 0 && row.Users.Value() != nil {
			share = ratioOf(row.Users.Value(), rows[i-1].Users.Value())
		}
		grid.Rows[i][row.Name.Index].Text = r.T(shopSteps[i])
		grid.Rows[i] = append(grid.Rows[i], web.Cell{Text: r.Format(report.Rate, share), Class: "number"})
	}
	return grid.Block(), nil
}
