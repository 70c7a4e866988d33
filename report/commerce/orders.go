package commerce

import (
	"fmt"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/store"
)

var whole = report.IntervalParam(query.Whole)

// Orders counts orders, payments and refunds.
var Orders = breakdown{"amount", []measure{
	orderCount, buyersOf(orders), orderAmount, orderOriginal, orderDiscount, paymentCount, paidAmount, refundCount,
	refundedAmount,
}, prepareOrders}.declare(report.Report{
	Name: "orders", Title: "Orders", Params: report.Shared(whole),
	Summary: "What was paid, ordered and refunded, and by how many buyers.",
}, orderFields)

// Products adds up the lines of orders.
var Products = breakdown{"amount", []measure{
	lineOrders, lineUnits, lineAmount, linePaidAmount, buyersOf(lines),
}, prepareProducts}.declare(report.Report{
	Name: "products", Title: "Products", Params: withRange(report.FilterBy, breakDownBy("brand"), whole),
	Summary: "What each brand, product or category sold, from the lines of the orders.",
}, lineFields)

// Coupons has a row for each coupon.
var Coupons = breakdown{"claimed", couponMeasures, prepareCoupons}.declare(report.Report{
	Name: "coupons", Title: "Coupons", Params: withRange(report.FilterBy, whole),
	Summary: "How often each coupon was claimed, used and left to expire, and what it cost.",
}, couponFields)

// Activities has a row for each rule of a promotion.
var Activities = breakdown{"amount", activityMeasures, prepareActivities}.declare(report.Report{
	Name: "activities", Title: "Activities", Params: withRange(report.FilterBy, whole),
	Summary: "What each rule of a promotion sold, and what it cost.",
}, lineFields)

func prepareOrders(q *shopQuery) {
	q.splitCurrencies()
	q.orphansOf = []string{"order_info", "payment_info", "refund_payment", "payment events", "refund events"}
}

func prepareProducts(q *shopQuery) {
	q.splitCurrencies()
	q.orphansOf = []string{"order_detail"}
	q.noteMissingNames()
}

func prepareCoupons(q *shopQuery) {
	q.Plan.By, q.orphansOf = query.Fields{couponField, couponIDField}, []string{"order_detail_coupon"}
}

func prepareActivities(q *shopQuery) {
	q.Plan.By, q.orphansOf = query.Fields{activityField, ruleField}, []string{"order_detail_activity"}
}

// countingFirstLines lets the orders of lines be counted by their marked first lines, unless an orphan could lie on
// another day than its siblings.
func (q *shopQuery) countingFirstLines(measures []measure) []measure {
	i := slices.IndexFunc(measures, func(m measure) bool { return m.Name == lineOrders.Name && m.source == lines })
	first := q.firstLineSQL()
	if i < 0 || first == "" || q.shop.Orphans["order_detail"] > 0 {
		return measures
	}
	marked := slices.Clone(measures)
	marked[i] = lineOrders.where(first)
	marked[i].metric.Measure = query.Measure{Aggregate: query.Count}
	return marked
}

// firstLineSQL is a condition that keeps one line of each order in each row of the answer. There is one only
// when a single field tells an order's lines apart, and that field is in the breakdown.
func (q *shopQuery) firstLineSQL() string {
	used := q.productFieldsInUse()
	if len(used) != 1 || !slices.Contains(store.OrderedOnce, used[0]) || !q.Plan.By.Has(used[0]) {
		return ""
	}
	return fmt.Sprintf("bitAnd(firsts, %d) != 0", 1<<slices.Index(store.OrderedOnce, used[0]))
}

var nameTables = map[string][]string{
	"brand": {"sku_info", "base_trademark"}, "spu": {"sku_info", "spu_info"}, "category3": {"sku_info", "base_category3"},
	"category2": {"sku_info", "base_category3", "base_category2"},
	"category1": {"sku_info", "base_category3", "base_category2", "base_category1"},
}

// noteMissingNames explains a breakdown whose values are all empty.
func (q *shopQuery) noteMissingNames() {
	for _, name := range q.productFieldsInUse() {
		for _, table := range nameTables[name] {
			_ = q.shop.FromEvents() || q.has(table)
		}
	}
}
