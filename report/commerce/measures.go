package commerce

import "footfall/report"

// placeSQL orders events, and the sessions that begin with them.
const placeSQL = "bitShiftLeft(toUInt128(toUnixTimestamp64Milli(time)), 64) + seq"

var (
	orders        = &source{sql: "order_facts", priced: true}
	payments      = &source{sql: "(SELECT * FROM payment_facts WHERE kind = 'payment' AND closed)", priced: true}
	refunds       = &source{sql: "(SELECT * FROM payment_facts WHERE kind = 'refund' AND closed)", priced: true}
	lines         = &source{sql: "line_facts", priced: true}
	paidLines     = &source{sql: "(SELECT * REPLACE (paid_day AS day, paid_time AS time) FROM line_facts WHERE paid_day > toDate(0))", priced: true}
	couponLines   = &source{sql: "(SELECT * FROM line_facts WHERE coupon_id != '')", priced: true}
	activityLines = &source{sql: "(SELECT * FROM line_facts WHERE activity != '')", priced: true}
	claims        = &source{sql: "coupon_facts", moment: "claimed_at"}
	couponOrders  = &source{sql: "coupon_facts", moment: "ordered_at"}
	couponUses    = &source{sql: "coupon_facts", moment: "used_at"}
	expiries      = &source{sql: "(SELECT * FROM coupon_facts WHERE used_at IS NULL AND status != '1403' AND expires_at <= now())", moment: "expires_at"}
	reviews       = &source{sql: "(SELECT * FROM action_facts WHERE kind = 'review')"}
	sessions      = &source{sql: "sessions", behaviour: true, anonymous: true}
	activeDays    = &source{sql: "user_days", behaviour: true, anonymous: true}
	intents       = &source{behaviour: true, sql: `(
		SELECT day, time, event, $account AS buyer_id, item AS sku_id FROM events WHERE event IN ('cart_add', 'favor_add'))`}
	// A session belongs to each account that one of its events names.
	accountSessions = &source{behaviour: true, sql: `(
		SELECT DISTINCT s.day AS day, s.time AS time, s.user AS user, s.seq AS seq, e.buyer_id AS buyer_id
		FROM (SELECT user, session, (` + placeSQL + `) AS place, $account AS buyer_id FROM events WHERE user != 0 AND buyer_id != '') AS e
		ASOF JOIN (SELECT day, time, seq, user, session, (` + placeSQL + `) AS place FROM sessions) AS s
			ON s.user = e.user AND s.session = e.session AND e.place >= s.place)`}
)

func count(s *source, needs ...string) measure {
	return measure{Column: report.Column{Type: report.Integer}, source: s, function: "count", needs: needs}
}

func distinct(s *source, column string, needs ...string) measure {
	return measure{Column: report.Column{Type: report.Integer}, source: s, function: "uniqExact", argument: column, needs: needs}
}

func sum(kind report.Type, s *source, column string, needs ...string) measure {
	return measure{Column: report.Column{Type: kind}, source: s, function: "sum", argument: column, needs: needs}
}

func money(s *source, column string, needs ...string) measure {
	return sum(report.Money, s, column, needs...)
}

func buyersOf(s *source) measure {
	return distinct(s, "buyer", "order_info.user_id").where("buyer != 0").opens("Buyers").named("buyers", "Buyers", "Distinct buyers who placed an order.")
}

func originalOf(s *source, needs ...string) measure {
	return money(s, "original_amount", needs...).named("original_amount", "Before discounts", "The value of what was ordered, before discounts.")
}

func discountOf(s *source, column string, needs ...string) measure {
	return money(s, column, needs...).named("discount", "Discount", "What was taken off the price.")
}

// A count of orders or payments opens their buyers, who may be fewer.
const (
	whoOrdered = "Placed an order"
	whoPaid    = "Made a payment"
)

var lineAmounts = []string{"order_detail.split_total_amount", "order_detail.order_price"}

