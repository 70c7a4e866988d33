package commerce

import (
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

var (
	orders        = plan.Orders
	payments      = plan.Payments.Where("kind = 'payment' AND closed")
	refunds       = plan.Payments.Where("kind = 'refund' AND closed")
	lines         = plan.OrderLines
	paidLines     = plan.PaidLines
	couponLines   = lines.Where("coupon_id != ''")
	activityLines = lines.Where("activity != ''")
	claims        = plan.Coupons.At("claimed_at")
	couponOrders  = plan.Coupons.At("ordered_at")
	couponUses    = plan.Coupons.At("used_at")
	expiries      = plan.Coupons.Where("used_at IS NULL AND status != '1403' AND expires_at <= now()").At("expires_at")
	reviews       = plan.Actions.Where("kind = 'review'")
	sessions      = plan.AllSessions
	intents       = plan.BuyerEvents.Where("event IN ('cart_add', 'favor_add')")
)

func measureOf(kind report.Type, s *plan.Source, aggregate query.Aggregate, column string, needs ...string) measure {
	field := query.Field{Type: query.Number, Source: column}
	metric := query.Metric{Measure: query.Measure{Aggregate: aggregate, Unit: query.Unit(field)}, Field: field}
	return measure{Column: report.Column{Type: kind}, source: s, metric: metric, needs: needs}
}

func count(s *plan.Source, needs ...string) measure {
	return measureOf(report.Integer, s, query.Count, "", needs...)
}

func distinct(s *plan.Source, column string, needs ...string) measure {
	return measureOf(report.Integer, s, query.Distinct, column, needs...)
}

func sum(kind report.Type, s *plan.Source, column string, needs ...string) measure {
	return measureOf(kind, s, query.Sum, column, needs...)
}

func money(s *plan.Source, column string, needs ...string) measure {
	return sum(report.Money, s, column, needs...)
}

func buyersOf(s *plan.Source) measure {
	return distinct(s, "buyer", "order_info.user_id").where("buyer != 0").opens("Buyers").
		named("buyers", "Buyers", "Distinct buyers who placed an order.")
}

func originalOf(s *plan.Source, needs ...string) measure {
	return money(s, "original_amount", needs...).
		named("original_amount", "Before discounts", "The value of what was ordered, before discounts.")
}

func discountOf(s *plan.Source, column string, needs ...string) measure {
	return money(s, column, needs...).named("discount", "Discount", "What was taken off the price.")
}

// A count of orders or payments opens their buyers, who may be fewer.
const (
	whoOrdered = "Placed an order"
	whoPaid    = "Made a payment"
)

var lineAmounts = []string{"order_detail.split_total_amount", "order_detail.order_price"}

var (
	orderCount = count(orders, "order_info").opens(whoOrdered).
			named("orders", "Orders", "Orders placed, whatever became of them.")
	orderAmount = money(orders, "amount", "order_info.total_amount").
			named("amount", "Ordered", "The value of the orders placed, paid or not.")
	orderOriginal = originalOf(orders, "order_info.original_total_amount", "order_info.activity_reduce_amount",
		"order_info.coupon_reduce_amount")
	orderDiscount = discountOf(orders, "discount", "order_info.activity_reduce_amount", "order_info.coupon_reduce_amount")
	paymentCount  = count(payments, "payment_info").opens(whoPaid).
			named("payments", "Payments", "Payments confirmed, on the day of their callback.")
	paidAmount = money(payments, "amount", "payment_info").
			named("paid_amount", "Paid revenue", "Money received, on the day of the payment's callback.")
	refundCount = distinct(refunds, "cityHash64(order_id, id)", "refund_payment").opens("Were refunded").
			named("refunds", "Refunds", "Refunds paid out, on the day of their callback.")
	refundedAmount = money(refunds, "amount", "refund_payment").
			named("refunded_amount", "Refunded", "Money paid back, on the day of the refund's callback.")

	lineOrders = distinct(lines, "order_key", "order_detail").opens(whoOrdered).
			named("orders", "Orders", "Orders with such a line, each counted once.")
	lineUnits  = sum(report.Number, lines, "units", "order_detail.sku_num").named("units", "Units", "Pieces ordered.")
	lineAmount = money(lines, "amount", lineAmounts...).
			named("amount", "Ordered", "The lines' share of the orders placed, paid or not.")
	linePaidAmount = money(paidLines, "amount", "payment_info").
			named("paid_amount", "Paid revenue", "The lines' share of the orders paid, on the day of the first payment.")

	claimed = count(claims, "coupon_use").opens("Claimed a coupon").
		named("claimed", "Claimed", "Coupons that users took.")
	couponsUsed = count(couponUses, "coupon_use.used_time").opens("Paid with a coupon").
			named("paid", "Paid with", "Coupons used up by a paid order.")
	discountRate = measure{part: "discount", whole: "original_amount", Column: report.Column{
		Name: "discount_rate", Label: "Discount rate", Type: report.Rate,
		Help: "The discount as a share of the value before discounts.",
	}}

	couponMeasures = []measure{
		claimed,
		count(couponOrders, "coupon_use.using_time").opens("Ordered with a coupon").
			named("ordered", "Ordered with", "Coupons put on an order."),
		couponsUsed,
		count(expiries, "coupon_use.expire_time").opens("Let a coupon expire").
			named("expired", "Expired", "Coupons that ran out unused."),
		originalOf(couponLines, "order_detail_coupon"), discountOf(couponLines, "coupon_discount", "order_detail_coupon"),
		discountRate,
	}
	activityMeasures = []measure{
		distinct(activityLines, "order_key", "order_detail_activity").opens(whoOrdered).
			named(lineOrders.Name, lineOrders.Label, lineOrders.Help),
		originalOf(activityLines, "order_detail_activity"),
		money(activityLines, "amount", "order_detail_activity").named(lineAmount.Name, lineAmount.Label, lineAmount.Help),
		discountOf(activityLines, "activity_discount", "order_detail_activity"), discountRate,
	}

	sessionCount = count(sessions).named("sessions", "Sessions", "Sessions, on the day they began.")
	cartAdds     = count(intents).where("event = 'cart_add'").opens("Added to the cart").
			named("cart_adds", "Cart adds", "Events named cart_add.")
	favourites = count(intents).where("event = 'favor_add'").opens("Added a favourite").
			named("favourites", "Favourites added", "Events named favor_add.")
	reviewCounts = []measure{
		reviewsGraded("1201", "good_reviews", "Good reviews"), reviewsGraded("1202", "middling_reviews", "Middling reviews"),
		reviewsGraded("1203", "bad_reviews", "Bad reviews"), reviewsGraded("1204", "automatic_reviews", "Automatic reviews"),
	}
)

func reviewsGraded(code, name, label string) measure {
	return count(reviews, "comment_info.appraise").where("code = '"+code+"'").opens(label).
		named(name, label, "Reviews written with this grade.")
}
