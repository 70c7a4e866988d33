package web

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
)

const (
	// MostRowsDrawn bounds the result that a chart is made from.
	MostRowsDrawn = 100_000
	rowsPerPage   = 50
	// RowsPerPanel is how many rows a panel lists.
	RowsPerPanel = 8
)

// Result is a report's answer to the state of its page. Views make their parts from it.
type Result struct {
	State
	// Table holds every row if the view draws anything, in the report's own order.
	Table *report.Table
	Notes []string
	// HoldsAllRows is false if Table is only the page of rows that is shown.
	HoldsAllRows bool
	// Earlier describes the one previous period that every part of the page is compared with. It may be nil.
	Earlier *report.Meta

	// Sides are the segments that stand side by side. Table then has the rows of all, which overlap.
	Sides []Side

	unsplit *Result
	// isSide says that the result is one of the Sides, whose tables have no column for the segment.
	isSide   bool
	pageSize int
}

// ForTotals is the result whose rows may be added up: this one, or where they overlap the same without a breakdown.
func (r *Result) ForTotals() *Result { return cmp.Or(r.unsplit, r) }

// addNotes adds the view's own, and one on rows that overlap.
func (r *Result) addNotes(ctx context.Context) error {
	if r.View.Notes != nil && r.HasRows() {
		r.Notes = append(r.Notes, r.View.Notes(r)...)
	}
	return r.askUnsplit(ctx)
}

func (r *Result) askUnsplit(ctx context.Context) (err error) {
	if !r.HasRows() || !r.Table.RowsOverlap() {
		return nil
	}
	r.Notes = append(r.Notes, r.T("A list counts under each of its elements, so the rows add up to more than the total."))
	if r.Values.Get("by") == "" {
		return nil
	}
	unsplit := *r
	unsplit.Params, unsplit.Values = Changed(r.Params, "by", "", "sort", ""), Changed(r.Values, "by", "")
	unsplit.Table, err = unsplit.Ask(ctx, "limit", strconv.Itoa(MostRowsDrawn))
	r.unsplit = &unsplit
	return err
}

// SpanOf returns the periods that a table covers.
func (r *Result) SpanOf(table *report.Table) query.Span { return table.Meta.Span(r.Project, r.Now) }

// Periods lists the result's periods, leaving out those after the last day with data.
func (r *Result) Periods() []calendar.Day {
	span := r.SpanOf(r.Table)
	return slices.DeleteFunc(span.Periods(), func(day calendar.Day) bool { return day > max(span.Horizon, span.From) })
}

// IsBrokenDown reports whether the rows have a breakdown that the page shows.
func (r *Result) IsBrokenDown() bool {
	return len(r.Table.Rows) > 0 && r.Names().Row(r.Table, r.Table.Rows[0]) != ""
}

// CoversAllData reports whether a longer range would find nothing more.
func (r *Result) CoversAllData() bool {
	return r.Table.Meta.From <= r.Extent.First && r.Table.Meta.To >= r.Table.Meta.Horizon
}

// HasRows reports whether there is anything to show.
func (r *Result) HasRows() bool { return r.Table != nil && len(r.Table.Rows) > 0 && !r.isBlank() }

// isBlank is true where the periods are rows of zeros, and that tells nothing.
func (r *Result) isBlank() bool {
	return (r.Extent.Empty() || r.View.ZerosAreEmpty) && !slices.ContainsFunc(r.Table.Rows, func(row []any) bool {
		return slices.ContainsFunc(row, func(cell any) bool { return report.Float(cell) != 0 })
	})
}
