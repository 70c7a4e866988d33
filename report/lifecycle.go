package report

import (
	"context"
	"strconv"

	"footfall/store/clickhouse"
)

func init() {
	Register(Report{
		Name: "lifecycle", Title: "Lifecycle", Group: Users, Position: 30,
		Summary: "In each period, who is new, who stayed, who came back and who fell silent.",
		Params:  Shared(IntervalParam(Daily)),
		Run:     lifecycle,
		People: People{
			Counts: map[string]string{"new": "New", "returning": "Returning", "resurrected": "Resurrected", "dormant": "Dormant"},
			Find:   lifecyclePeople,
		},
	})
}

// firstEvents is a FROM clause with its WHERE, for each user's first event ever where that meets a
// condition on its day. The view will do if only dimensions are needed.
func (q *Query) firstEvents(days string, onlyDimensions bool) string {
	firsts := "first_events FINAL WHERE " + days
	if onlyDimensions {
		return firsts
	}
	return "events WHERE " + days + " AND (user, precedence) IN (SELECT user, precedence FROM " + firsts + ")"
}

// byFirstEvent is SQL for the users whose first event ever passes the filters on dimensions: user,
// the breakdown and the given columns.
func (q *Query) byFirstEvent(columns string) string {
	onDimensions, _ := SplitFilters(q.Filters)
	return q.SQL("SELECT user $columns $by_values FROM $firsts AND $matches",
		Parts{"columns": columns, "firsts": q.firstEvents("day <= "+q.To.SQL(), AllDimensions(q.By)), "matches": AllOf(onDimensions)})
}

// lifecycleUsers is a FROM clause for each user, with the numbers of the periods in which they were active and born.
func lifecycleUsers(q *Query) string {
	_, onEvents := SplitFilters(q.Filters)
	wider := q.With(func(wider *Query) { wider.From = q.Shift(q.From, -1) })
	parts := Parts{
		"source": "user_days", "range": wider.SQL("$range", nil), "matches": AllOf(onEvents), "number": q.NumberSQL("day"),
		"users": q.byFirstEvent(", if(" + q.canBeNew() + ", " + q.NumberSQL("day") + ", -1) AS born"),
	}
	if len(onEvents) > 0 {
		parts["source"] = "events"
	}
	return q.SQL(`(
		SELECT user, arraySort(groupUniqArray($number)) AS numbers FROM $source WHERE $range AND $matches GROUP BY user
	) AS activity JOIN ($users) AS users USING user`, parts)
}

func lifecyclePeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	if q = c.within(q, "period"); len(q.Periods()) > 1 {
		return nil, Invalid("at", "needs period")
	}
	state := map[string]string{
		"new": "has(numbers, $n) AND born = $n", "resurrected": "numbers = [$n] AND born != $n",
		"returning": "numbers = [$n - 1, $n]", "dormant": "numbers = [$n - 1]",
	}[c.Column]
	return c.usersOf(ctx, q, q.SQL("SELECT user, numbers, born $by FROM $users", Parts{"users": lifecycleUsers(q)}),
		q.SQL(state, Parts{"n": strconv.Itoa(q.Number(q.From))}))
}

func lifecycle(ctx context.Context, q *Query) (*Table, error) {
	parts := Parts{"users": lifecycleUsers(q), "first": q.NumberSQL(q.From.SQL()), "all": clickhouse.NumberList(q.Periods()), "empty": q.EmptyPeriods("0, 0, 0, 0")}
	columns := q.Columns([]Column{PeriodColumn},
		Column{Name: "new", Label: "New", Type: Integer, Help: "Users whose first event ever lies in the period."},
		Column{Name: "returning", Label: "Returning", Type: Integer, Help: "Active in this period and in the one before."},
		Column{Name: "resurrected", Label: "Resurrected", Type: Integer, Help: "Active in this period, and neither new nor returning."},
		Column{Name: "dormant", Label: "Dormant", Type: Integer, Help: "Active in the period before, but not in this one."},
		CompleteColumn)
	// Whoever is active in a period is taken for dormant in the next, unless they return in it.
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT period $by, sum(news) AS new_users, sum(stays) AS stayers, sum(backs) AS back, sum(leaves) AS gone, $complete
		FROM (
			SELECT toDate($all[number + later - $first + 1]) AS period $by,
				if(later, 0, is_new) AS news, if(later, 0, stayed) AS stays, if(later, 0, active - is_new - stayed) AS backs,
				if(later, toInt64(active), -stayed) AS leaves
			FROM (
				SELECT number $by, toInt64(count()) AS active, toInt64(countIf(number = born)) AS is_new, toInt64(countIf(gap = 1)) AS stayed
				FROM $users
				ARRAY JOIN numbers AS number, arrayDifference(numbers) AS gap
				GROUP BY number $by
			) ARRAY JOIN [0, 1] AS later
			WHERE number + later - $first BETWEEN 0 AND length($all) - 1
			$empty
		) GROUP BY period $by`, parts), q.SQL("period, new_users + stayers + back DESC $by", nil))
}
