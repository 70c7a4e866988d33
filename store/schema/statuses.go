package schema

import (
	"fmt"
	"strings"
)

// Statuses gives the codes and words that shops use one of a few meanings.
// Letter case does not matter, and a space or a hyphen is an underscore.
type Statuses struct {
	words, meanings []string
	byWord          map[string]string
}

// The meanings of a payment's or a refund's status.
const (
	MoneyMoved    = "moved"
	MoneyNotMoved = "not_moved"
)

// OrderStages reads the status of an order.
//
//nolint:misspell // shops write statuses so
var OrderStages = newStatuses(
	"placed: 1001 new created open pending unpaid pending_payment payment_pending awaiting_payment on_hold "+
		"authorized expired partially_paid draft checkout_draft wait_buyer_pay 未支付 待支付 未付款 待付款",
	"paid: 1002 payed payment_received processing shipped dispatched awaiting_shipment awaiting_fulfillment "+
		"已支付 已付款 待发货 已发货 待收货",
	"cancelled: 1003 canceled void voided failed trash 已取消",
	"finished: 1004 complete completed delivered fulfilled done received 已完成 已收货 交易成功",
	"refund_requested: 1005 refunding refund_pending pending_refund return_requested 退款中",
	"refunded: 1006 partially_refunded returned 已退款 退款完成",
)

// MoneyStatuses reads the status of a payment or a refund. A payment that was refunded later had been received.
//
//nolint:misspell // shops write statuses so
var MoneyStatuses = newStatuses(
	MoneyMoved+": 1602 0702 0705 702 705 success successful succeeded ok paid payed complete completed done finished "+
		"captured settled confirmed approved processed refunded partially_refunded trade_success trade_finished "+
		"refund_success 成功 已支付 支付成功 已退款 退款成功 退款完成",
	MoneyNotMoved+": 1601 0701 0703 0706 0707 701 703 706 707 fail failed failure error declined denied rejected "+
		"refused cancelled canceled void voided expired timeout abandoned pending processing in_progress new "+
		"created initiated requested waiting unpaid authorized authorised requires_action requires_capture "+
		"payment_failed refund_failed unsuccessful not_paid reversed closed trade_closed awaiting_payment "+
		"payment_pending pending_payment refund_pending pending_refund refund_requested refunding "+
		"requires_payment_method wait_buyer_pay notpay payerror 失败 支付失败 退款失败 未支付 待支付 支付中 退款中 已取消",
)

// newStatuses reads groups written as "meaning: word word". The meaning is one of its own words.
func newStatuses(groups ...string) Statuses {
	s := Statuses{byWord: map[string]string{}}
	for _, group := range groups {
		meaning, words, _ := strings.Cut(group, ":")
		for word := range strings.FieldsSeq(meaning + words) {
			s.words, s.meanings, s.byWord[word] = append(s.words, word), append(s.meanings, meaning), meaning
		}
	}
	return s
}

var underscores = strings.NewReplacer(" ", "_", "-", "_")

// Knows reports whether a status has a meaning.
func (s Statuses) Knows(status string) bool {
	return s.byWord[underscores.Replace(strings.ToLower(status))] != ""
}

// SQL is the meaning of the status in a column, or for an unknown one the expression otherwise.
func (s Statuses) SQL(column, otherwise string) string {
	return fmt.Sprintf("transform(replaceAll(replaceAll(lower(%s), ' ', '_'), '-', '_'), ['%s'], ['%s'], %s)",
		column, strings.Join(s.words, "', '"), strings.Join(s.meanings, "', '"), otherwise)
}
