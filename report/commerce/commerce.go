// Package commerce holds the reports about orders, which read the facts that etl/shop builds.
package commerce

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/report"
	"footfall/store"
)

// Formats of the notes that name a table. Meta.Extra has the same facts under missing and orphans.
const (
	MissingNote = "%s has not been loaded, so the figures that need it are empty."
	OrphanNote  = "Rows of %s that belong to no known order: %d."
)

const unpricedNote = "No order has a value, so amounts are unknown. Send a property called value, or load the file with --map value=COLUMN."

// What a project that takes its orders from events is told in place of MissingNote.
var eventNotes = map[string]string{
	"order_info":     unpricedNote,
	"order_detail":   unpricedNote,
	"payment_info":   "There are no payment events, so what was paid is unknown.",
	"refund_payment": "There are no refund events, so what was refunded is unknown.",
}

// query is a report's query, with what its project's shop holds and the notes that its answer gathers.
type query struct {
	*report.Query
	shop    store.Shop
	missing []string
	// orphansOf names the tables whose orphans bear on the answer.
	orphansOf []string
}

type runner func(context.Context, *query) (*report.Table, error)

func register(r report.Report, fields report.FieldSet, run runner) {
	r.Group, r.Run = report.Commerce, run.answer
	if r.Fields == nil {
		r.Fields = func(url.Values) report.FieldSet { return fields }
	}
	report.Register(r)
}

func newQuery(ctx context.Context, asked *report.Query) (*query, error) {
	shop, err := asked.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	q := &query{Query: asked.With(func(*report.Query) {}), shop: shop}
	if q.HasSegments() && !slices.ContainsFunc(q.Filters, isSegment) { // a report about users has them already
		q.Filters = append(slices.Clone(q.Filters), report.Filter{Field: report.SegmentField, SQL: q.BuyersInSegments(shop.BuyerIDs())})
	}
	return q, nil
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
func (q *query) has(needs ...string) bool {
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

func (q *query) holds(need string) bool {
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

// amountSQL is an order's amount, which is null where no order has one.
func (q *query) amountSQL() string {
	if q.has(orderAmount.needs...) {
		return "amount"
	}
	return "nullIf(amount, 0)"
}

func (q *query) explain(meta *report.Meta) {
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
	for _, name := range slices.Sorted(maps.Keys(q.shop.Orphans)) {
		if meta.Extra["orphans"] = q.shop.Orphans; slices.Contains(q.orphansOf, name) {
			meta.Notes = append(meta.Notes, fmt.Sprintf(OrphanNote, name, q.shop.Orphans[name]))
		}
	}
}

func (q *query) hasCurrencies() bool { return len(q.shop.Currencies) > 1 }

// splitCurrencies adds the currency to the breakdown where there are several, so that they are never added together.
func (q *query) splitCurrencies() {
	if q.hasCurrencies() && !slices.Contains(q.By, currencyField) {
		q.By = append(slices.Clone(q.By), currencyField)
	}
}

func isSegment(filter report.Filter) bool { return filter.Field == report.SegmentField }

// inSegments applies the query's segments to a source, for a report whose filters do not reach its rows.
func (q *query) inSegments(s *source) string {
	if s.anonymous {
		return q.InSegments(report.AmongUsers)
	}
	return q.BuyersInSegments(q.shop.BuyerIDs())
}

// endSQL is the first moment after the range.
func (q *query) endSQL() string {
	return fmt.Sprintf("fromUnixTimestamp64Milli(%d, 'UTC')", q.End().UnixMilli())
}

// knownSQL is a time as it is known at the end of the range.
func (q *query) knownSQL(moment string) string {
	return fmt.Sprintf("if(%s < %s, %[1]s, NULL)", moment, q.endSQL())
}

// daySQL is the local day of a time that may be null.
func (q *query) daySQL(moment string) string {
	return fmt.Sprintf("if(%s IS NULL, NULL, %s)", moment, q.Project.LocalDaySQL("assumeNotNull("+moment+")"))
}
