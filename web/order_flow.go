package web

import (
	"context"
	"net/url"
	"slices"

	"footfall/report"
	"footfall/report/commerce"
)

func init() {
	registerCommerce(View{
		Report: "order-flow", Paged: true, Hidden: []string{"flow"}, Defaults: url.Values{"sort": {"-placed"}},
		Prepare:    func(_ *Result, values url.Values) { values.Set("flow", "true") },
		Uncompared: []string{"*"}, Figures: flowFigures, Chart: flowChart,
	})
	registerCommerce(View{Report: "shop-funnel", Chart: shopFunnelChart, Table: shopFunnelTable})
}

// stages gives each milestone its name and its colour.
var stages = map[string]struct{ label, colour string }{
	"placed": {"Placed", Colour(0)}, "paid": {"Paid", Colour(0)}, "finished": {"Finished", Colour(1)},
	"expired": {"Expired unpaid", OtherColour}, "cancelled": {"Cancelled", OtherColour},
	"refund_requested": {"Refund requested", Colour(2)}, "refunded": {"Refunded", Colour(3)},
}

func flowOf(table *report.Table) commerce.Flow { return table.Meta.Extra["flow"].(commerce.Flow) }

func flowFigures(_ context.Context, r *Result) ([]Figure, error) {
	placed := r.comparedFigure(report.Column{Label: "Placed", Type: report.Integer, Help: "Orders placed, whatever became of them."},
		func(table *report.Table) any { return flowOf(table).Orders })
	figures := []Figure{r.opening(placed, r.Table, "orders")}
	for _, name := range []string{"paid", "finished", "cancelled", "expired", "refunded"} {
		reached := func(table *report.Table) any { return flowOf(table).Reached(name) }
		if reached(r.Table) == int64(0) && (r.Table.Previous == nil || reached(r.Table.Previous) == int64(0)) {
			continue
		}
		column := report.Column{Name: name, Label: stages[name].label, Type: report.Integer, Help: "Orders of the range that had reached this milestone by its end."}
		figure := r.opening(r.comparedFigure(column, reached), r.Table, "orders", keyIs("milestone", name))
		if r.Table.Previous == nil {
			figure.Detail = r.T("%s of the orders", r.Format(report.Rate, ratioOf(reached(r.Table), flowOf(r.Table).Orders)))
		}
		figures = append(figures, figure)
	}
	return figures, nil
}

// moveCells are a move's orders and time, each with its change.
func (r *Result) moveCells(move commerce.Move, address string) []Cell {
	orders, median := Cell{Text: r.Count(move.Orders), Class: "number", URL: address}, Cell{Text: r.Format(report.Seconds, move.MedianSeconds), Class: "number"}
	if r.Table.Previous != nil {
		for _, before := range flowOf(r.Table.Previous).Moves {
			if before.From == move.From && before.To == move.To {
				orders.Change = r.ChangeOf(report.Column{Name: move.To, Type: report.Integer}, move.Orders, before.Orders)
				median.Change = r.ChangeOf(report.Column{Name: "median_wait", Type: report.Seconds}, move.MedianSeconds, before.MedianSeconds)
			}
		}
	}
	return []Cell{orders, median}
}

func flowChart(_ context.Context, r *Result) (*Block, error) {
	flow := flowOf(r.Table)
	if len(flow.Moves) == 0 {
		return nil, nil
	}
	times := &Grid{Label: r.T("Time between milestones"), Head: []Heading{
		{Label: r.T("Step")}, {Label: r.T("Orders"), Numeric: true}, {Label: r.T("Median time"), Numeric: true},
	}}
	var drawn sankey
	node := func(name string) *sankeyNode {
		n := drawn.node(flowColumn(flow, name), 0, r.T(stages[name].label))
		n.Style.Color = stages[name].colour
		return n
	}
	waiting := flow.Orders
	for _, move := range flow.Moves {
		from, to := node(move.From), node(move.To)
		address := r.LinkPeople(r.Table, "orders", keyIs("milestone", move.To), keyIs("after", move.From))
		drawn.link(from, to, move.Orders, address)
		times.Rows = append(times.Rows, append([]Cell{{Text: from.Text + " → " + to.Text}}, r.moveCells(move, address)...))
		if move.From == "placed" {
			waiting -= move.Orders
		}
	}
	if waiting > 0 {
		unpaid := drawn.node(1, 1, r.T("Nothing yet"))
		unpaid.Style.Color = OtherColour
		drawn.link(node("placed"), unpaid, waiting, "")
	}
	return &Block{"order-flow", []*Block{{"wide-chart", drawn.chart(r.T("Order flow"), r.T("Orders"))}, {"table", times}}}, nil
}

// flowColumn places a milestone just after the last one that leads to it, so that no column stays empty.
func flowColumn(flow commerce.Flow, name string) (column int) {
	for _, move := range flow.Moves {
		if move.To == name {
			column = max(column, flowColumn(flow, move.From)+1)
		}
	}
	return column
}

var shopSteps = []string{"Saw the home page", "Saw a product", "Added to the cart", "Placed an order", "Paid"}

func shopFunnelChart(_ context.Context, r *Result) (*Block, error) {
	users := &Series{Name: r.T("Users"), Colour: Colour(0)}
	var names []string
	for i, row := range r.Table.Rows {
		names, users.Values = append(names, r.T(shopSteps[i])), append(users.Values, row[2])
		users.Links = append(users.Links, LinkToPeople(r, row, 2))
	}
	chart := barsOf(r.T("Users at each step"), report.Integer, names, []*Series{users}, false)
	chart.Class = "funnel"
	return chart.Block(), nil
}

func shopFunnelTable(_ context.Context, r *Result) (*Block, error) {
	grid := r.GridOf(r.Table, r.Table.Rows)
	grid.Head = append(grid.Head, Heading{Label: r.T("Of the previous step"), Numeric: true})
	for i := range grid.Head {
		grid.Head[i].URL = "" // the steps have one order only
	}
	for i, cells := range grid.Rows {
		var share any
		if users := r.Table.Rows[i][2]; i > 0 && users != nil {
			share = ratioOf(users, r.Table.Rows[i-1][2])
		}
		cells[1].Text = r.T(shopSteps[i])
		grid.Rows[i] = append(slices.Clone(cells), Cell{Text: r.Format(report.Rate, share), Class: "number"})
	}
	return &Block{"table", grid}, nil
}
