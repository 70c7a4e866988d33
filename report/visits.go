package report

import (
	"context"
	"net/url"
)

func init() {
	Register(Report{
		Name: "visits", Title: "Visits", Group: Behaviour, Position: 40,
		Summary: "How many sessions had a page view, how long and deep they were, and how many bounced.",
		Params:  Shared(IntervalParam(Whole)),
		Fields:  func(url.Values) FieldSet { return SessionFields },
		Run:     visits,
		People:  People{Counts: map[string]string{"visitors": "Visitors"}, Find: visitors},
	})
}

var visitColumns = []Column{
	{Name: "visitors", Label: "Visitors", Type: Integer, Help: "Distinct users with such a session."},
	{Name: "sessions", Label: "Sessions", Type: Integer, Help: "Sessions with a page view, on the day on which they start."},
	{Name: "page_views", Label: "Page views", Type: Integer, Help: "Page views in those sessions."},
	{Name: "duration_seconds", Label: "Total time", Type: Seconds, Help: "The sessions' durations added up."},
	{Name: "avg_duration_seconds", Label: "Time per session", Type: Seconds, Help: "Mean duration of a session."},
	{Name: "avg_pages", Label: "Pages per session", Type: Number, Help: "Mean number of page views in a session."},
	{Name: "bounces", Label: "Bounces", Type: Integer, Help: "Sessions with exactly one page view."},
	{Name: "bounce_rate", Label: "Bounce rate", Type: Rate, Help: "Bounces as a share of sessions."},
}

func visits(ctx context.Context, q *Query) (*Table, error) {
	sessions, err := q.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	parts := Parts{"sessions": sessions.Rows("day, user, page_views, duration_ms"), "empty": q.EmptyPeriods("0, 0, 0, 0, 0")}
	table, err := q.selectPeriods(ctx, visitColumns, q.SQL(`
		sum(users) AS visitors, sum(visits) AS sessions, sum(views) AS page_views, sum(ms) / 1000 AS seconds,
		seconds / sessions, page_views / sessions, sum(single) AS bounces, bounces / sessions
		FROM (
			SELECT $period AS period $by, uniqExact(user) AS users, count() AS visits, sum(page_views) AS views,
				sum(duration_ms) AS ms, countIf(page_views = 1) AS single
			FROM ($sessions) WHERE page_views > 0 GROUP BY period $by
			$empty
		) GROUP BY period $by`, parts), "sessions DESC")
	return sessions.finish(table, err)
}

// selectPeriods reads a page of measures, given as SQL from after SELECT. The period's columns appear
// only when the range is cut into periods.
func (q *Query) selectPeriods(ctx context.Context, measures []Column, sql, order string) (*Table, error) {
	order += q.SQL("$by", nil)
	if q.Interval == Whole {
		return q.SelectPage(ctx, q.Columns(nil, measures...), q.SQL("SELECT * EXCEPT period FROM (SELECT period $by, ", nil)+sql+")", order)
	}
	columns := append(q.Columns([]Column{PeriodColumn}, measures...), CompleteColumn)
	return q.SelectPage(ctx, columns, q.SQL("SELECT *, $complete FROM (SELECT period $by, ", nil)+sql+")", "period, "+order)
}

func visitors(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	sessions, err := q.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	// The range stays whole, since it decides who is new.
	return c.usersOf(ctx, q, sessions.Rows("day, user, page_views"), "page_views > 0 AND "+c.is(q, "period", q.PeriodSQL("day")))
}
