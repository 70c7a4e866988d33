package behaviour

import (
	"context"

	"footfall/query/plan"
	"footfall/report"
)

// Pages counts views, entries and exits.
var Pages = report.Report{
	Name: "pages", Title: "Pages",
	Summary: "How often each page was viewed, for how long, and how many sessions began or ended there.",
	Params:  report.Shared(pagePatterns),
	Run:     pages,
	People:  report.People{Counts: map[string]string{"visitors": "Visitors"}, Find: pageVisitors},
}

var pageColumns = []report.Column{
	{Name: "views", Label: "Views", Type: report.Integer, Help: "Page views by users."},
	{Name: "visitors", Label: "Visitors", Type: report.Integer, Help: "Distinct users who viewed the page."},
	{Name: "entries", Label: "Entries", Type: report.Integer, Help: "Views that were the first of their session."},
	{Name: "exits", Label: "Exits", Type: report.Integer, Help: "Views that were the last of their session."},
	{
		Name: "avg_seconds", Label: "Time on page", Type: report.Seconds,
		Help: "Mean of the source's durations, or else of the time until the session's next page view.",
	},
}

func pages(ctx context.Context, q *report.Query) (*report.Table, error) {
	sessions, err := q.Plan.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	columns := q.Columns([]report.Column{{Name: "page", Label: "Page", Type: report.Text, Key: true}}, pageColumns...)
	return q.SelectPage(ctx, columns, q.Plan.SQL(`
		SELECT $name AS name $by, count() AS total, uniqExact(user), countIf(place = 1), countIf(place = views),
			(sum(stay) - countIf(stay > 0)) / countIf(stay > 0) / 1000
		FROM ($views) GROUP BY name $by`,
		plan.Parts{"name": groupedPage(q), "views": sessions.PageViews()}), "total DESC, name $by_order")
}

func pageVisitors(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	sessions, err := q.Plan.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	return c.UsersOf(ctx, q.Plan, sessions.PageViews(), c.Is(q.Plan, "page", groupedPage(q)))
}

func groupedPage(q *report.Query) string {
	if !q.Given("group") {
		return "page"
	}
	sql := "multiIf("
	for _, pattern := range q.List("group") {
		sql += "match(page, " + q.Plan.Bind(PatternRegexp(pattern)) + "), " + q.Plan.Bind(pattern) + ", "
	}
	return sql + "page)"
}
