package demo

import (
	"slices"
	"time"
)

type coupon struct {
	name           string
	minimum, cents int
}

var coupons = []coupon{{"Welcome 5", 1500, 500}, {"15 off 100", 10000, 1500}, {"40 off 250", 25000, 4000}}

// heldCoupon is a claimed coupon. Its row is filled in when it is used or given up.
type heldCoupon struct {
	coupon
	id, useID int
	claimed   time.Time
}

const (
	couponLife   = 14 * 24 * time.Hour
	paymentLimit = 30 * time.Minute
)

// A promotion takes a share off every line on some days. Its place in promotions gives its id and that of its rule.
type promotion struct {
	name                 string
	start, days, percent int
}

var promotions = []promotion{{"Trail Days sale", campaignStart, campaignDays, 15}, {"Members' week", 64, 7, 5}, {"Flash sale", 84, 2, 10}}

// Status codes of orders, coupons and refunds.
const (
	placed, paid, cancelled, finished, refundRequested, refunded = 1001, 1002, 1003, 1004, 1005, 1006
	couponHeld, couponUsed                                       = 1401, 1403
	refundPaid                                                   = "0705"
)

func (v *visit) claimCoupon() {
	if !v.chance(0.55) {
		return
	}
	v.signIn()
	v.releaseCoupon(v.user)
	which := v.random.IntN(len(coupons))
	v.user.coupon = &heldCoupon{coupon: coupons[which], id: which + 1, useID: v.shop.add("coupon_use", v.clock), claimed: v.clock}
	v.log(event{Event: "get_coupon"})
}

// releaseCoupon records that the user's coupon, if they hold one, was never used.
func (s *simulation) releaseCoupon(u *user) {
	if held := u.coupon; held != nil {
		s.shop["coupon_use"][held.useID-1].cells = []any{held.id, u.account, nil, couponHeld, held.claimed, nil, nil, held.claimed.Add(couponLife)}
		u.coupon = nil
	}
}

// describeActivity adds the promotions.
func (s *simulation) describeActivity() {
	for _, p := range promotions {
		start := s.firstDay.AddDate(0, 0, p.start)
		s.shop.add("activity_rule", start, s.shop.add("activity_info", start, p.name, start, start.AddDate(0, 0, p.days)), float64(100-p.percent)/100)
	}
}

// placeOrder turns the cart into an order and plays out its life. It returns the id and the amount.
func (v *visit) placeOrder(pays bool) (id, cents int) {
	created, original := v.clock, 0
	v.pause(20)
	for _, p := range v.cart {
		original += p.cents
	}
	id = v.shop.add("order_info", created)
	held := v.user.coupon
	if held != nil && (!pays || !v.clock.Before(v.now) || original < held.minimum || created.After(held.claimed.Add(couponLife))) {
		held = nil
	}
	sale, off, firstLine := v.addLines(id, created, held)
	cents = original - sale - off
	if held != nil {
		v.shop["coupon_use"][held.useID-1].cells = []any{held.id, v.user.account, id, couponUsed, held.claimed, created, v.clock, held.claimed.Add(couponLife)}
		v.user.coupon = nil
	}

	status, changed := placed, created
	reach := func(next int, at time.Time) {
		v.shop.add("order_status_log", at, id, next, at)
		if at.Before(v.now) {
			status, changed = next, at
		}
	}
	reach(placed, created)
	if pays {
		reach(paid, v.clock)
		v.shop.add("payment_info", v.clock, id, v.user.account, "card", money(cents), created, v.clock)
		v.deliver(id, firstLine, reach)
	} else if v.chance(0.5) {
		reach(cancelled, v.clock.Add(5*time.Minute))
	}
	region := v.shop.idOf("base_province", v.user.place.region, v.user.place.region)
	v.shop["order_info"][id-1].cells = []any{
		money(cents), status, v.user.account, created, changed, created.Add(paymentLimit), region, money(sale), money(off), money(original), money(0),
	}
	return id, cents
}

// addLines returns what the sale and the coupon took off, and the amount of the first line.
func (v *visit) addLines(order int, created time.Time, held *heldCoupon) (sale, off, firstLine int) {
	running := slices.IndexFunc(promotions, func(p promotion) bool { return v.day >= p.start && v.day < p.start+p.days })
	for i, p := range v.cart {
		lineSale, lineOff := 0, 0
		if running >= 0 {
			lineSale = p.cents * promotions[running].percent / 100
		}
		if held != nil {
			lineOff = min(held.cents-off, p.cents/2)
		}
		amount := p.cents - lineSale - lineOff
		line := v.shop.add("order_detail", created, order, skuOf(p), p.name, money(p.cents), 1, created, money(amount), money(lineSale), money(lineOff))
		if lineSale > 0 {
			v.shop.add("order_detail_activity", created, order, line, running+1, running+1, skuOf(p), created)
		}
		if held != nil {
			v.shop.add("order_detail_coupon", created, order, line, held.id, held.useID, skuOf(p), created)
		}
		if sale, off = sale+lineSale, off+lineOff; i == 0 {
			firstLine = amount
		}
	}
	return sale, off, firstLine
}

// deliver finishes a paid order. Some buyers then review its first product, or send it back.
func (v *visit) deliver(order, firstLine int, reach func(status int, at time.Time)) {
	after := func(from time.Time, hours int) time.Time {
		return from.Add(time.Duration(hours*1800+v.random.IntN(hours*3600)) * time.Second)
	}
	sku, arrived := skuOf(v.cart[0]), after(v.clock, 72)
	reach(finished, arrived)
	switch {
	case v.chance(0.07):
		asked := after(arrived, 48)
		repaid := after(asked, 30)
		reach(refundRequested, asked)
		reach(refunded, repaid)
		v.shop.add("order_refund_info", asked, v.user.account, order, sku, 1, money(firstLine), asked)
		v.shop.add("refund_payment", repaid, order, sku, "card", money(firstLine), refundPaid, asked, repaid)
	case v.chance(0.35):
		reviewed := after(arrived, 40)
		grade := draw(v.random, []weighted[int]{{1201, 70}, {1202, 16}, {1203, 7}, {1204, 7}})
		v.shop.add("comment_info", reviewed, v.user.account, sku, sku, order, grade, reviewed)
	}
}
