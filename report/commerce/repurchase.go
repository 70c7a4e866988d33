package commerce

import (
	"context"
	"fmt"

	"footfall/query/plan"
	"footfall/report"
)

// Repurchase counts repeat buyers.
var Repurchase = report.Report{
	Name: "repurchase", Title: "Repurchase",
	Summary: "How many buyers bought more than once in the range.",
	People:  finder(repurchasers).behind(map[string]string{"buyers": "Buyers", "repeat_buyers": "Repeat buyers"}),
	Params: withRange(report.FilterBy, breakDownBy("brand"), report.Param{
		Name: "count", Label: "Two or more", Kind: report.ChoiceParam, Default: "orders",
		Choices: []string{"orders", "lines", "days"},
		Help:    "What a repeat buyer has two or more of: orders, order lines, or days with an order.",
	}),
	Fields: report.Always(lineFields), Run: runner(repurchase).answer,
}

func repurchase(ctx context.Context, q *shopQuery) (*report.Table, error) {
	parts, needs := plan.Parts{"keys": "", "group": ""}, "order_detail"
	if q.productFieldsInUse() != nil {
		parts["buyers"] = q.buyersOfProducts()
	} else {
		parts["buyers"] = q.eachBuyer()
		if q.Text("count") != "lines" {
			needs = "order_info"
		}
	}
	parts["counts"] = "sum(once) AS total, sum(twice) AS repeated"
	if q.noteMissingNames(); !q.has(needs) || !q.has("order_info.user_id") {
		parts["counts"] = "nullIf(count(), count()) AS total, total AS repeated"
	}
	columns := q.Columns(nil, buyersOf(lines).Column,
		report.Column{Name: "repeat_buyers", Label: "Repeat buyers", Type: report.Integer,
			Help: "Buyers who bought twice or more in the range."},
		report.Column{Name: "rate", Label: "Repurchase rate", Type: report.Rate,
			Help: "Repeat buyers as a share of all buyers."})
	if by := q.Plan.SQL("$by", nil); by != "" {
		parts["keys"], parts["group"] = by[1:]+",", "GROUP BY "+by[1:]
	}
	return q.SelectPage(ctx, columns, q.Plan.SQL("SELECT $keys $counts, repeated / total FROM ($buyers) $group", parts),
		"total DESC $by_order")
}

// eachBuyer is SQL for a row for each buyer and breakdown. Where a product matters, buyersOfProducts counts them
// faster.
func (q *shopQuery) eachBuyer() string {
	parts := plan.Parts{"source": q.Plan.Rows(orders), "repeats": "count() > 1"}
	if q.productFieldsInUse() != nil {
		parts["source"], parts["repeats"] = q.Plan.Rows(lines), "min(order_key) != max(order_key)"
	}
	switch q.Text("count") {
	case "lines":
		parts["source"], parts["repeats"] = q.Plan.Rows(lines), "count() > 1"
	case "days":
		parts["repeats"] = "min(day) != max(day)"
	}
	return q.Plan.SQL("SELECT buyer, 1 AS once, $repeats AS twice $by_values FROM $source WHERE $range AND $filters AND buyer != 0 GROUP BY buyer $by", parts)
}

func repurchasers(ctx context.Context, q *shopQuery, c *report.Count) ([]uint64, error) {
	condition := c.InGroup(q.Plan)
	if c.Buyers = q.shop.BuyerIDs(); c.Column == "repeat_buyers" {
		condition += " AND twice"
	}
	return q.Plan.Keys(ctx, "SELECT buyer FROM ("+q.eachBuyer()+") WHERE "+condition)
}

// buyersOfProducts is SQL for the buyers with a first and with a second purchase, in slices of the buyers.
// Nearly every line has its own pair of buyer and product, so a group for each pair would outgrow the processor's
// caches. Numbering the buyers of one slice at a time does not.
func (q *shopQuery) buyersOfProducts() string {
	parts := plan.Parts{"lines": q.Plan.Rows(lines), "counted": "1", "purchases": "groupArray(buyer)"}
	const onePer = "arrayFilter((b, n) -> n = 1, groupArray(buyer), arrayEnumerateUniq(groupArray(buyer), groupArray(%s)))"
	switch first := q.firstLineSQL(); {
	case q.Text("count") == "days":
		parts["purchases"] = fmt.Sprintf(onePer, "day")
	case q.Text("count") == "orders" && first == "":
		parts["purchases"] = fmt.Sprintf(onePer, "order_key")
	case q.Text("count") == "orders":
		parts["counted"] = first
	}
	return q.Plan.SQL(`
		WITH arrayEnumerateUniq($purchases) AS nth
		SELECT countEqual(nth, 1) AS once, countEqual(nth, 2) AS twice $by_values
		FROM $lines WHERE $range AND $filters AND buyer != 0 AND $counted GROUP BY toUInt8(bitAnd(buyer, 31)) $by`, parts)
}
