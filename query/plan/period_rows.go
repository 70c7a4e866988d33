package plan

import (
	"cmp"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/stream"
)

// PeriodRows numbers the pairs of a period and a group of the breakdown.
type PeriodRows struct {
	Groups *Groups

	p         *Plan
	periods   proto.ColDate
	numbering stream.Numbering
	// known holds one more than the number for each day of the first groups, and is quicker still.
	known []uint32
	block []uint32
}

// NewPeriodRows returns the rows of the plan's periods and breakdown, of which none has been met yet.
func (p *Plan) NewPeriodRows() *PeriodRows { return &PeriodRows{p: p, Groups: p.NewGroups()} }

// Results adds the period and the breakdown to the columns of a query that has the breakdown's aliases.
func (r *PeriodRows) Results(results proto.Results, period string) (proto.Results, string) {
	results, groups := r.Groups.Results(append(results, proto.ResultColumn{Data: &r.periods}))
	return results, ", " + r.p.SQL(period, nil) + groups
}

// Next returns the number of each row of a new block.
func (r *PeriodRows) Next() []uint32 {
	r.Groups.Next()
	r.block = slices.Grow(r.block[:0], len(r.periods))[:len(r.periods)]
	from, days := r.p.From, int(r.p.To-r.p.From)+1
	known := Grown(&r.known, min(r.Groups.Count()*days, 1<<18))
	for row, period := range r.periods {
		group := r.Groups.Of(row)
		at := int(group)*days + int(calendar.Day(period)-from)
		if at >= len(known) {
			r.block[row] = r.Number(calendar.Day(period), group)
			continue
		}
		if known[at] == 0 {
			known[at] = r.Number(calendar.Day(period), group) + 1
		}
		r.block[row] = known[at] - 1
	}
	return r.block
}

// ungroupedRows numbers the lines of a query without a breakdown, as if all their values were empty.
type ungroupedRows struct {
	*PeriodRows
	// byPeriod holds the row of the other numbering for each of its own.
	byPeriod []uint32
}

// ungrouped is for a second query, which may be read while the one with the breakdown is.
func (r *PeriodRows) ungrouped() *ungroupedRows {
	u, empty := &ungroupedRows{PeriodRows: r.p.GroupedBy().NewPeriodRows()}, r.Groups.Empty()
	for _, period := range r.p.Periods() {
		u.Number(period, 0)
		u.byPeriod = append(u.byPeriod, r.Number(period, empty))
	}
	return u
}

func (u *ungroupedRows) Next() []uint32 {
	block := u.PeriodRows.Next()
	for i, row := range block {
		block[i] = u.byPeriod[row]
	}
	return block
}

// Number returns the row of a period and a group.
func (r *PeriodRows) Number(period calendar.Day, group uint32) uint32 {
	return r.numbering.Number(stream.PairOf(uint32(period), group))
}

// AddEmpty makes periods without events appear. A breakdown has no such rows.
func (r *PeriodRows) AddEmpty() {
	if len(r.p.By) == 0 {
		for _, period := range r.p.Periods() {
			r.Number(period, 0)
		}
	}
}

// Count is how many rows there are so far.
func (r *PeriodRows) Count() int { return len(r.numbering.Pairs) }

// Period returns the first day of a row's period.
func (r *PeriodRows) Period(row uint32) calendar.Day {
	return calendar.Day(r.numbering.Pairs[row].First())
}

// Group returns a row's group.
func (r *PeriodRows) Group(row uint32) uint32 { return r.numbering.Pairs[row].Second() }

// Complete reports whether a row's period has ended, and has data to its end.
func (r *PeriodRows) Complete(row uint32) bool { return r.Period(row) < r.p.Running() }

// Key returns a row's period and its value for each field of the breakdown.
func (r *PeriodRows) Key(row uint32) []any {
	return append([]any{r.Period(row)}, r.Groups.Cells(r.Group(row))...)
}

// Sorted lists the rows by period, then the largest first, and then by their values. size may be nil.
func (r *PeriodRows) Sorted(size func(row uint32) int64) []uint32 {
	rows := UpTo(r.Count())
	slices.SortFunc(rows, func(a, b uint32) int {
		order := cmp.Compare(r.Period(a), r.Period(b))
		if order == 0 && size != nil {
			order = cmp.Compare(size(b), size(a))
		}
		if order != 0 {
			return order
		}
		return r.Groups.Compare(r.Group(a), r.Group(b))
	})
	return rows
}
