// Package users holds the reports that count and list users: active, new, retained, and by their habits.
package users

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/clickhouse"
)

// Active counts active and new users.
var Active = report.Report{
	Name: "active", Title: "Active and new users",
	Summary: "How many users had any event in each period, and for how many it was the first ever.",
	Params: report.Shared(report.IntervalParam(query.Daily), report.Param{
		Name: "window", Label: "Rolling window, days", Kind: report.IntegerParam, Default: "1", Min: 1, Max: 366,
		Help: "Count over this many days ending on each day: 7 for rolling WAU, 30 for MAU.",
	}),
	Run: active,
	People: report.People{
		Counts: map[string]string{"active_users": "Active users", "new_users": "New users"}, Find: activePeople,
	},
}

var activeColumns = []report.Column{
	{Name: "active_users", Label: "Active users", Type: report.Integer, Help: "Users with any event in the period."},
	{Name: "new_users", Label: "New users", Type: report.Integer,
		Help: "Users whose first event ever lies in the period."},
	report.CompleteColumn,
}

var anyEvent = query.Events()

func active(ctx context.Context, q *report.Query) (*report.Table, error) {
	p, columns := q.Plan, q.Columns([]report.Column{report.PeriodColumn}, activeColumns...)
	var (
		rows   *plan.PeriodRows
		counts []activeCounts
		err    error
	)
	switch window := q.Int("window"); {
	case window > 1 && p.Interval != query.Daily:
		return nil, query.Invalid("window", "needs interval=day")
	case window > 1 || p.Interval != query.Daily && p.From < p.To || len(p.By.Keep(isCostly)) > 0 ||
		len(p.Filters.OnEvents()) > 0:
		rows, counts, err = countWindows(ctx, p, window)
	case len(p.By) == 0:
		rows, counts, err = countDays(ctx, p)
	default:
		return q.SelectPage(ctx, columns, activeSQL(p), "period, active_users DESC $by_order")
	}
	if err != nil {
		return nil, err
	}
	return q.PageOf(columns, rows.Sorted(func(row uint32) int64 { return counts[row].active }), func(row uint32) []any {
		return append(rows.Key(row), counts[row].active, counts[row].newcomers, rows.Complete(row))
	})
}

// isCostly is true for the fields that take the engine long to group users by.
func isCostly(f query.Field) bool { return !f.Dimension || f.IsProperty() }

// activeSQL is for a breakdown by dimensions, which the views answer.
func activeSQL(p *plan.Plan) string {
	return p.SQL(`
		SELECT period $by, sum(active) AS active_users, sum(new) AS new_users, $complete FROM (
			SELECT period $by, count() AS active, 0 AS new FROM ($earliest) GROUP BY period $by
			UNION ALL SELECT period $by, 0, count() FROM ($newcomers) GROUP BY period $by
		) GROUP BY period $by`, plan.Parts{"earliest": p.Earliest(anyEvent), "newcomers": p.Newcomers(anyEvent)})
}

type activeCounts struct{ active, newcomers int64 }

// countDays asks for both counts at once, since planning a query takes the engine as long as answering one of these.
func countDays(ctx context.Context, p *plan.Plan) (*plan.PeriodRows, []activeCounts, error) {
	rows := p.NewPeriodRows()
	rows.AddEmpty()
	counts := make([]activeCounts, rows.Count())
	if sql := p.UnitsByDay(); sql != "" {
		return rows, counts, p.Each(ctx, sql, func(row clickhouse.Row) error {
			var day time.Time
			var units activeCounts
			err := row.Scan(&day, &units.active, &units.newcomers)
			if err == nil {
				counts[calendar.DayOf(day)-p.From] = units
			}
			return err
		})
	}
	if len(p.Filters) == 0 && p.CountsUsers() { // more threads would only wait for each other
		ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_threads": 1})
	}
	counting, ctx := errgroup.WithContext(ctx)
	count := func(users string, target func(*activeCounts) *int64) {
		counting.Go(func() error {
			return p.Each(ctx, "SELECT period, toInt64(count()) FROM ("+users+") GROUP BY period",
				func(row clickhouse.Row) error {
					var day time.Time
					var users int64
					err := row.Scan(&day, &users)
					if err == nil {
						*target(&counts[calendar.DayOf(day)-p.From]) = users
					}
					return err
				})
		})
	}
	earliest, newcomers := p.Earliest(anyEvent), p.Newcomers(anyEvent)
	count(earliest, func(c *activeCounts) *int64 { return &c.active })
	count(newcomers, func(c *activeCounts) *int64 { return &c.newcomers })
	return rows, counts, counting.Wait()
}

func activePeople(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	p := c.Within(q.Plan, "period")
	if window := q.Int("window"); window > 1 {
		p = p.Days(p.To-calendar.Day(window-1), p.To).Per(query.Whole)
	}
	if c.Column == "new_users" {
		return c.UsersOf(ctx, p, p.Newcomers(anyEvent), "1")
	}
	return c.UsersOf(ctx, p, p.Earliest(anyEvent), "1")
}
