package commerce

import (
	"fmt"
	"slices"

	"footfall/report"
	"footfall/store"
)

func init() {
	whole := report.IntervalParam(report.Whole)
	breakdown{"amount", []measure{
		orderCount, buyersOf(orders), orderAmount, orderOriginal, orderDiscount, paymentCount, paidAmount, refundCount, refundedAmount,
	}, prepareOrders}.register(report.Report{
		Name: "orders", Title: "Orders", Position: 10, Params: report.Shared(whole),
		Summary: "What was paid, ordered and refunded, and by how many buyers.",
	}, orderFields)
	breakdown{"amount", []measure{lineOrders, lineUnits, lineAmount, linePaidAmount, buyersOf(lines)}, prepareProducts}.register(report.Report{
		Name: "products", Title: "Products", Position: 30, Params: withRange(report.FilterBy, breakDownBy("brand"), whole),
		Summary: "What each brand, product or category sold, from the lines of the orders.",
	}, lineFields)
	breakdown{"claimed", couponMeasures, prepareCoupons}.register(report.Report{
		Name: "coupons", Title: "Coupons", Position: 80, Params: withRange(report.FilterBy, whole),
		Summary: "How often each coupon was claimed, used and left to expire, and what it cost.",
	}, couponFields)
	breakdown{"amount", activityMeasures, prepareActivities}.register(report.Report{
		Name: "activities", Title: "Activities", Position: 90, Params: withRange(report.FilterBy, whole),
		Summary: "What each rule of a promotion sold, and what it cost.",
	}, lineFields)
}

func prepareOrders(q *query) {
	q.splitCurrencies()
	q.orphansOf = []string{"order_info", "payment_info", "refund_payment", "payment events", "refund events"}
}

func prepareProducts(q *query) {
	q.splitCurrencies()
	q.orphansOf = []string{"order_detail"}
	q.noteMissingNames()
}

func prepareCoupons(q *query) {
	q.By, q.orphansOf = []report.Field{couponField, couponIDField}, []string{"order_detail_coupon"}
}

func prepareActivities(q *query) {
	q.By, q.orphansOf = []report.Field{activityField, ruleField}, []string{"order_detail_activity"}
}

// countingFirstLines lets the orders of lines be counted by their marked first lines, unless an orphan could lie on
// another day than its siblings.
func (q *query) countingFirstLines(measures []measure) []measure {
	i := slices.IndexFunc(measures, func(m measure) bool { return m.Name == lineOrders.Name && m.source == lines })
	first := q.firstLineSQL()
	if i < 0 || first == "" || q.shop.Orphans["order_detail"] > 0 {
		return measures
	}
	marked := slices.Clone(measures)
	marked[i] = lineOrders.where(first)
	marked[i].function, marked[i].argument = "count", ""
	return marked
}

// firstLineSQL is a condition that keeps one line of each order in each row of the answer. There is one only
// when a single field tells an order's lines apart, and that field is in the breakdown.
func (q *query) firstLineSQL() string {
	used := q.productFieldsInUse()
	if len(used) != 1 || !slices.Contains(store.OrderedOnce, used[0]) || !slices.ContainsFunc(q.By, func(f report.Field) bool { return f.Name == used[0] }) {
		return ""
	}
	return fmt.Sprintf("bitAnd(firsts, %d) != 0", 1<<slices.Index(store.OrderedOnce, used[0]))
}

var nameTables = map[string][]string{
	"brand": {"sku_info", "base_trademark"}, "spu": {"sku_info", "spu_info"}, "category3": {"sku_info", "base_category3"},
	"category2": {"sku_info", "base_category3", "base_category2"}, "category1": {"sku_info", "base_category3", "base_category2", "base_category1"},
}

// noteMissingNames explains a breakdown whose values are all empty.
func (q *query) noteMissingNames() {
	for _, name := range q.productFieldsInUse() {
		for _, table := range nameTables[name] {
			_ = q.shop.FromEvents() || q.has(table)
		}
	}
}
