package commerce

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/schema"
)

// OrderFlow lists each order's milestones.
var OrderFlow = report.Report{
	Name: "order-flow", Title: "Order flow",
	Summary: "When each order reached its milestones and closed, as known at the end of the range.",
	People:  finder(flowPeople).behind(map[string]string{"orders": whoOrdered}),
	Params: withRange(report.FilterBy, report.Param{
		Name: "flow", Label: "Flow", Kind: report.BooleanParam, Default: "false",
		Help: "Adds to meta how many orders went from each milestone to the next, and how long that took.",
	}),
	Fields: report.Always(orderFields), Run: runner(orderFlow).answer,
}

// Milestones lists what can happen to an order, in order.
var Milestones = []report.Column{
	{Name: "placed", Label: "Placed", Type: report.Time}, {Name: "paid", Label: "Paid", Type: report.Time},
	{Name: "cancelled", Label: "Cancelled", Type: report.Time}, {Name: "finished", Label: "Finished",
		Type: report.Time},
	{Name: "refund_requested", Label: "Refund requested", Type: report.Time},
	{Name: "refunded", Label: "Refunded", Type: report.Time},
}

var closedOnColumn = report.Column{Name: "closed_on", Label: "Closed on", Type: report.Date,
	Help: "The day after which it can no longer change. Empty while it is open."}

// daysToReturn is how long after it finished an order can still be refunded.
const daysToReturn = 7

// milestonesSQL names each milestone as it is known at the end of the range, and expired for an order that ran out
// unpaid. An order whose status or later milestones show that it was paid has not expired, even if the time of payment
// is unknown. Nor has one whose status cannot be read.
func (q *shopQuery) milestonesSQL() string {
	named := []string{"time AS placed"}
	for _, milestone := range Milestones[1:] {
		named = append(named, q.knownSQL(milestone.Name+"_at")+" AS "+milestone.Name)
	}
	return "WITH " + strings.Join(named, ", ") + fmt.Sprintf(`,
		%s AS known_stage,
		paid IS NOT NULL OR ifNull(%s IS NOT NULL, 0)
			OR paid_at IS NULL AND (known_stage IN ('paid', 'finished', 'refund_requested', 'refunded')
				OR coalesce(finished, refund_requested, refunded) IS NOT NULL) AS was_paid,
		if(was_paid OR cancelled IS NOT NULL OR known_stage = '' AND status != ''
			OR cancelled_at IS NULL AND known_stage = 'cancelled'
			OR expires_at > fromUnixTimestamp64Milli(%d, 'UTC'), NULL, %s) AS expired`,
		schema.OrderStages.SQL("status", "''"), q.knownSQL("callback_at"), q.Plan.Now.UnixMilli(),
		q.knownSQL("expires_at"))
}

func orderFlow(ctx context.Context, q *shopQuery) (*report.Table, error) {
	q.orphansOf = []string{"order_info", "order_status_log"}
	columns := slices.Concat([]report.Column{report.KeyOf(orderField)}, Milestones,
		[]report.Column{closedOnColumn, orderAmount.Column})
	parts := plan.Parts{
		"milestones": q.milestonesSQL(), "page": q.pageDays(orders, "placed"), "orders": q.Plan.Rows(orders),
		"last": min(q.Plan.To, q.Plan.Today()).SQL(), "currency": "", "amount": q.amountSQL(),
		"ended": q.daySQL("coalesce(cancelled, refunded, expired)"),
		"kept":  fmt.Sprintf("%s + %d", q.daySQL("finished"), daysToReturn),
	}
	if q.hasCurrencies() {
		columns, parts["currency"] = append(columns, report.KeyOf(currencyField)), ", currency"
	}
	table, err := q.SelectPage(ctx, columns, q.Plan.SQL(`
		$milestones, coalesce($ended, if(refund_requested IS NULL, $kept, NULL)) AS closing
		SELECT order_id, placed, paid, cancelled, finished, refund_requested, refunded, if(closing <= $last, closing,
			NULL),
			$amount $currency
		FROM $orders WHERE $range AND $filters AND $page`, parts),
		"placed, length(order_id), order_id"+parts["currency"])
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

// Reached counts the orders that got to a milestone, from whichever other.
func (f Flow) Reached(milestone string) (orders int64) {
	for _, move := range f.Moves {
		if move.To == milestone {
			orders += move.Orders
		}
	}
	return orders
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

func (q *shopQuery) flow(ctx context.Context) (flow Flow, err error) {
	var moves []Move
	aggregates := "toInt64(count())"
	for _, chain := range precursors {
		for i, from := range chain[1:] {
			moves = append(moves, Move{From: from, To: chain[0]})
			aggregates += fmt.Sprintf(", toInt64(countIf(%s)), quantileExactInclusiveIf(0.5)(%s - %s, %[1]s) / 1000",
				movedSQL(chain[:i+2]), millisSQL(chain[0]), millisSQL(from))
		}
	}
	targets := []any{&flow.Orders}
	for i := range moves {
		targets = append(targets, &moves[i].Orders, &moves[i].MedianSeconds)
	}
	sql := q.Plan.SQL("$milestones SELECT $aggregates FROM $orders WHERE $range AND $filters",
		plan.Parts{"orders": q.Plan.Rows(orders), "milestones": q.milestonesSQL(), "aggregates": aggregates})
	err = q.Plan.Scan(ctx, sql, targets...)
	flow.Moves = slices.DeleteFunc(moves, func(m Move) bool { return m.Orders == 0 })
	return flow, err
}

// movedSQL is the condition that an order reached the first of some milestones straight from the last.
func movedSQL(chain []string) string {
	sql := chain[0] + " IS NOT NULL AND " + chain[len(chain)-1] + " IS NOT NULL"
	for _, skipped := range chain[1 : len(chain)-1] {
		sql += " AND " + skipped + " IS NULL"
	}
	return sql
}

// flowPeople finds the buyers of all orders, of those that reached the key milestone, or of those that did so straight
// from after.
func flowPeople(ctx context.Context, q *shopQuery, c *report.Count) ([]uint64, error) {
	milestone, narrowed := c.Text("milestone")
	after, moved := c.Text("after")
	chain := slices.IndexFunc(precursors, func(chain []string) bool { return chain[0] == milestone })
	condition := "1"
	switch {
	case !narrowed && !moved:
	case chain < 0 || moved && slices.Index(precursors[chain], after) < 1:
		return nil, query.Invalid("at", "names no milestone, or no step between two")
	case moved:
		condition = movedSQL(precursors[chain][:slices.Index(precursors[chain], after)+1])
	default:
		condition = precursors[chain][0] + " IS NOT NULL"
	}
	return q.buyersIn(ctx, c, q.Plan.SQL(
		"($milestones SELECT buyer_id FROM $orders WHERE $range AND $filters AND $condition)",
		plan.Parts{"orders": q.Plan.Rows(orders), "milestones": q.milestonesSQL(), "condition": condition}), "1")
}

func millisSQL(moment string) string { return "toUnixTimestamp64Milli(assumeNotNull(" + moment + "))" }