var (
	orderCount     = count(orders, "order_info").opens(whoOrdered).named("orders", "Orders", "Orders placed, whatever became of them.")
	orderAmount    = money(orders, "amount", "order_info.total_amount").named("amount", "Ordered", "The value of the orders placed, paid or not.")
	orderOriginal  = originalOf(orders, "order_info.original_total_amount", "order_info.activity_reduce_amount", "order_info.coupon_reduce_amount")
	orderDiscount  = discountOf(orders, "discount", "order_info.activity_reduce_amount", "order_info.coupon_reduce_amount")
	paymentCount   = count(payments, "payment_info").opens(whoPaid).named("payments", "Payments", "Payments confirmed, on the day of their callback.")
	paidAmount     = money(payments, "amount", "payment_info").named("paid_amount", "Paid revenue", "Money received, on the day of the payment's callback.")
	refundCount    = count(refunds, "refund_payment").opens("Were refunded").named("refunds", "Refunds", "Refunds paid out, on the day of their callback.")
	refundedAmount = money(refunds, "amount", "refund_payment").named("refunded_amount", "Refunded", "Money paid back, on the day of the refund's callback.")

	lineOrders     = distinct(lines, "order_key", "order_detail").opens(whoOrdered).named("orders", "Orders", "Orders with such a line, each counted once.")
	lineUnits      = sum(report.Number, lines, "units", "order_detail.sku_num").named("units", "Units", "Pieces ordered.")
	lineAmount     = money(lines, "amount", lineAmounts...).named("amount", "Ordered", "The lines' share of the orders placed, paid or not.")
	linePaidAmount = money(paidLines, "amount", "payment_info").named("paid_amount", "Paid revenue", "The lines' share of the orders paid, on the day of the first payment.")

	claimed      = count(claims, "coupon_use").opens("Claimed a coupon").named("claimed", "Claimed", "Coupons that users took.")
	couponsUsed  = count(couponUses, "coupon_use.used_time").opens("Paid with a coupon").named("paid", "Paid with", "Coupons used up by a paid order.")
	discountRate = measure{part: "discount", whole: "original_amount", Column: report.Column{
		Name: "discount_rate", Label: "Discount rate", Type: report.Rate, Help: "The discount as a share of the value before discounts.",
	}}

	couponMeasures = []measure{
		claimed,
		count(couponOrders, "coupon_use.using_time").opens("Ordered with a coupon").named("ordered", "Ordered with", "Coupons put on an order."),
		couponsUsed,
		count(expiries, "coupon_use.expire_time").opens("Let a coupon expire").named("expired", "Expired", "Coupons that ran out unused."),
		originalOf(couponLines, "order_detail_coupon"), discountOf(couponLines, "coupon_discount", "order_detail_coupon"), discountRate,
	}
	activityMeasures = []measure{
		distinct(activityLines, "order_key", "order_detail_activity").opens(whoOrdered).named(lineOrders.Name, lineOrders.Label, lineOrders.Help),
		originalOf(activityLines, "order_detail_activity"),
		money(activityLines, "amount", "order_detail_activity").named(lineAmount.Name, lineAmount.Label, lineAmount.Help),
		discountOf(activityLines, "activity_discount", "order_detail_activity"), discountRate,
	}

	sessionCount = count(sessions).named("sessions", "Sessions", "Sessions, on the day they began.")
	cartAdds     = count(intents).where("event = 'cart_add'").opens("Added to the cart").named("cart_adds", "Cart adds", "Events named cart_add.")
	favourites   = count(intents).where("event = 'favor_add'").opens("Added a favourite").named("favourites", "Favourites added", "Events named favor_add.")
	reviewCounts = []measure{
		reviewsGraded("1201", "good_reviews", "Good reviews"), reviewsGraded("1202", "middling_reviews", "Middling reviews"),
		reviewsGraded("1203", "bad_reviews", "Bad reviews"), reviewsGraded("1204", "automatic_reviews", "Automatic reviews"),
	}
)

func reviewsGraded(code, name, label string) measure {
	return count(reviews, "comment_info.appraise").where("code = '"+code+"'").opens(label).named(name, label, "Reviews written with this grade.")
}
