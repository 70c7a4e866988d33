package views

import (
	"context"
	"net/url"

	"footfall/report"
	"footfall/report/commerce"
	"footfall/web"
	"footfall/web/chart"
)

// stages gives each milestone its name and its colour.
var stages = map[string]struct{ label, colour string }{
	"placed": {"Placed", chart.Colour(0)}, "paid": {"Paid", chart.Colour(0)}, "finished": {"Finished", chart.Colour(1)},
	"expired": {"Expired unpaid", chart.OtherColour}, "cancelled": {"Cancelled", chart.OtherColour},
	"refund_requested": {"Refund requested", chart.Colour(2)}, "refunded": {"Refunded", chart.Colour(3)},
}

func orderFlowView() web.View {
	return ofOrders(web.View{
		Paged: true, Hidden: []string{"flow"}, Defaults: url.Values{"sort": {"-placed"}},
		Prepare:    func(_ *web.State, values url.Values) { values.Set("flow", "true") },
		Uncompared: []string{"*"}, Figures: flowFigures, Chart: flowChart,
		DescribeKey: func(count web.PeopleCount, key web.Key, fact *web.Option) {
			if key.Column == "milestone" || key.Column == "after" {
				fact.Label = count.T(stages[key.Value].label)
			}
		},
	})
}

func flowOf(table *report.Table) commerce.Flow { return table.Meta.Extra["flow"].(commerce.Flow) }

func flowFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	placed := r.Headlines().Compared(report.Column{
		Label: "Placed", Type: report.Integer, Help: "Orders placed, whatever became of them.",
	},
		func(table *report.Table) any { return flowOf(table).Orders })
	figures := []web.Figure{r.People().Opening(placed, r.Table, "orders")}
	for _, name := range []string{"paid", "finished", "cancelled", "expired", "refunded"} {
		reached := func(table *report.Table) any { return flowOf(table).Reached(name) }
		if reached(r.Table) == int64(0) && (r.Table.Previous == nil || reached(r.Table.Previous) == int64(0)) {
			continue
		}
		column := report.Column{
			Name: name, Label: stages[name].label, Type: report.Integer,
			Help: "Orders of the range that had reached this milestone by its end.",
		}
		figure := r.People().Opening(r.Headlines().Compared(column, reached), r.Table, "orders",
			web.KeyIs("milestone", name))
		if r.Table.Previous == nil {
			figure.Detail = r.T("%s of the orders",
				r.Format(report.Rate, ratioOf(reached(r.Table), flowOf(r.Table).Orders)))
		}
		figures = append(figures, figure)
	}
	return figures, nil
}

// moveCells are a move's orders and time, each with its change.
func moveCells(r *web.Result, move commerce.Move, address string) []web.Cell {
	orders, median := web.Cell{Text: r.Count(move.Orders), Class: "number", URL: address}, web.Cell{
		Text: r.Format(report.Seconds, move.MedianSeconds), Class: "number",
	}
	if r.Table.Previous != nil {
		for _, before := range flowOf(r.Table.Previous).Moves {
			if before.From == move.From && before.To == move.To {
				orders.Change = r.ChangeOf(report.Column{Name: move.To, Type: report.Integer}, move.Orders,
					before.Orders)
				median.Change = r.ChangeOf(report.Column{Name: "median_wait", Type: report.Seconds}, move.MedianSeconds,
					before.MedianSeconds)
			}
		}
	}
	return []web.Cell{orders, median}
}

func flowChart(_ context.Context, r *web.Result) (*web.Block, error) {
	flow := flowOf(r.Table)
	if len(flow.Moves) == 0 {
		return nil, nil
	}
	times := &web.Grid{Label: r.T("Time between milestones"), Head: []web.Heading{
		{Label: r.T("Step")}, {Label: r.T("Orders"), Numeric: true}, {Label: r.T("Median time"), Numeric: true},
	}}
	var drawn chart.Sankey
	node := func(name string) *chart.Node {
		n := drawn.Node(flowColumn(flow, name), 0, r.T(stages[name].label))
		n.Style.Color = stages[name].colour
		return n
	}
	waiting := flow.Orders
	for _, move := range flow.Moves {
		from, to := node(move.From), node(move.To)
		address := r.People().Link(r.Table, "orders", web.KeyIs("milestone", move.To), web.KeyIs("after", move.From))
		drawn.Link(from, to, move.Orders, address)
		times.Rows = append(times.Rows,
			append([]web.Cell{{Text: from.Text + " → " + to.Text}}, moveCells(r, move, address)...))
		if move.From == "placed" {
			waiting -= move.Orders
		}
	}
	if waiting > 0 {
		unpaid := drawn.Node(1, 1, r.T("Nothing yet"))
		unpaid.Style.Color = chart.OtherColour
		drawn.Link(node("placed"), unpaid, waiting, "")
	}
	sankey := web.NewBlock("wide-chart", drawn.Chart(r.T("Order flow"), r.T("Orders")))
	return web.NewBlock("order-flow", []*web.Block{sankey, times.Block()}), nil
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
