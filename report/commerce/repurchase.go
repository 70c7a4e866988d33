package commerce

import (
	"context"

	"footfall/report"
)

func init() {
	register(report.Report{
		Name: "repurchase", Title: "Repurchase", Position: 40,
		Summary: "How many buyers bought more than once in the range.",
		Params: withRange(report.FilterBy, breakDownBy("brand"), report.Compare, report.Param{
			Name: "count", Label: "Two or more", Kind: report.ChoiceParam, Default: "orders", Choices: []string{"orders", "lines", "days"},
			Help: "What a repeat buyer has two or more of: orders, order lines, or days with an order.",
		}),
	}, lineFields, repurchase)
}

// Two values differ exactly if the least is not the greatest, which needs no set for each buyer.
var repeats = map[string]string{"orders": "min(order_key) != max(order_key)", "lines": "count() > 1", "days": "min(day) != max(day)"}

func repurchase(ctx context.Context, q *query) (*report.Table, error) {
	parts := report.Parts{"source": "line_facts", "repeats": repeats[q.Text("count")], "counts": "count() AS total, countIf(again) AS repeated"}
	needs := "order_detail"
	if q.productFieldsInUse() == nil && q.Text("count") != "lines" {
		parts["source"], needs = "order_facts", "order_info"
		if q.Text("count") == "orders" {
			parts["repeats"] = "count() > 1"
		}
	}
	if q.noteMissingNames(); !q.has(needs) || !q.has("order_info.user_id") {
		parts["counts"] = "nullIf(count(), count()) AS total, total AS repeated"
	}
	columns := q.Columns(nil, buyersOf(lines).Column,
		report.Column{Name: "repeat_buyers", Label: "Repeat buyers", Type: report.Integer, Help: "Buyers who bought twice or more in the range."},
		report.Column{Name: "rate", Label: "Repurchase rate", Type: report.Rate, Help: "Repeat buyers as a share of all buyers."})
	parts["keys"], parts["group"] = "", ""
	if by := q.SQL("$by", nil); by != "" {
		parts["keys"], parts["group"] = by[1:]+",", "GROUP BY "+by[1:]
	}
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT $keys $counts, repeated / total
		FROM (SELECT $repeats AS again $by_values FROM $source WHERE $range AND $filters AND buyer != 0 GROUP BY buyer $by) $group`, parts),
		q.SQL("total DESC $by", nil))
}
