package etl

import (
	"context"
	"fmt"
	"math"
	"slices"

	"footfall/store"
	"footfall/store/clickhouse"
)

// makeRoom drops what other files with the same columns brought for the time span of the stretches.
// It comes before loading, or else the old events would hide new ones with the same ids.
func (l *loader) makeRoom(ctx context.Context, r *reading, stretches []stretch) error {
	if err := l.pipeline.flush(ctx); err != nil {
		return err
	}
	first, last := int64(math.MaxInt64), int64(0)
	for _, s := range stretches {
		err := r.eachJob(ctx, s, func(j job, _ int64) error {
			p := j.run(l.project.NewBlock())
			first, last = min(first, p.FirstTime), max(last, p.LastTime)
			return nil
		})
		if err != nil {
			return err
		}
	}
	others := l.ledger.during(first, last, func(o *outline) bool { return o.Source != r.source && o.Columns == r.columns })
	// The logs of several servers have the same columns and times, and an edited one replaces only itself.
	if own := slices.DeleteFunc(slices.Clone(others), func(source uint64) bool { return l.ledger.sources[source].Name != r.name }); len(own) > 0 && !r.plan.Export {
		others = own
	}
	if len(others) == 0 {
		if last > 0 && l.cursors == nil {
			l.options.Notify(r.label() + " replaces nothing: no file with the same columns has events in its time span.")
		}
		return nil
	}
	condition := fmt.Sprintf("source IN %s AND toUnixTimestamp64Milli(time) BETWEEN %d AND %d", clickhouse.NumberList(others), first, last)
	return l.project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		var count uint64
		if err := w.DB.Scan(ctx, "SELECT count() FROM events WHERE "+condition, nil, &count); err != nil {
			return err
		}
		if err := w.Remove(ctx, store.Removal{Condition: condition}); err != nil {
			return err
		}
		l.summary.Replaced += int64(count)
		// A mended file also takes the place of the lines that were rejected under its name.
		return w.DB.Exec(ctx, "DELETE FROM rejects WHERE source IN "+clickhouse.NumberList(others)+" AND name = @name", clickhouse.Named("name", r.name))
	})
}
