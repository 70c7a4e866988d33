package etl

import (
	"context"
	"fmt"
	"iter"
	"math"

	"footfall/etl/format"
)

// enoughRows is how many rows are looked up to tell a repetition from a coincidence.
const enoughRows = 10

// rows yields the first event of each record, until one has an id, which makes repeating it harmless.
func (r *reading) rows() iter.Seq[*format.Event] {
	return func(yield func(*format.Event) bool) {
		parser := r.plan.NewParser()
		for record, err := range r.text.Records(r.plan.Cutter, int64(r.plan.Start)) {
			if err != nil {
				return // loading reports it
			}
			if events, _ := parser.Parse(record); len(events) > 0 && (events[0].ID != "" || !yield(&events[0])) {
				return
			}
		}
	}
}

// refuseEdited stops a file of any format that was changed in place, which makes it another source. Nearly all
// its first rows are then stored, or some if others were rejected, unlike those of a log that took the name by rotation.
func (l *loader) refuseEdited(ctx context.Context, r *reading) error {
	namesake := func(o *outline) bool { return o.Name == r.name && o.Source != r.source }
	if r.name == standardInput || len(l.ledger.during(0, math.MaxInt64, namesake)) == 0 {
		return nil
	}
	rows, stored, flawed := 0, 0, false
	for e := range r.rows() {
		if other, err := l.sourceContaining(ctx, e, namesake); err != nil {
			return err
		} else if other != nil {
			stored, flawed = stored+1, flawed || other.Flawed
		}
		if rows++; rows == enoughRows {
			break
		}
	}
	if stored >= enoughRows-2 || flawed && l.cursors == nil && stored*4 >= rows {
		return ofFile(Overlap{"it was changed after it was loaded"})
	}
	return nil
}

// refuseEnclosing stops an export of a quarter when one of its months was loaded. The times are those of its end rows.
func (l *loader) refuseEnclosing(ctx context.Context, r *reading, first, last int64) error {
	alike := func(o *outline) bool { return o.Source != r.source && o.Columns == r.columns }
	from, until := l.longestBetween(first, last, alike)
	if until == 0 {
		return nil
	}
	stored := 0
	for e := range r.rows() {
		if at := e.Time.UnixMilli(); at < from || at > until || e.OnlyIdentifies {
			continue
		}
		other, err := l.sourceContaining(ctx, e, alike)
		if other == nil {
			return err
		} else if stored++; stored == enoughRows {
			return ofFile(Overlap{fmt.Sprintf("it holds rows that %s already brought", shortName(other.Name))})
		}
	}
	return nil
}

// longestBetween finds the time span of the longest source, stored or about to be, that lies between two times.
func (l *loader) longestBetween(first, last int64, wanted func(*outline) bool) (from, until int64) {
	waiting := ledger{sources: map[uint64]*outline{}}
	waiting.note(l.pipeline.pending)
	for _, sources := range []map[uint64]*outline{l.ledger.sources, waiting.sources} {
		for _, o := range sources {
			if wanted(o) && o.FirstTime >= first && o.LastTime <= last && o.LastTime-o.FirstTime >= until-from {
				from, until = o.FirstTime, o.LastTime
			}
		}
	}
	return from, until
}
