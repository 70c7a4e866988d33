package why

import (
	"context"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/funnel"
	"footfall/report/why/cause"
)

// visitor is told some users of one period, and their values of the dimensions.
type visitor func(values []any, users ...uint64)

var counts = report.People{
	Counts: map[string]string{"before": "Users before", "now": "Users now", "users_before": "Users before",
		"users_now": "Users now"},
	Applies: countsUsers, Find: people,
}

func countsUsers(values url.Values, c *report.Count) bool {
	if c.Column == "before" || c.Column == "now" {
		if values.Get("metric") == Trend {
			return values.Get("measure") == "users" && values.Get("formula") == ""
		}
		return FindMetric(values.Get("metric")).Column.Type == report.Integer
	}
	return values.Get("kind") != "active" // an active user is in several cohorts
}

func people(ctx context.Context, q *report.Query, c *report.Count) (people []uint64, err error) {
	w, err := parse(ctx, q)
	if err != nil {
		return nil, err
	}
	var group cause.Finding
	for i, dim := range w.q.Plan.By {
		if value, _ := c.Key(c.ByKey(dim)); value != nil {
			group.Terms = append(group.Terms, cause.Term{Dimension: i, Value: *value})
		}
	}
	var others []cause.Finding
	if kind, _ := c.Text("cause"); cause.Kind(kind) == Rest {
		if w.cells, err = w.metric.compare(ctx, w.before, w.q); err != nil {
			return nil, err
		}
		others = w.findings()
	}
	period := w.q
	if slices.Contains([]string{"before", "users_before"}, c.Column) {
		period = w.before
	}
	err = w.metric.list(ctx, period, func(values []any, users ...uint64) {
		if texts := textsOf(values); group.Covers(texts) && outside(others)(texts) {
			people = append(people, users...)
		}
	})
	return people, err
}

func listUsers(users userSQL) func(context.Context, *report.Query, visitor) error {
	return func(ctx context.Context, q *report.Query, visit visitor) error {
		return visitGroups(ctx, q, users(q.Plan, query.Events()), visit)
	}
}

// listCohorts leaves out the cohorts whose day 1 has no data or is still running, as countRetained does.
func listCohorts(ctx context.Context, q *report.Query, visit visitor) error {
	cohorts := dailyCohorts(q)
	return visitGroups(ctx, q, "SELECT * FROM ("+cohorts.Members()+") WHERE period < "+(cohorts.Running()-1).SQL(), visit)
}

func visitGroups(ctx context.Context, q *report.Query, users string, visit visitor) error {
	table, err := q.Select(ctx, q.Columns([]report.Column{{}}),
		q.Plan.SQL("SELECT groupArray(user) $by FROM ($users) GROUP BY period $by", plan.Parts{"users": users}))
	for _, row := range table.Rows {
		visit(row[1:], row[0].([]uint64)...)
	}
	return err
}

func listEntrants(ctx context.Context, q *report.Query, visit visitor) error {
	f, err := funnel.Parse(ctx, q)
	if err != nil {
		return err
	}
	groups := map[uint32][]uint64{}
	err = f.Walk(ctx, func(outcome *funnel.Outcome) {
		if outcome.Reached&1 != 0 {
			groups[outcome.Group] = append(groups[outcome.Group], outcome.User)
		}
	})
	for group, users := range groups {
		visit(f.Groups.Cells(group), users...)
	}
	return err
}
