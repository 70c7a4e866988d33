package commerce

import (
	"context"
	"slices"

	"footfall/report"
)

func init() {
	register(report.Report{
		Name: "shop-funnel", Title: "Shop funnel", Position: 50,
		Summary: "How many saw the home page, saw a product, added to a cart, ordered and paid, each counted by itself.",
		Params: withRange(report.FilterBy, report.Compare,
			report.Param{Name: "home", Label: "Home page", Kind: report.PageParam, Default: "home", Help: "The page of the first step."},
			report.Param{Name: "product", Label: "Product page", Kind: report.PageParam, Default: "good_detail", Help: "The page of the second step."}),
	}, report.FieldSet{Listed: []report.Field{textField("page", "Page")}, Source: "events", Segments: report.SegmentsByReport}, shopFunnel)
}

func shopFunnel(ctx context.Context, q *query) (*report.Table, error) {
	if slices.ContainsFunc(q.Filters, func(f report.Filter) bool { return !isSegment(f) }) {
		return nil, report.Invalid("filter", "the shop funnel is filtered by segments only")
	}
	names := []string{q.Text("home"), q.Text("product"), "cart_add", "order", "payment"}
	views := &source{anonymous: true, sql: "(SELECT * FROM events WHERE event = 'page_view' AND user != 0 AND " + q.OneOf("page", names[:2]) + ")"}
	steps := []measure{
		distinct(views, "user").where("page = " + q.Bind(names[0])),
		distinct(views, "user").where("page = " + q.Bind(names[1])),
		distinct(intents, "buyer_id").where("event = 'cart_add' AND buyer_id != ''"),
		buyersOf(orders),
		distinct(payments, "buyer", "payment_info").where("buyer != 0"),
	}
	for i := range steps {
		steps[i].Name = string(rune('a' + i))
	}
	counts, err := q.Select(ctx, columnsOf(steps), tally{
		measures: steps, keys: func(*source) []string { return nil }, condition: func(s *source) string { return q.SQL("$range AND ", nil) + q.inSegments(s) },
	}.sql(q, false))
	if err != nil {
		return nil, err
	}
	table := &report.Table{Columns: []report.Column{
		{Name: "step", Label: "Step", Type: report.Integer, Key: true}, {Name: "name", Label: "Name", Type: report.Text, Key: true},
		{Name: "users", Label: "Users", Type: report.Integer, Help: "Visitors of the two pages, and accounts at the other steps. Nobody needs to have passed the step before."},
	}}
	for i, name := range names {
		table.Rows = append(table.Rows, []any{int64(i + 1), name, counts.Rows[0][i]})
	}
	return table, nil
}
