package commerce

import (
	"context"
	"slices"
	"strconv"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/schema"
)

// ShopFunnel counts five steps, each by itself.
var ShopFunnel = report.Report{
	Name: "shop-funnel", Title: "Shop funnel",
	Summary: "How many saw the home page, saw a product, added to a cart, ordered and paid, each counted by itself.",
	People:  finder(stepPeople).behind(map[string]string{"users": "Users"}),
	Params: withRange(report.FilterBy,
		report.Param{Name: "home", Label: "Home page", Kind: report.PageParam, Default: "home",
			Help: "The page of the first step."},
		report.Param{Name: "product", Label: "Product page", Kind: report.PageParam, Default: "good_detail",
			Help: "The page of the second step."}),
	Fields: report.Always(plan.FieldSet{Listed: query.Fields{pageField}, Source: plan.Events, Segments: true}),
	Run:    runner(shopFunnel).answer,
}

var pageField = textField("page", "Page")

// shopSteps has a measure for each step, with the step's number as its name and the step's name as its label.
func shopSteps(q *shopQuery) (tally, error) {
	if err := q.takeSegments(); err != nil || len(q.Plan.Filters) > 0 {
		return tally{}, query.Invalid("filter", "the shop funnel is filtered by segments only")
	}
	names := []string{q.Text("home"), q.Text("product"), "cart_add", "order", "payment"}
	viewed := query.Events(schema.PageView).Where(query.Is(pageField, names[:2]...), query.Holds("user != 0"))
	views := plan.Events.Where(q.Plan.Where(viewed.Conditions()))
	steps := []measure{
		distinct(views, "user").where("page = " + q.Plan.Bind(names[0])),
		distinct(views, "user").where("page = " + q.Plan.Bind(names[1])),
		distinct(intents, "buyer_id").where("event = 'cart_add' AND buyer_id != ''"),
		buyersOf(orders),
		distinct(payments, "buyer", "payment_info").where("buyer != 0"),
	}
	for i, step := range steps {
		steps[i] = step.named(strconv.Itoa(i+1), names[i], "").opens("Users")
	}
	return tally{
		measures: steps, keys: func(*plan.Source) []string { return nil },
		condition: func(s *plan.Source) string { return q.Plan.SQL("$range AND ", nil) + q.inSegments(s) },
	}, nil
}

func stepPeople(ctx context.Context, q *shopQuery, c *report.Count) ([]uint64, error) {
	steps, err := shopSteps(q)
	if err != nil {
		return nil, err
	}
	c.Key("name") // it follows from the step
	step, _ := c.Text("step")
	if !slices.ContainsFunc(steps.measures, func(m measure) bool { return m.Name == step }) {
		return nil, query.Invalid("at", "needs a step from 1 to %d", len(steps.measures))
	}
	return steps.people(ctx, q, c, step)
}

func shopFunnel(ctx context.Context, q *shopQuery) (*report.Table, error) {
	steps, err := shopSteps(q)
	if err != nil {
		return nil, err
	}
	counts, err := q.Select(ctx, columnsOf(steps.measures), steps.sql(q, false))
	if err != nil {
		return nil, err
	}
	table := &report.Table{Columns: []report.Column{
		{Name: "step", Label: "Step", Type: report.Integer, Key: true},
		{Name: "name", Label: "Name", Type: report.Text, Key: true},
		{Name: "users", Label: "Users", Type: report.Integer,
			Help: "Visitors of the two pages, and accounts at the other steps. Nobody needs to have passed the step before."},
	}}
	for i, step := range steps.measures {
		table.Rows = append(table.Rows, []any{int64(i + 1), step.Label, counts.Rows[0][i]})
	}
	return table, nil
}
