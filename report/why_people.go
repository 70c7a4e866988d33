package report

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"footfall/report/cause"
)

// whyVisitor is told some users of one period, and their values of the dimensions.
type whyVisitor func(values []any, users ...uint64)

var whyCounts = People{
	Counts:  map[string]string{"before": "Users before", "now": "Users now", "users_before": "Users before", "users_now": "Users now"},
	Applies: whyCountsUsers, Find: whyPeople,
}

func whyCountsUsers(values url.Values, c *Count) bool {
	if c.Column == "before" || c.Column == "now" {
		return WhyMetrics[cmp.Or(values.Get("metric"), "active")].Column.Type == Integer
	}
	return values.Get("kind") != "active" // an active user is in several cohorts
}

func whyPeople(ctx context.Context, q *Query, c *Count) (people []uint64, err error) {
	w, err := askWhy(q)
	if err != nil {
		return nil, err
	}
	var group cause.Finding
	for i, dim := range w.q.By {
		if value, _ := c.key(c.byKey(dim)); value != nil {
			group.Terms = append(group.Terms, cause.Term{Dimension: i, Value: *value})
		}
	}
	var others []cause.Finding
	if kind, _ := c.text("cause"); cause.Kind(kind) == WhyRest {
		if w.whyCells, err = w.metric.compare(ctx, w.before, w.q); err != nil {
			return nil, err
		}
		others = w.findings()
	}
	period := w.q
	if slices.Contains([]string{"before", "users_before"}, c.Column) {
		period = w.before
	}
	err = w.metric.list(ctx, period, func(values []any, users ...uint64) {
		if texts := whyTexts(values); group.Covers(texts) && outside(others)(texts) {
			people = append(people, users...)
		}
	})
	return people, err
}

func listUsers(users func(*Query, string) string) func(context.Context, *Query, whyVisitor) error {
	return func(ctx context.Context, q *Query, visit whyVisitor) error {
		return visitGroups(ctx, q, users(q, ""), visit)
	}
}

// listCohorts leaves out the cohorts whose day 1 has no data or is still running, as countRetained does.
func listCohorts(ctx context.Context, q *Query, visit whyVisitor) error {
	cohorts := RetentionCohorts(q.With(func(daily *Query) { daily.Interval = Daily }))
	return visitGroups(ctx, q, "SELECT * FROM ("+cohorts+") WHERE period < "+min(q.Horizon, q.Today-1).SQL(), visit)
}

func visitGroups(ctx context.Context, q *Query, users string, visit whyVisitor) error {
	table, err := q.Select(ctx, q.Columns([]Column{{}}), q.SQL("SELECT groupArray(user) $by FROM ($users) GROUP BY period $by", Parts{"users": users}))
	for _, row := range table.Rows {
		visit(row[1:], row[0].([]uint64)...)
	}
	return err
}

func listEntrants(ctx context.Context, q *Query, visit whyVisitor) error {
	f, err := ParseFunnel(q)
	if err != nil {
		return err
	}
	groups := map[uint32][]uint64{}
	err = f.Walk(ctx, func(outcome *Outcome) {
		if outcome.Reached&1 != 0 {
			groups[outcome.Group] = append(groups[outcome.Group], outcome.User)
		}
	})
	for group, users := range groups {
		visit(f.Groups.Cells(group), users...)
	}
	return err
}
