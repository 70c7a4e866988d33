package report

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

func init() {
	Register(Report{
		Name: "active", Title: "Active and new users", Group: Users, Position: 10,
		Summary: "How many users had any event in each period, and for how many it was the first ever.",
		Params: Shared(IntervalParam(Daily), Param{
			Name: "window", Label: "Rolling window, days", Kind: IntegerParam, Default: "1", Min: 1, Max: 366,
			Help: "Count over this many days ending on each day: 7 for rolling WAU, 30 for MAU.",
		}),
		Run:    active,
		People: People{Counts: map[string]string{"active_users": "Active users", "new_users": "New users"}, Find: activePeople},
	})
}

func active(ctx context.Context, q *Query) (*Table, error) {
	columns := q.Columns([]Column{PeriodColumn},
		Column{Name: "active_users", Label: "Active users", Type: Integer, Help: "Users with any event in the period."},
		Column{Name: "new_users", Label: "New users", Type: Integer, Help: "Users whose first event ever lies in the period."},
		CompleteColumn)
	var (
		rows   *periodRows
		counts []activeCounts
		err    error
	)
	switch window := q.Int("window"); {
	case window > 1 && q.Interval != Daily:
		return nil, Invalid("window", "needs interval=day")
	case window > 1 || q.spansDays():
		rows, counts, err = countWindows(ctx, q, window, true)
	case len(q.By) == 0:
		rows, counts, err = countDays(ctx, q)
	default:
		return q.SelectPage(ctx, columns, q.SQL(`
			SELECT period $by, sum(active) AS active_users, sum(new) AS new_users, $complete FROM (
				SELECT period $by, count() AS active, 0 AS new FROM ($earliest) GROUP BY period $by
				UNION ALL
				SELECT period $by, 0, count() FROM ($newcomers) GROUP BY period $by
			) GROUP BY period $by`,
			Parts{"earliest": q.Earliest(""), "newcomers": q.Newcomers("")}), q.SQL("period, active_users DESC $by", nil))
	}
	if err != nil {
		return nil, err
	}
	return q.pageOf(columns, rows.sorted(func(row uint32) int64 { return counts[row].active }), func(row uint32) []any {
		return append(rows.key(row), counts[row].active, counts[row].newcomers, rows.complete(row))
	})
}

type activeCounts struct{ active, newcomers int64 }

// countDays asks for both counts at once, since planning a query takes the engine as long as answering one of these.
func countDays(ctx context.Context, q *Query) (*periodRows, []activeCounts, error) {
	rows := newPeriodRows(q)
	rows.addEmpty()
	counts := make([]activeCounts, rows.count())
	if len(q.Filters) == 0 { // more threads would only wait for each other
		ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_threads": 1})
	}
	counting, ctx := errgroup.WithContext(ctx)
	count := func(users string, target func(*activeCounts) *int64) {
		counting.Go(func() error {
			return q.Project.DB.Each(ctx, "SELECT period, toInt64(count()) FROM ("+users+") GROUP BY period", q.Args(), func(row clickhouse.Row) error {
				var day time.Time
				var users int64
				err := row.Scan(&day, &users)
				if err == nil {
					*target(&counts[calendar.DayOf(day)-q.From]) = users
				}
				return err
			})
		})
	}
	earliest, newcomers := q.Earliest(""), q.Newcomers("")
	count(earliest, func(c *activeCounts) *int64 { return &c.active })
	count(newcomers, func(c *activeCounts) *int64 { return &c.newcomers })
	return rows, counts, counting.Wait()
}

func activePeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	q = c.within(q, "period")
	if window := q.Int("window"); window > 1 {
		q = q.With(func(rolling *Query) { rolling.From, rolling.Interval = q.To-calendar.Day(window-1), Whole })
	}
	if c.Column == "new_users" {
		return c.usersOf(ctx, q, q.Newcomers(""), "1")
	}
	return c.usersOf(ctx, q, q.Earliest(""), "1")
}

// CohortPeople finds the new users of a report whose rows have the key cohort.
func CohortPeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	c.key("currency") // it splits the money, not the cohort
	q = c.within(q, "cohort")
	return c.usersOf(ctx, q, q.Newcomers(""), "1")
}
