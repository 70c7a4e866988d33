package commerce

import (
	"fmt"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// subject is something that the summary has one row for.
type subject struct {
	// keys say which one a row is about. The first must not be empty.
	keys     query.Fields
	measures []measure
	// lead names the measure whose largest values come first.
	lead string
	// key, if set, replaces the first key's SQL on a source's rows.
	key func(*shopQuery, *plan.Source) string
	// names, if set, is SQL for the columns id and name. The name stands in the column called label.
	names func(q *shopQuery, among func(key string) string) string
	label query.Field
	// many says that each is a person. There may be millions, so that a page's rows are picked before they are
	// measured.
	many bool
}

var subjectNames = []string{"user", "visitor", "sku", "coupon", "activity", "area"}

var subjects = map[string]subject{
	"visitor": {
		keys: query.Fields{{Name: "visitor", Label: "Visitor", Type: query.Text, Source: "user"}}, lead: "sessions",
		many: true,
		key:  func(*shopQuery, *plan.Source) string { return "user" },
		measures: []measure{
			sessionCount,
			sum(report.Integer, sessions, "page_views").named("page_views", "Page views",
				"Pages seen in those sessions."),
			sum(report.Seconds, sessions, "duration_ms").
				named("duration_seconds", "Time spent", "The length of those sessions together."),
			distinct(plan.DailyUsers, "day").named("days_active", "Days active", "Days with any event."),
		},
		names: func(q *shopQuery, among func(string) string) string {
			return q.Plan.SQL(`
				SELECT user AS id, any(user_id) AS name FROM events
				WHERE $range AND (day, user) IN (SELECT max(day), user FROM $days WHERE $range AND $among GROUP BY user)
				GROUP BY user`,
				plan.Parts{"among": among("user"), "days": q.Plan.Rows(plan.DailyUsers)})
		},
	},
	"user": {
		keys: query.Fields{{Name: "user", Label: "User", Type: query.Text, Source: "buyer_id"}}, lead: "amount",
		many: true,
		measures: slices.Concat([]measure{
			count(plan.BuyerSessions).named(sessionCount.Name, sessionCount.Label, sessionCount.Help), cartAdds,
			favourites,
			orderCount, orderAmount, orderDiscount, paymentCount, paidAmount, refundCount, refundedAmount,
			claimed.named("coupons_claimed", "Coupons claimed", claimed.Help),
			couponsUsed.named("coupons_used", "Coupons used", couponsUsed.Help),
		}, reviewCounts),
	},
	"sku": {
		keys: query.Fields{skuIDField}, lead: "amount", label: skuField, key: skuSQL,
		names: func(q *shopQuery, _ func(string) string) string { return plan.SKUNames(q.shop) },
		measures: slices.Concat([]measure{
			cartAdds, favourites, lineOrders, lineUnits, lineAmount,
			discountOf(lines, "activity_discount + coupon_discount", "order_detail.split_activity_amount",
				"order_detail.split_coupon_amount"),
			count(paidLines, "payment_info").where(firstOfSKU).opens(whoPaid).
				named("payments", "Payments", "Paid orders with such a line."),
			sum(report.Number, paidLines, "units", "payment_info").named("paid_units", "Units paid",
				"Pieces in paid orders."),
			linePaidAmount, refundCount, refundedAmount,
		}, reviewCounts),
	},
	"coupon":   {keys: query.Fields{couponField, couponIDField}, lead: "claimed", measures: couponMeasures},
	"activity": {keys: query.Fields{activityField, ruleField}, lead: "amount", measures: activityMeasures},
	"area": {
		keys: query.Fields{provinceField}, lead: "amount", key: provinceSQL,
		measures: []measure{
			sessionCount, distinct(sessions, "user").opens("Visitors").
				named("visitors", "Visitors", "Distinct users with a session."),
			orderCount, orderAmount, paymentCount, paidAmount, refundCount, refundedAmount,
		},
	},
}

const firstOfSKU = "bitTest(firsts, 0)"

// skuSQL lets an event's item be a SKU's name as well as its id, where no other SKU has that name or id.
func skuSQL(q *shopQuery, s *plan.Source) string {
	if !s.FromLogs() || q.shop.FromEvents() {
		return q.keyOf(skuIDField, s)
	}
	ids := fmt.Sprintf(`(SELECT mapFromArrays(groupArray(name), groupArray(only)) FROM (
		SELECT name, any(id) AS only FROM (%s) WHERE name NOT IN (SELECT id FROM (%[1]s)) GROUP BY name
			HAVING count() = 1
		ORDER BY name))`, plan.SKUNames(q.shop))
	return fmt.Sprintf("toString(ifNull(nullIf(assumeNotNull(%s)[sku_id], ''), sku_id))", ids)
}

// provinceSQL names the region of a log as the orders do, where base_province knows its code.
func provinceSQL(q *shopQuery, s *plan.Source) string {
	switch {
	case !s.FromLogs():
		return "toString(province)"
	case !q.shop.Has("base_province.area_code"):
		return "toString(region)"
	}
	names := "(SELECT mapFromArrays(groupArray(code), groupArray(province)) FROM (" + plan.ProvinceNames(q.shop) + "))"
	return fmt.Sprintf("toString(ifNull(nullIf(assumeNotNull(%s)[region], ''), region))", names)
}

// keyOn is SQL for the first key on a source's rows.
func (s subject) keyOn(q *shopQuery, rows *plan.Source) string {
	if s.key != nil {
		return s.key(q, rows)
	}
	return q.keyOf(s.keys[0], rows)
}
