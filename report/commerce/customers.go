package commerce

import (
	"context"
	"fmt"

	"footfall/query/plan"
	"footfall/report"
)

// Customers scores each buyer.
var Customers = report.Report{
	Name: "customers", Title: "Customers", Params: withRange(report.FilterBy),
	Summary: "Each buyer's orders in the range, and the fifth of all buyers they fall in by recency, frequency and value.",
	Fields:  report.Always(orderFields), Run: runner(customers).answer,
}

// fifthsSQL gives the greatest value of each of the four lower fifths. Each level lies a hair below its
// fifth, so that of 10 buyers the second is picked and not the third.
func fifthsSQL(column string) string {
	return "quantilesExact(0.1999999999, 0.3999999999, 0.5999999999, 0.7999999999)(" + column + ") AS " + column +
		"_fifths"
}

// scoreSQL is from 1 to 5, and the same for equal values.
func scoreSQL(column string) string {
	return fmt.Sprintf("1 + (%s > %[1]s_fifths[1]) + (%[1]s > %[1]s_fifths[2]) + (%[1]s > %[1]s_fifths[3]) + (%[1]s > %[1]s_fifths[4])", column)
}

func customers(ctx context.Context, q *shopQuery) (*report.Table, error) {
	q.has("order_info.user_id")
	q.splitCurrencies()
	score := func(name, label, help string) report.Column {
		return report.Column{Name: name, Label: label, Type: report.Integer, Help: help}
	}
	columns := q.Columns([]report.Column{report.KeyOf(buyerField)},
		report.Column{Name: "first_order", Label: "First order", Type: report.Date,
			Help: "The day of the first order in the range."},
		report.Column{Name: "last_order", Label: "Last order", Type: report.Date,
			Help: "The day of the last order in the range."},
		orderCount.Column, orderAmount.Column,
		score("recency", "Recency", "5 for the fifth of buyers who ordered most recently, down to 1."),
		score("frequency", "Frequency", "5 for the fifth of buyers with the most orders, down to 1."),
		score("value", "Monetary value", "5 for the fifth of buyers who ordered the most in value, down to 1."))
	parts := plan.Parts{
		"fifths": fifthsSQL("latest") + ", " + fifthsSQL("placed") + ", " + fifthsSQL("spent"),
		"scores": scoreSQL("latest") + ", " + scoreSQL("placed") + ", " + scoreSQL("spent"),
		"join":   "CROSS JOIN", "on": "", "page": "",
	}
	if len(q.Plan.By) > 0 {
		parts["join"], parts["on"] = "JOIN", "USING (by0)"
	}
	if !q.Given("sort") {
		parts["page"] = q.Plan.SQL(fmt.Sprintf("ORDER BY spent DESC, buyer $by LIMIT %d", q.PageEnd()), nil)
	}
	parts["buyers"] = q.Plan.SQL(`
		buyer, min(day) AS earliest, max(day) AS latest, count() AS placed, sum($amount) AS spent $by_values
		FROM $orders WHERE $range AND $filters AND buyer != 0
		GROUP BY buyer $by`, plan.Parts{"amount": q.amountSQL(), "orders": q.Plan.Rows(orders)})
	return q.SelectPage(ctx, columns, q.Plan.SQL(`
		SELECT name $by, earliest, latest, placed, spent, $scores, buyer
		FROM (SELECT any(buyer_id) AS name, $buyers $page) AS each
		$join (SELECT $fifths $by FROM (SELECT $buyers) GROUP BY tuple() $by) AS bounds $on`, parts), "spent DESC, buyer $by")
}
