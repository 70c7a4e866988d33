package users

import (
	"context"
	"strconv"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/clickhouse"
)

// Lifecycle tells new, returning, resurrected and dormant users apart.
var Lifecycle = report.Report{
	Name: "lifecycle", Title: "Lifecycle",
	Summary: "In each period, who is new, who stayed, who came back and who fell silent.",
	Params:  report.Shared(report.IntervalParam(query.Daily)),
	Run:     lifecycle,
	People: report.People{
		Counts: map[string]string{"new": "New", "returning": "Returning", "resurrected": "Resurrected", "dormant": "Dormant"},
		Find:   lifecyclePeople,
	},
}

var lifecycleColumns = []report.Column{
	{Name: "new", Label: "New", Type: report.Integer, Help: "Users whose first event ever lies in the period."},
	{Name: "returning", Label: "Returning", Type: report.Integer, Help: "Active in this period and in the one before."},
	{Name: "resurrected", Label: "Resurrected", Type: report.Integer,
		Help: "Active in this period, and neither new nor returning."},
	{Name: "dormant", Label: "Dormant", Type: report.Integer, Help: "Active in the period before, but not in this one."},
	report.CompleteColumn,
}

// lifecycleUsers is a FROM clause for each user, with the numbers of the periods in which they were active and born.
func lifecycleUsers(p *plan.Plan) string {
	return p.SQL(`(SELECT user, arraySort(groupUniqArray($number)) AS numbers FROM ($days) GROUP BY user) AS activity
		JOIN (SELECT user, if(new_on IS NULL, -1, $born) AS born $by FROM ($users)) AS users USING user`, plan.Parts{
		"days": p.Days(p.Shift(p.From, -1), p.To).DaysWithEvent(), "number": p.NumberSQL("day"),
		"users": p.ByFirstEvent(), "born": p.NumberSQL("assumeNotNull(new_on)"),
	})
}

func lifecyclePeople(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	p := c.Within(q.Plan, "period")
	if len(p.Periods()) > 1 {
		return nil, query.Invalid("at", "needs period")
	}
	state := map[string]string{
		"new": "has(numbers, $n) AND born = $n", "resurrected": "numbers = [$n] AND born != $n",
		"returning": "numbers = [$n - 1, $n]", "dormant": "numbers = [$n - 1]",
	}[c.Column]
	return c.UsersOf(ctx, p, p.SQL("SELECT user, numbers, born $by FROM $users", plan.Parts{"users": lifecycleUsers(p)}),
		p.SQL(state, plan.Parts{"n": strconv.Itoa(p.Number(p.From))}))
}

// lifecycle takes whoever is active in a period for dormant in the next, unless they return in it.
func lifecycle(ctx context.Context, q *report.Query) (*report.Table, error) {
	p := q.Plan
	return q.SelectPage(ctx, q.Columns([]report.Column{report.PeriodColumn}, lifecycleColumns...), p.SQL(`
		SELECT period $by, sum(news) AS new_users, sum(stays) AS stayers, sum(backs) AS back, sum(leaves) AS gone, $complete
		FROM (
			SELECT toDate($all[number + later - $first + 1]) AS period $by,
				if(later, 0, is_new) AS news, if(later, 0, stayed) AS stays, if(later, 0, active - is_new - stayed) AS backs,
				if(later, toInt64(active), -stayed) AS leaves
			FROM (
				SELECT number $by, toInt64(count()) AS active, toInt64(countIf(number = born)) AS is_new,
					toInt64(countIf(gap = 1)) AS stayed
				FROM $users
				ARRAY JOIN numbers AS number, arrayDifference(numbers) AS gap
				GROUP BY number $by
			) ARRAY JOIN [0, 1] AS later
			WHERE number + later - $first BETWEEN 0 AND length($all) - 1
			$empty
		) GROUP BY period $by`, plan.Parts{
		"users": lifecycleUsers(p), "first": p.NumberSQL(p.From.SQL()),
		"all": clickhouse.NumberList(p.Periods()), "empty": p.EmptyPeriods("0, 0, 0, 0"),
	}), "period, new_users + stayers + back DESC $by_order")
}
