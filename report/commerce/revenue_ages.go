package commerce

import (
	"context"
	"time"

	"footfall/calendar"
	"footfall/report"
)

// AgeColumn is the key that revenue has with ages=true.
var AgeColumn = report.Column{
	Name: "age", Label: "Age in days", Type: report.Integer, Key: true, Help: "Days since each user's first day.",
}

// revenueByAge averages each day of age over the users who have reached it, and adds up those averages. So a young
// cohort is never measured against the whole life of an old one.
func revenueByAge(ctx context.Context, q *shopQuery) (*report.Table, error) {
	columns := []report.Column{
		AgeColumn,
		{Name: "old_enough", Label: "Users of this age", Type: report.Integer,
			Help: "New users who had reached this age by the end of the range."},
		{Name: "revenue_per_user", Label: "Paid per user", Type: report.Money,
			Help: "What a user has paid up to this age. Each day is averaged over the users who have reached it."},
		{Name: "ordered_per_user", Label: "Revenue per user", Type: report.Money,
			Help: "What a user has ordered up to this age. Each day is averaged over the users who have reached it."},
	}
	parts := q.cohortParts()
	last := calendar.DayOf(q.Plan.End().Add(-time.Millisecond)) // a comparison's users age no further than its cut-off
	parts["last"], parts["monies"] = min(last, q.Plan.Horizon).SQL(), "['']"
	if q.hasCurrencies() {
		columns = append([]report.Column{report.KeyOf(currencyField)}, columns...)
		parts["monies"] = "assumeNotNull((SELECT groupUniqArray(money) FROM facts))"
	}
	return q.SelectPage(ctx, q.Columns([]report.Column{report.CohortColumn}, columns...), q.Plan.SQL(`
		$credited,
			cohorts AS (
				SELECT period $by, sumMap(map(toInt64($last - first_day), toUInt64(1))) AS ages
				FROM ($newcomers) WHERE first_day <= $last GROUP BY period $by),
			steps AS (
				SELECT period $by, money, age, ages[age] AS ending, toDecimal128(0, 6) AS day_paid,
					toDecimal128(0, 6) AS day_ordered FROM cohorts
				ARRAY JOIN range(arrayMax(mapKeys(ages)) + 1) AS age ARRAY JOIN $monies AS money
				UNION ALL
				SELECT period $by, money, toInt64(c.day - n.first_day) AS age, 0, sum(paid), sum(ordered)
				FROM $earned GROUP BY period $by, money, age),
			days AS (
				SELECT period $by, money, age, sum(day_paid) AS all_paid, sum(day_ordered) AS all_ordered,
					sum(sum(ending)) OVER (PARTITION BY period $by, money ORDER BY age DESC) AS size
				FROM steps GROUP BY period $by, money, age)
		SELECT period $by $currency, age, size,
			if($paid, round(sum(all_paid / greatest(size, 1)) OVER so_far, 2), NULL),
			if($priced, round(sum(all_ordered / greatest(size, 1)) OVER so_far, 2), NULL)
		FROM days WHERE size > 0 WINDOW so_far AS (PARTITION BY period $by, money ORDER BY age)`, parts),
		q.Plan.SQL("period $by_order $currency, age", parts))
}
