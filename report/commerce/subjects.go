package commerce

import (
	"fmt"
	"slices"

	"footfall/report"
)

// subject is something that the summary has one row for.
type subject struct {
	// keys say which one a row is about. The first must not be empty.
	keys     []report.Field
	measures []measure
	// lead names the measure whose largest values come first.
	lead string
	// key, if set, replaces the first key's SQL on a source's rows.
	key func(*query, *source) string
	// names, if set, is SQL for the columns id and name. The name stands in the column called label.
	names func(q *query, among func(key string) string) string
	label report.Field
	// many says that each is a person. There may be millions, so that a page's rows are picked before they are measured.
	many bool
}

var subjectNames = []string{"user", "visitor", "sku", "coupon", "activity", "area"}

var subjects = map[string]subject{
	"visitor": {
		keys: []report.Field{{Name: "visitor", Label: "Visitor", Type: report.Text, SQL: "user"}}, lead: "sessions", many: true,
		key: func(*query, *source) string { return "user" },
		measures: []measure{
			sessionCount,
			sum(report.Integer, sessions, "page_views").named("page_views", "Page views", "Pages seen in those sessions."),
			sum(report.Seconds, sessions, "duration_ms").named("duration_seconds", "Time spent", "The length of those sessions together."),
			distinct(activeDays, "day").named("days_active", "Days active", "Days with any event."),
		},
		names: func(q *query, among func(string) string) string {
			return q.SQL(`
				SELECT user AS id, any(user_id) AS name FROM events
				WHERE $range AND (day, user) IN (SELECT max(day), user FROM user_days WHERE $range AND $among GROUP BY user) GROUP BY user`,
				report.Parts{"among": among("user")})
		},
	},
	"user": {
		keys: []report.Field{{Name: "user", Label: "User", Type: report.Text, SQL: "buyer_id"}}, lead: "amount", many: true,
		measures: slices.Concat([]measure{
			count(accountSessions).named(sessionCount.Name, sessionCount.Label, sessionCount.Help), cartAdds, favourites,
			orderCount, orderAmount, orderDiscount, paymentCount, paidAmount, refundCount, refundedAmount,
			claimed.named("coupons_claimed", "Coupons claimed", claimed.Help), couponsUsed.named("coupons_used", "Coupons used", couponsUsed.Help),
		}, reviewCounts),
	},
	"sku": {
		keys: []report.Field{skuIDField}, lead: "amount", label: skuField, names: skuNames, key: skuSQL,
		measures: slices.Concat([]measure{
			cartAdds, favourites, lineOrders, lineUnits, lineAmount,
			discountOf(lines, "activity_discount + coupon_discount", "order_detail.split_activity_amount", "order_detail.split_coupon_amount"),
			count(paidLines, "payment_info").where(firstOfSKU).opens(whoPaid).named("payments", "Payments", "Paid orders with such a line."),
			sum(report.Number, paidLines, "units", "payment_info").named("paid_units", "Units paid", "Pieces in paid orders."),
			linePaidAmount, refundCount, refundedAmount,
		}, reviewCounts),
	},
	"coupon":   {keys: []report.Field{couponField, couponIDField}, lead: "claimed", measures: couponMeasures},
	"activity": {keys: []report.Field{activityField, ruleField}, lead: "amount", measures: activityMeasures},
	"area": {
		keys: []report.Field{provinceField}, lead: "amount", key: provinceSQL,
		measures: []measure{
			sessionCount, distinct(sessions, "user").opens("Visitors").named("visitors", "Visitors", "Distinct users with a session."),
			orderCount, orderAmount, paymentCount, paidAmount, refundCount, refundedAmount,
		},
	},
}

const firstOfSKU = "bitTest(firsts, 0)"

func skuNames(q *query, _ func(string) string) string {
	sold := "SELECT toString(sku_id) AS id, toString(sku) AS text, toUInt128(0) AS version FROM line_facts GROUP BY sku_id, sku"
	if q.shop.Has("sku_info.sku_name") {
		sold += " UNION ALL SELECT id, sku_name, version + 1 FROM shop_sku_info WHERE sku_name != ''"
	}
	return "SELECT id, argMax(text, (version, text)) AS name FROM (" + sold + ") GROUP BY id"
}

// skuSQL lets an event's item be a SKU's name as well as its id, where no other SKU has that name or id.
func skuSQL(q *query, s *source) string {
	if !s.behaviour || q.shop.FromEvents() {
		return keyOf(skuIDField, s)
	}
	ids := fmt.Sprintf(`(SELECT mapFromArrays(groupArray(name), groupArray(only)) FROM (
		SELECT name, any(id) AS only FROM (%s) WHERE name NOT IN (SELECT id FROM (%[1]s)) GROUP BY name HAVING count() = 1 ORDER BY name))`, skuNames(q, nil))
	return fmt.Sprintf("toString(ifNull(nullIf(assumeNotNull(%s)[sku_id], ''), sku_id))", ids)
}

// provinceSQL names the region of a log as the orders do, where base_province knows its code.
func provinceSQL(q *query, s *source) string {
	switch {
	case !s.behaviour:
		return "toString(province)"
	case !q.shop.Has("base_province.area_code"):
		return "toString(region)"
	}
	names := `(SELECT mapFromArrays(groupArray(code), groupArray(province)) FROM (
		SELECT argMaxIf(area_code, version, area_code != '') AS code, argMaxIf(name, version, name != '') AS province
		FROM shop_base_province GROUP BY id HAVING code != '' ORDER BY id))`
	return fmt.Sprintf("toString(ifNull(nullIf(assumeNotNull(%s)[region], ''), region))", names)
}

// keyOn is SQL for the first key on a source's rows.
func (s subject) keyOn(q *query, rows *source) string {
	if s.key != nil {
		return s.key(q, rows)
	}
	return keyOf(s.keys[0], rows)
}
