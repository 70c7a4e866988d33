package report

import (
	"context"
	"strconv"

	"footfall/store"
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
	counts := q.SQL(`
		SELECT period $by, count() AS active, 0 AS new FROM ($earliest) GROUP BY period $by
		UNION ALL
		SELECT period $by, 0, count() FROM ($newcomers) GROUP BY period $by`,
		Parts{"earliest": q.Earliest(""), "newcomers": q.Newcomers("")})
	if window := q.Int("window"); window > 1 {
		if q.Interval != Daily {
			return nil, Invalid("window", "needs interval=day")
		}
		counts = rollingCounts(q, window)
	}
	columns := q.Columns([]Column{PeriodColumn},
		Column{Name: "active_users", Label: "Active users", Type: Integer, Help: "Users with any event in the period."},
		Column{Name: "new_users", Label: "New users", Type: Integer, Help: "Users whose first event ever lies in the period."},
		CompleteColumn)
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT period $by, sum(active) AS active_users, sum(new) AS new_users, $complete
		FROM ($counts $empty) GROUP BY period $by`,
		Parts{"counts": counts, "empty": q.EmptyPeriods("0, 0")}), q.SQL("period, active_users DESC $by", nil))
}

// rollingCounts avoids counting each window by itself. A user's active day is their earliest in every
// window from the one that has lost their previous active day to the last that still holds this one,
// so it is counted once for that whole run of windows.
func rollingCounts(q *Query, window int) string {
	onDimensions, onEvents := SplitFilters(q.Filters)
	days := q.With(func(days *Query) {
		days.From -= store.Day(window - 1)
		days.Filters = nil
		days.By = append([]Field{}, q.By...)
		days.By = append(days.By, Field{SQL: AllOf(onDimensions), Dimension: true})
	})
	parts := Parts{
		"window": strconv.Itoa(window), "days": days.Earliest(""), "first_days": days.FirstDays(),
		"matches": "by" + strconv.Itoa(len(q.By)), "by_arrays": q.EachBy("groupArray(tuple(%[2]s)) AS %[2]s_list"),
		"by_joined": q.EachBy("%[2]s_list AS %[2]s_cell"), "by_cells": q.EachBy("%[2]s_cell.1 AS %[2]s"),
		"user": "", "has_event": "1",
	}
	if len(onEvents) > 0 {
		parts["user"] = ", user"
		parts["has_event"] = days.SQL(`(period, user) IN (
			SELECT day + arrayJoin(range($window)), user FROM (SELECT DISTINCT day, user FROM events WHERE $range AND $matches))`,
			Parts{"window": parts["window"], "matches": AllOf(onEvents)})
	}
	return q.SQL(`
		SELECT toDate(arrayJoin(range(opens, closes))) AS period $by, users AS active, newcomers AS new
		FROM (
			SELECT greatest(active_day, previous_day + $window, toInt32($from)) AS opens,
				least(active_day + $window, toInt32($to) + 1) AS closes
				$by_cells $user, count() AS users, countIf(active_day = new_on) AS newcomers
			FROM (
				SELECT user, groupArray(toInt32(period)) AS active_days, groupArray($matches) AS matching,
					maxIf(toInt32(period), (period, user) IN ($first_days)) AS new_on $by_arrays
				FROM ($days) GROUP BY user
			)
			ARRAY JOIN active_days AS active_day, matching AS matches $by_joined,
				arraySort((before, rank) -> rank, arrayShiftRight(arraySort(active_days), 1),
					arraySort((rank, d) -> d, arrayEnumerate(active_days), active_days)) AS previous_day
			WHERE matches
			GROUP BY opens, closes $by $user
		) WHERE $has_event`, parts)
}

func activePeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	q = c.within(q, "period")
	if window := q.Int("window"); window > 1 {
		q = q.With(func(rolling *Query) { rolling.From, rolling.Interval = q.To-store.Day(window-1), Whole })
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
