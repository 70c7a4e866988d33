package commerce

import (
	"context"
	"strconv"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// Revenue follows what cohorts of new users spend.
var Revenue = report.Report{
	Name: "revenue", Title: "Revenue per user",
	Summary: "What the users who first came in each period, through each channel, have paid and ordered since.",
	People: finder(cohortPeople).behind(map[string]string{"users": "New users", "buyers": "Buyers",
		"orders": whoOrdered}),
	Params: withRange(report.FilterBy, breakDownBy("channel"), report.IntervalParam(query.Weekly), report.Param{
		Name: "ages", Label: "By age", Kind: report.BooleanParam, Default: "false",
		Help: "Gives each cohort a row for each day of its users' age, with what they had spent by then.",
	}),
	Run: runner(revenue).answer,
}

// cohortParts has, as earned, the orders and payments of the new users since their first day. An account's are credited
// to the earliest visitor who used it, so that none counts twice.
func (q *shopQuery) cohortParts() plan.Parts {
	parts := plan.Parts{"newcomers": q.Plan.Newcomers(query.Events()),
		"orders": q.Plan.Rows(orders), "payments": q.Plan.Rows(payments), "currency": "", "split": "''"}
	parts["ordered"], parts["paid"] = strconv.FormatBool(q.has("order_info.user_id")),
		strconv.FormatBool(q.has("payment_info"))
	parts["priced"] = strconv.FormatBool(q.has("order_info.user_id") && q.has(orderAmount.needs...))
	if q.hasCurrencies() {
		parts["currency"], parts["split"] = ", money", "toString(currency)"
	}
	parts["credited"] = q.Plan.SQL(`
		WITH
			first_visitors AS (
				SELECT xxh3(account) AS buyer, argMax(user, precedence) AS owner FROM events
				WHERE day <= $to AND account != '' AND user != 0 GROUP BY buyer),
			facts AS (
				SELECT day, buyer, user, $split AS money, 1 AS placed, amount AS ordered, toDecimal64(0, 6) AS paid
					FROM $orders
				WHERE $range
				UNION ALL
				SELECT day, buyer, user, $split, 0, toDecimal64(0, 6), amount FROM $payments WHERE $range),
			credited AS (
				SELECT if(f.user != 0, f.user, o.owner) AS user, f.day AS day, money, placed, ordered, paid
				FROM facts AS f LEFT JOIN first_visitors AS o ON o.buyer = f.buyer)`, parts)
	parts["earned"] = q.Plan.SQL("credited AS c JOIN ($newcomers) AS n ON n.user = c.user WHERE c.day >= n.first_day",
		parts)
	return parts
}

// cohortPeople are users in every column, since a cohort's buyers are counted among its members.
func cohortPeople(ctx context.Context, q *shopQuery, c *report.Count) ([]uint64, error) {
	if c.Column == "users" {
		c.Key("currency") // it splits the money, not the cohort
		p := c.Within(q.Plan, "cohort")
		return c.UsersOf(ctx, p, p.Newcomers(query.Events()), "1")
	}
	parts := q.cohortParts()
	parts["row"] = c.InGroup(q.Plan) + " AND " + c.Is(q.Plan, "cohort", "period") + " AND " +
		c.Is(q.Plan, "currency", "money")
	return q.Plan.Keys(ctx, q.Plan.SQL("$credited SELECT DISTINCT n.user FROM $earned AND placed > 0 AND $row", parts))
}

func revenue(ctx context.Context, q *shopQuery) (*report.Table, error) {
	if q.Bool("ages") {
		return revenueByAge(ctx, q)
	}
	after := []report.Column{
		{Name: "users", Label: "New users", Type: report.Integer,
			Help: "Users whose first event ever lies in the period."},
		{Name: "buyers", Label: "Buyers", Type: report.Integer, Help: "Those of them who have ordered since."},
		orderCount.Column, orderAmount.Column, paidAmount.Column,
		{Name: "revenue_per_user", Label: "Paid per user", Type: report.Money,
			Help: "What the cohort has paid up to the end of the range, divided by its users."},
		{Name: "ordered_per_user", Label: "Revenue per user", Type: report.Money,
			Help: "What the cohort has ordered up to the end of the range, divided by its users."},
	}
	parts := q.cohortParts()
	if q.hasCurrencies() {
		after = append([]report.Column{report.KeyOf(currencyField)}, after...)
	}
	return q.SelectPage(ctx, q.Columns([]report.Column{report.CohortColumn}, after...), q.Plan.SQL(`
		$credited,
			sums AS (
				SELECT period $by, money, uniqExactIf(n.user, placed > 0) AS buyers, sum(placed) AS orders,
					sum(ordered) AS amount,
					sum(paid) AS paid_amount
				FROM $earned GROUP BY period $by, money)
		SELECT period $by $currency, size, if($ordered, buyers, NULL), if($ordered, orders, NULL), if($priced, amount,
			NULL),
			if($paid, paid_amount, NULL),
			if($paid, round(paid_amount / size, 2), NULL), if($priced, round(amount / size, 2), NULL)
		FROM (SELECT period $by, count() AS size FROM ($newcomers) GROUP BY period $by) AS sizes
		LEFT JOIN sums USING (period $by)`, parts),
		q.Plan.SQL("period, size DESC $by_order $currency", parts))
}
