package report

import (
	"cmp"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/stream"
)

// eventsPerRange bounds the memory in which a report follows users, at up to 32 bytes an event.
const eventsPerRange = 5_000_000

// periodRows numbers the pairs of a period and a group of the breakdown.
type periodRows struct {
	q         *Query
	groups    *Groups
	periods   proto.ColDate
	numbering stream.Numbering
	// known holds one more than the number for each day of the first groups, and is quicker still.
	known []uint32
	block []uint32
}

func newPeriodRows(q *Query) *periodRows { return &periodRows{q: q, groups: newGroups(q.By)} }

// results adds the period and the breakdown to the columns of a query that has the breakdown's aliases.
func (r *periodRows) results(results proto.Results, period string) (proto.Results, string) {
	results, groups := r.groups.results(append(results, proto.ResultColumn{Data: &r.periods}), byAlias)
	return results, ", " + r.q.SQL(period, nil) + groups
}

// next returns the number of each row of a new block.
func (r *periodRows) next() []uint32 {
	r.groups.next()
	r.block = slices.Grow(r.block[:0], len(r.periods))[:len(r.periods)]
	from, days := r.q.From, int(r.q.To-r.q.From)+1
	known := grown(&r.known, min(r.groups.count()*days, 1<<18))
	for row, period := range r.periods {
		group := r.groups.of(row)
		at := int(group)*days + int(calendar.Day(period)-from)
		if at >= len(known) {
			r.block[row] = r.number(calendar.Day(period), group)
			continue
		}
		if known[at] == 0 {
			known[at] = r.number(calendar.Day(period), group) + 1
		}
		r.block[row] = known[at] - 1
	}
	return r.block
}

func (r *periodRows) number(period calendar.Day, group uint32) uint32 {
	return r.numbering.Number(stream.PairOf(uint32(period), group))
}

// addEmpty makes periods without events appear. A breakdown has no such rows.
func (r *periodRows) addEmpty() {
	if len(r.q.By) == 0 {
		for _, period := range r.q.Periods() {
			r.number(period, 0)
		}
	}
}

func (r *periodRows) count() int { return len(r.numbering.Pairs) }
func (r *periodRows) period(row uint32) calendar.Day {
	return calendar.Day(r.numbering.Pairs[row].First())
}
func (r *periodRows) group(row uint32) uint32  { return r.numbering.Pairs[row].Second() }
func (r *periodRows) complete(row uint32) bool { return r.q.complete(r.period(row)) }

// key returns a row's period and its value for each field of the breakdown.
func (r *periodRows) key(row uint32) []any {
	return append([]any{r.period(row)}, r.groups.Cells(r.group(row))...)
}

// sorted lists the rows by period, then the largest first, and then by their values. size may be nil.
func (r *periodRows) sorted(size func(row uint32) int64) []uint32 {
	rows := upTo(r.count())
	slices.SortFunc(rows, func(a, b uint32) int {
		order := cmp.Compare(r.period(a), r.period(b))
		if order == 0 && size != nil {
			order = cmp.Compare(size(b), size(a))
		}
		if order != 0 {
			return order
		}
		return r.groups.compare(r.group(a), r.group(b))
	})
	return rows
}
