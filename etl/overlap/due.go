package overlap

import (
	"context"
	"fmt"

	"footfall/store"
	"footfall/store/clickhouse"
)

// The ways in which a source can have changed, the most far-reaching last.
const (
	grown   = "grown"
	fresh   = "new"
	reduced = "reduced"
)

// accepted is the condition, over a source's rows of overlaps_due, that it cannot be refused any more.
const accepted = "countIf(change = 'new') = 0"

// change sums up a source's rows of overlaps_due.
type change struct {
	Period
	Source uint64 `ch:"source"`
	Kind   string `ch:"kind"`
	// New says that it has yet to be accepted, whatever else has happened to it.
	New bool `ch:"is_new"`
}

// Arrival is a stretch of a file that is stored with a batch.
type Arrival struct {
	Period
	Source uint64
	Events int64
	// New says that nothing of the file was there before this load.
	New bool
}

// NoteArrivals records, before a batch's spans are stored, which of its sources meet another in time, or are new
// and may be a copy of another. It reports whether any is.
func NoteArrivals(ctx context.Context, w *store.Writer, batch uint64, arrivals []Arrival) (bool, error) {
	arrived, isNew, all := map[uint64]*source{}, map[uint64]bool{}, Period{First: 1 << 62}
	add := func(id uint64, period Period, events int64) {
		if arrived[id] == nil {
			arrived[id] = &source{ID: id, Period: period, Zone: w.Location.String()}
		}
		arrived[id].Period, arrived[id].Events = arrived[id].joined(period), arrived[id].Events+events
	}
	for _, a := range arrivals {
		if add(a.Source, a.Period, a.Events); a.New {
			isNew[a.Source] = true
		}
		all = all.joined(a.Period)
	}
	// A log that only grows, as a followed one does all day, reads no more than the spans of its own time.
	others, err := clickhouse.Select[source](ctx, w.DB, fmt.Sprintf(`
		SELECT source, min(first_time) AS first, max(last_time) AS last, sum(events) AS all_events,
			toString(argMin(zone, batch)) AS first_zone
		FROM spans WHERE %t OR first_time <= %d AND last_time >= %d GROUP BY source`, len(isNew) > 0, all.Last, all.First))
	if err != nil {
		return false, err
	}
	for _, stored := range others {
		if isNew[stored.ID] {
			add(stored.ID, stored.Period, stored.Events)
		}
	}
	for _, a := range arrived {
		others = append(others, *a)
	}
	var rows [][]any
	for id, a := range arrived {
		kind := grown
		if isNew[id] {
			kind = fresh
		}
		for i := range others {
			if other := &others[i]; other.ID != id && (other.meets(a.Period) || isNew[id] && (pair{other, a}).mayBeCopy()) {
				rows = append(rows, []any{id, kind, a.First, a.Last, batch})
				break
			}
		}
	}
	return len(rows) > 0, w.DB.Insert(ctx, "overlaps_due (source, change, first_time, last_time, batch)", rows...)
}

// NoteRemoval records that the spans which meet a condition are about to go. What their sources have replaced
// may then come back.
func NoteRemoval(ctx context.Context, w *store.Writer, spans string) error {
	return w.DB.Exec(ctx, fmt.Sprintf(`
		INSERT INTO overlaps_due (source, change, first_time, last_time)
		SELECT source, 'reduced', min(first_time), max(last_time) FROM spans
		WHERE source IN (SELECT source FROM spans WHERE %[1]s)
			OR source IN (SELECT source FROM replacements WHERE successor IN (SELECT source FROM spans WHERE %[1]s))
		GROUP BY source`, spans))
}

// readChanges lists the changed sources that meet a condition over their rows of overlaps_due.
func readChanges(ctx context.Context, db *clickhouse.Database, having string) (map[uint64]change, error) {
	listed, err := clickhouse.Select[change](ctx, db, `
		SELECT source, toString(max(change)) AS kind, min(first_time) AS first, max(last_time) AS last,
			toBool(NOT `+accepted+`) AS is_new
		FROM overlaps_due GROUP BY source HAVING `+having)
	changes := map[uint64]change{}
	for _, c := range listed {
		changes[c.Source] = c
	}
	return changes, err
}

// clearChanges mostly empties the table, which is much quicker than a DELETE.
func clearChanges(ctx context.Context, db *clickhouse.Database, sources []uint64) error {
	done := "source IN " + clickhouse.NumberList(sources)
	others, err := db.HasRows(ctx, "overlaps_due", "NOT "+done)
	if err != nil {
		return err
	} else if others {
		return db.Delete(ctx, "overlaps_due", done)
	}
	return db.Exec(ctx, "TRUNCATE TABLE overlaps_due")
}

// IsDue reports whether there is a change to settle. While a load is under way, only losses count.
func IsDue(ctx context.Context, db *clickhouse.Database, loading bool) (bool, error) {
	return db.HasRows(ctx, "overlaps_due", fmt.Sprintf("change = 'reduced' OR NOT %t", loading))
}

// SettleAll brings the events in line with every change that has been noted, other than those of new files.
func SettleAll(ctx context.Context, w *store.Writer) error {
	_, err := settle(ctx, w, accepted, Load{})
	return err
}

// SettleAbandoned is SettleAll for new files too, when no loader is at work. If it returns sources, those would have
// stopped their loads, and it has changed nothing.
func SettleAbandoned(ctx context.Context, w *store.Writer) (refused []uint64, err error) {
	result, err := settle(ctx, w, "true", Load{})
	for _, conflict := range result.Conflicts {
		refused = append(refused, conflict.Source)
	}
	return refused, err
}
