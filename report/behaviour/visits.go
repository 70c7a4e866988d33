package behaviour

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// Visits measures sessions with a page view.
var Visits = report.Report{
	Name: "visits", Title: "Visits",
	Summary: "How many sessions had a page view, how long and deep they were, and how many bounced.",
	Params:  report.Shared(report.IntervalParam(query.Whole)),
	Fields:  report.Always(plan.SessionFields),
	Run:     visits,
	People:  report.People{Counts: map[string]string{"visitors": "Visitors"}, Find: visitors},
}

var visitColumns = []report.Column{
	{Name: "visitors", Label: "Visitors", Type: report.Integer, Help: "Distinct users with such a session."},
	{Name: "sessions", Label: "Sessions", Type: report.Integer,
		Help: "Sessions with a page view, on the day on which they start."},
	{Name: "page_views", Label: "Page views", Type: report.Integer, Help: "Page views in those sessions."},
	{Name: "duration_seconds", Label: "Total time", Type: report.Seconds, Help: "The sessions' durations added up."},
	{Name: "avg_duration_seconds", Label: "Time per session", Type: report.Seconds, Help: "Mean duration of a session."},
	{Name: "avg_pages", Label: "Pages per session", Type: report.Number, Help: "Mean number of page views in a session."},
	{Name: "bounces", Label: "Bounces", Type: report.Integer, Help: "Sessions with exactly one page view."},
	{Name: "bounce_rate", Label: "Bounce rate", Type: report.Rate, Help: "Bounces as a share of sessions."},
}

const hasPageView = "page_views > 0"

type visitSums struct {
	visitors, sessions, pageViews, ms, bounces int64
	// Users come one after another, so remembering the last one counts distinct ones.
	user uint64
}

func visits(ctx context.Context, q *report.Query) (*report.Table, error) {
	sessions, err := q.Plan.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	rows := q.Plan.NewPeriodRows()
	sums, err := sumVisits(ctx, sessions, rows)
	if err != nil {
		return nil, err
	}
	columns, margin := q.Columns([]report.Column{report.PeriodColumn},
		append(slices.Clip(visitColumns), report.CompleteColumn)...), 0
	if q.Plan.Interval == query.Whole { // the period's columns appear only when the range is cut into periods
		margin = 1
	}
	order := rows.Sorted(func(row uint32) int64 { return sums[row].sessions })
	if len(q.Plan.By) > 0 {
		order = slices.DeleteFunc(order, func(row uint32) bool { return sums[row].sessions == 0 })
	}
	return q.PageOf(columns[margin:len(columns)-margin], order, func(row uint32) []any {
		s, seconds := sums[row], float64(sums[row].ms)/1000
		return append(rows.Key(row), s.visitors, s.sessions, s.pageViews, seconds,
			report.Ratio(seconds, float64(s.sessions)), report.Ratio(s.pageViews, s.sessions), s.bounces,
			report.Ratio(s.bounces, s.sessions), rows.Complete(row),
		)[margin : len(columns)-margin]
	})
}

func sumVisits(ctx context.Context, sessions *plan.Sessions, rows *plan.PeriodRows) ([]visitSums, error) {
	rows.AddEmpty()
	parts := make([][]visitSums, stream.Workers)
	checkSize := func() error { return report.CheckTally(rows.Count()) }
	err := sessions.Walk(ctx, rows, hasPageView, checkSize, func(worker int, events []stream.Event[plan.Session]) {
		sums := plan.Grown(&parts[worker], rows.Count())
		for _, event := range events {
			s := &sums[event.Data.Row]
			s.visitors, s.user = s.visitors+report.OneIf(s.user != event.User), event.User
			s.sessions, s.bounces = s.sessions+1, s.bounces+report.OneIf(event.Data.PageViews == 1)
			s.pageViews, s.ms = s.pageViews+int64(event.Data.PageViews), s.ms+int64(event.Data.MS)
		}
	})
	if err != nil {
		return nil, err
	}
	totals := plan.Grown(&parts[0], rows.Count())
	for _, sums := range parts[1:] {
		for row, s := range sums {
			t := totals[row]
			totals[row] = visitSums{t.visitors + s.visitors, t.sessions + s.sessions, t.pageViews + s.pageViews, t.ms + s.ms,
				t.bounces + s.bounces, 0}
		}
	}
	return totals, nil
}

func visitors(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	sessions, err := q.Plan.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	// The range stays whole, since it decides who is new.
	return c.UsersOf(ctx, q.Plan, sessions.Rows("day, user, page_views"),
		hasPageView+" AND "+c.Is(q.Plan, "period", q.Plan.PeriodSQL("day")))
}
