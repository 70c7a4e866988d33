package commerce

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/report"
)

func init() {
	register(report.Report{
		Name: "order-flow", Title: "Order flow", Position: 20,
		Summary: "When each order reached its milestones and closed, as known at the end of the range.",
		Params: withRange(report.FilterBy, report.Param{
			Name: "flow", Label: "Flow", Kind: report.BooleanParam, Default: "false",
			Help: "Adds to meta how many orders went from each milestone to the next, and how long that took.",
		}),
	}, orderFields, orderFlow)
}

// Milestones lists what can happen to an order, in order.
var Milestones = []report.Column{
	{Name: "placed", Label: "Placed", Type: report.Time}, {Name: "paid", Label: "Paid", Type: report.Time},
	{Name: "cancelled", Label: "Cancelled", Type: report.Time}, {Name: "finished", Label: "Finished", Type: report.Time},
	{Name: "refund_requested", Label: "Refund requested", Type: report.Time}, {Name: "refunded", Label: "Refunded", Type: report.Time},
}

var closedOnColumn = report.Column{Name: "closed_on", Label: "Closed on", Type: report.Date, Help: "The day after which it can no longer change. Empty while it is open."}

// daysToReturn is how long after it finished an order can still be refunded.
const daysToReturn = 7

// milestonesSQL names each milestone as it is known at the end of the range, and expired for an order that ran out unpaid.
// An order whose status or later milestones show that it was paid has not expired, even if the time of payment is unknown.
func (q *query) milestonesSQL() string {
	named := []string{"time AS placed"}
	for _, milestone := range Milestones[1:] {
		named = append(named, q.knownSQL(milestone.Name+"_at")+" AS "+milestone.Name)
	}
	return "WITH " + strings.Join(named, ", ") + fmt.Sprintf(`,
		paid IS NOT NULL OR ifNull(%s IS NOT NULL, 0)
			OR paid_at IS NULL AND (status IN ('1002', '1004', '1005', '1006') OR coalesce(finished, refund_requested, refunded) IS NOT NULL) AS was_paid,
		if(was_paid OR cancelled IS NOT NULL OR expires_at > fromUnixTimestamp64Milli(%d, 'UTC'), NULL, %s) AS expired`,
		q.knownSQL("callback_at"), q.Now.UnixMilli(), q.knownSQL("expires_at"))
}

func orderFlow(ctx context.Context, q *query) (*report.Table, error) {
	q.orphansOf = []string{"order_info", "order_status_log"}
	columns := slices.Concat([]report.Column{orderField.Column()}, Milestones, []report.Column{closedOnColumn, orderAmount.Column})
	parts := report.Parts{
		"milestones": q.milestonesSQL(), "page": q.pageDays("order_facts", "placed"), "last": min(q.To, q.Today).SQL(), "currency": "", "amount": q.amountSQL(),
		"ended": q.daySQL("coalesce(cancelled, refunded, expired)"), "kept": fmt.Sprintf("%s + %d", q.daySQL("finished"), daysToReturn),
	}
	if q.hasCurrencies() {
		columns, parts["currency"] = append(columns, currencyField.Column()), ", currency"
	}
	table, err := q.SelectPage(ctx, columns, q.SQL(`
		$milestones, coalesce($ended, if(refund_requested IS NULL, $kept, NULL)) AS closing
		SELECT order_id, placed, paid, cancelled, finished, refund_requested, refunded, if(closing <= $last, closing, NULL), $amount $currency
		FROM order_facts WHERE $range AND $filters AND $page`, parts), "placed, length(order_id), order_id"+parts["currency"])
	if err != nil || !q.Bool("flow") {
		return table, err
	}
	flow, err := q.flow(ctx)
	table.Meta.Extra = map[string]any{"flow": flow}
	return table, err
}

// Flow says how the orders of a range went on.
type Flow struct {
	Orders int64  `json:"orders"`
	Moves  []Move `json:"moves"`
}

// Move counts the orders whose next known milestone after From was To.
type Move struct {
	From          string  `json:"from"`
	To            string  `json:"to"`
	Orders        int64   `json:"orders"`
	MedianSeconds float64 `json:"median_seconds"`
}

// precursors lists, latest first, the milestones that may come before each other one.
var precursors = [][]string{
	{"paid", "placed"}, {"expired", "placed"}, {"cancelled", "paid", "placed"}, {"finished", "paid", "placed"},
	{"refund_requested", "finished", "paid", "placed"}, {"refunded", "refund_requested", "finished", "paid", "placed"},
}

func (q *query) flow(ctx context.Context) (flow Flow, err error) {
	var moves []Move
	aggregates := "toInt64(count())"
	for _, chain := range precursors {
		reached := chain[0] + " IS NOT NULL"
		for _, from := range chain[1:] {
			moves = append(moves, Move{From: from, To: chain[0]})
			aggregates += fmt.Sprintf(", toInt64(countIf(%s AND %s IS NOT NULL)), quantileExactInclusiveIf(0.5)(%s - %s, %[1]s AND %[2]s IS NOT NULL) / 1000",
				reached, from, millisSQL(chain[0]), millisSQL(from))
			reached += " AND " + from + " IS NULL"
		}
	}
	targets := []any{&flow.Orders}
	for i := range moves {
		targets = append(targets, &moves[i].Orders, &moves[i].MedianSeconds)
	}
	sql := q.SQL("$milestones SELECT $aggregates FROM order_facts WHERE $range AND $filters", report.Parts{"milestones": q.milestonesSQL(), "aggregates": aggregates})
	err = q.Project.DB.Scan(ctx, sql, q.Args(), targets...)
	flow.Moves = slices.DeleteFunc(moves, func(m Move) bool { return m.Orders == 0 })
	return flow, err
}

func millisSQL(moment string) string { return "toUnixTimestamp64Milli(assumeNotNull(" + moment + "))" }
