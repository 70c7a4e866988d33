// Package commerce holds the reports about orders, which read the facts that etl/shop builds.
package commerce

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store"
)

// Formats of the notes that name a table. Meta.Extra has the same facts under missing and orphans.
const (
	MissingNote = "%s has not been loaded, so the figures that need it are empty."
	OrphanNote  = "Rows of %s that belong to no known order: %d."
)

const (
	unpricedNote = "No order has a value, so amounts are unknown. Send a property called value, " +
		"or choose the column with the value when you load the file."
	withoutAmountNote = "Some orders, lines or payments have no amount. " +
		"They are counted, but left out of sums and averages."
	rivalRevenueNote = "Mixpanel has revenue in several kinds of event, and only one counts: charges if there are " +
		"any, and otherwise your own events. Order settings can choose another."
	failingNote = "The scheduled load of the shop is failing, so these figures may be out of date. " +
		"The Data page says why."
)

// What a project that takes its orders from events is told in place of MissingNote.
var eventNotes = map[string]string{
	"order_info":     unpricedNote,
	"order_detail":   unpricedNote,
	"payment_info":   "There are no payment events, so what was paid is unknown.",
	"refund_payment": "There are no refund events, so what was refunded is unknown.",
}

// shopQuery is a report's query, with what its project's shop holds and the notes that its answer gathers.
type shopQuery struct {
	*report.Query
	shop     store.Shop
	segments query.Filters
	missing  []string
	// orphansOf names the tables whose orphans bear on the answer.
	orphansOf []string
	// addsUnpriced says that the answer adds up amounts, of which some may be unknown.
	addsUnpriced bool
}

type runner func(context.Context, *shopQuery) (*report.Table, error)

func newQuery(ctx context.Context, asked *report.Query) (*shopQuery, error) {
	shop, err := asked.Plan.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	return &shopQuery{Query: asked.Using(asked.Plan.WithBuyers(shop.BuyerIDs())), shop: shop}, nil
}

func (run runner) answer(ctx context.Context, asked *report.Query) (*report.Table, error) {
	q, err := newQuery(ctx, asked)
	if err != nil {
		return nil, err
	}
	table, err := run(ctx, q)
	if err != nil {
		return nil, err
	}
	q.explain(&table.Meta)
	return table, nil
}

// has reports whether any one of some tables or table.columns is there. If none is, the answer says so.
func (q *shopQuery) has(needs ...string) bool {
	if len(needs) == 0 || slices.ContainsFunc(needs, q.holds) {
		return true
	}
	lacking := needs[0]
	if table, _, _ := strings.Cut(lacking, "."); !q.shop.Has(table) {
		lacking = table
	}
	if !slices.Contains(q.missing, lacking) {
		q.missing = append(q.missing, lacking)
	}
	return false
}

func (q *shopQuery) holds(need string) bool {
	if q.shop.FromEvents() {
		switch table, column, _ := strings.Cut(need, "."); table {
		case "order_info", "order_detail":
			isMoney := strings.HasSuffix(column, "_amount") || strings.HasSuffix(column, "_price")
			return !isMoney || !q.shop.Unpriced
		case "payment_info", "refund_payment":
			kind, _, _ := strings.Cut(table, "_")
			return slices.Contains(q.shop.EventKinds, kind)
		}
	}
	return q.shop.Has(need)
}

// knownAmount is a fact's amount, or null.
const knownAmount = "if(unpriced, NULL, amount)"

// amountSQL is an order's amount, which is null where it has none.
func (q *shopQuery) amountSQL() string {
	if q.has(orderAmount.needs...) && q.shop.WithoutAmount == 0 {
		return "amount"
	}
	return knownAmount
}

func (q *shopQuery) explain(meta *report.Meta) {
	if meta.Extra == nil {
		meta.Extra = map[string]any{}
	}
	for _, name := range q.missing {
		note := fmt.Sprintf(MissingNote, name)
		if q.shop.FromEvents() && eventNotes[name] != "" {
			note = eventNotes[name]
		}
		if meta.Extra["missing"] = q.missing; !slices.Contains(meta.Notes, note) {
			meta.Notes = append(meta.Notes, note)
		}
	}
	if q.shop.WithoutAmount > 0 && !q.shop.Unpriced {
		if meta.Extra["without_amount"] = q.shop.WithoutAmount; q.addsUnpriced {
			meta.Notes = append(meta.Notes, withoutAmountNote)
		}
	}
	if q.shop.RivalRevenue && q.shop.FromEvents() {
		meta.Notes = append(meta.Notes, rivalRevenueNote)
	}
	if len(q.shop.Failing(time.Now())) > 0 {
		meta.Notes = append(meta.Notes, failingNote)
	}
	for _, name := range slices.Sorted(maps.Keys(q.shop.Orphans)) {
		if meta.Extra["orphans"] = q.shop.Orphans; slices.Contains(q.orphansOf, name) {
			meta.Notes = append(meta.Notes, fmt.Sprintf(OrphanNote, name, q.shop.Orphans[name]))
		}
	}
}

func (q *shopQuery) hasCurrencies() bool { return len(q.shop.Currencies) > 1 }

// splitCurrencies adds the currency to the breakdown where there are several, so that they are never added together.
func (q *shopQuery) splitCurrencies() {
	if q.hasCurrencies() && !slices.Contains(q.Plan.By, currencyField) {
		q.Plan.By = append(slices.Clone(q.Plan.By), currencyField)
	}
}

// takeSegments removes the filters on segments from the plan, for a report whose other filters do not reach its facts.
func (q *shopQuery) takeSegments() error {
	q.segments, q.Plan.Filters = q.Plan.Filters.Segments()
	if q.Plan.Filters.Fields().Has(query.SegmentField.Name) {
		return query.Invalid("any", "this report cannot mix segments with other fields")
	}
	return nil
}

// inSegments applies the segments that were taken to a source.
func (q *shopQuery) inSegments(s *plan.Source) string { return q.Plan.On(s).Where(q.segments) }

// knownSQL is a time as it is known at the end of the range.
func (q *shopQuery) knownSQL(moment string) string {
	return fmt.Sprintf("if(%s < %s, %[1]s, NULL)", moment, plan.TimeSQL(q.Plan.End()))
}

// daySQL is the local day of a time that may be null.
func (q *shopQuery) daySQL(moment string) string {
	return fmt.Sprintf("if(%s IS NULL, NULL, %s)", moment, q.Plan.Project.LocalDaySQL("assumeNotNull("+moment+")"))
}
