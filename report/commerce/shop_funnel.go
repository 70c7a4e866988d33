package commerce

import (
	"context"
	"slices"
	"strconv"

	"footfall/report"
)

func init() {
	register(report.Report{
		Name: "shop-funnel", Title: "Shop funnel", Position: 50,
		Summary: "How many saw the home page, saw a product, added to a cart, ordered and paid, each counted by itself.",
		People:  finder(stepPeople).behind(map[string]string{"users": "Users"}),
		Params: withRange(report.FilterBy,
			report.Param{Name: "home", Label: "Home page", Kind: report.PageParam, Default: "home", Help: "The page of the first step."},
			report.Param{Name: "product", Label: "Product page", Kind: report.PageParam, Default: "good_detail", Help: "The page of the second step."}),
	}, report.FieldSet{Listed: []report.Field{textField("page", "Page")}, Source: "events", Segments: report.SegmentsByReport}, shopFunnel)
}

// shopSteps has a measure for each step, with the step's number as its name and the step's name as its label.
func shopSteps(q *query) (tally, error) {
	if slices.ContainsFunc(q.Filters, func(f report.Filter) bool { return !isSegment(f) }) {
		return tally{}, report.Invalid("filter", "the shop funnel is filtered by segments only")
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
	for i, step := range steps {
		steps[i] = step.named(strconv.Itoa(i+1), names[i], "").opens("Users")
	}
	return tally{
		measures: steps, keys: func(*source) []string { return nil }, condition: func(s *source) string { return q.SQL("$range AND ", nil) + q.inSegments(s) },
	}, nil
}

func stepPeople(ctx context.Context, q *query, c *report.Count) ([]uint64, error) {
	steps, err := shopSteps(q)
	if err != nil {
		return nil, err
	}
	c.Key("name") // it follows from the step
	step, _ := c.Key("step")
	if !slices.ContainsFunc(steps.measures, func(m measure) bool { return m.Name == step }) {
		return nil, report.Invalid("at", "needs a step from 1 to %d", len(steps.measures))
	}
	return steps.people(ctx, q, c, step)
}

func shopFunnel(ctx context.Context, q *query) (*report.Table, error) {
	steps, err := shopSteps(q)
	if err != nil {
		return nil, err
	}
	counts, err := q.Select(ctx, columnsOf(steps.measures), steps.sql(q, false))
	if err != nil {
		return nil, err
	}
	table := &report.Table{Columns: []report.Column{
		{Name: "step", Label: "Step", Type: report.Integer, Key: true}, {Name: "name", Label: "Name", Type: report.Text, Key: true},
		{Name: "users", Label: "Users", Type: report.Integer, Help: "Visitors of the two pages, and accounts at the other steps. Nobody needs to have passed the step before."},
	}}
	for i, step := range steps.measures {
		table.Rows = append(table.Rows, []any{int64(i + 1), step.Label, counts.Rows[0][i]})
	}
	return table, nil
}
