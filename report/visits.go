package report

import (
	"context"
	"net/url"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/store/stream"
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

// visit is a session in a timeline.
type visit struct {
	row, pageViews uint32
	ms             uint64
}

var visitFollower = stream.NewUserScanner[visit](eventsPerRange)

type visitSums struct {
	visitors, sessions, pageViews, ms, bounces int64
	// Users come one after another, so remembering the last one counts distinct ones.
	user uint64
}

func visits(ctx context.Context, q *Query) (*Table, error) {
	sessions, err := q.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	rows := newPeriodRows(q)
	sums, err := sumVisits(ctx, sessions, rows)
	if err != nil {
		return nil, err
	}
	columns, margin := q.Columns([]Column{PeriodColumn}, append(slices.Clip(visitColumns), CompleteColumn)...), 0
	if q.Interval == Whole { // the period's columns appear only when the range is cut into periods
		margin = 1
	}
	order := rows.sorted(func(row uint32) int64 { return sums[row].sessions })
	return sessions.finish(q.pageOf(columns[margin:len(columns)-margin], order, func(row uint32) []any {
		s, seconds := sums[row], float64(sums[row].ms)/1000
		return append(rows.key(row), s.visitors, s.sessions, s.pageViews, seconds,
			Ratio(seconds, float64(s.sessions)), Ratio(s.pageViews, s.sessions), s.bounces, Ratio(s.bounces, s.sessions), rows.complete(row),
		)[margin : len(columns)-margin]
	}))
}

func sumVisits(ctx context.Context, sessions *Sessions, rows *periodRows) ([]visitSums, error) {
	var (
		users, durations proto.ColUInt64
		pageViews        proto.ColUInt32
	)
	rows.addEmpty()
	results, keys := rows.results(proto.Results{{Data: &users}, {Data: &durations}, {Data: &pageViews}}, "$period")
	sql := "SELECT user, duration_ms, page_views" + keys + " FROM (" + sessions.Rows("day, user, page_views, duration_ms") + ") WHERE page_views > 0"
	parts := make([][]visitSums, stream.Workers)
	err := visitFollower.Follow(ctx, sessions.q.Columnar, func(worker int, events []stream.Event[visit]) {
		sums := grown(&parts[worker], rows.count())
		for _, event := range events {
			s := &sums[event.Data.row]
			s.visitors, s.user = s.visitors+oneIf(s.user != event.User), event.User
			s.sessions, s.bounces = s.sessions+1, s.bounces+oneIf(event.Data.pageViews == 1)
			s.pageViews, s.ms = s.pageViews+int64(event.Data.pageViews), s.ms+int64(event.Data.ms)
		}
	}, stream.Source[visit]{
		SQL: sql, Filtered: true, Results: results,
		Add: func(into *stream.Timelines[visit]) error {
			events := into.Add(users)
			for i, row := range rows.next() {
				events[i].Time, events[i].Data = 0, visit{row, pageViews[i], durations[i]}
			}
			return checkTally(rows.count())
		},
	})
	if err != nil {
		return nil, err
	}
	totals := grown(&parts[0], rows.count())
	for _, sums := range parts[1:] {
		for row, s := range sums {
			t := totals[row]
			totals[row] = visitSums{t.visitors + s.visitors, t.sessions + s.sessions, t.pageViews + s.pageViews, t.ms + s.ms, t.bounces + s.bounces, 0}
		}
	}
	return totals, nil
}

func visitors(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	sessions, err := q.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	// The range stays whole, since it decides who is new.
	return c.usersOf(ctx, q, sessions.Rows("day, user, page_views"), "page_views > 0 AND "+c.is(q, "period", q.PeriodSQL("day")))
}
