package overlap

import (
	"context"
	"fmt"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
)

// The ways in which a source can have changed, the most far-reaching last.
const (
	grown   = "grown"
	fresh   = "new"
	reduced = "reduced"
)

// change sums up a source's rows of overlaps_due.
type change struct {
	Period
	Source uint64 `ch:"source"`
	Kind   string `ch:"kind"`
}

// Arrival is a stretch of a file that is stored with a batch.
type Arrival struct {
	Period
	Source uint64
	// New says that nothing of the file was there before this load.
	New bool
}

// NoteArrivals records, before a batch's spans are stored, which of its sources meet another in time.
// It reports whether any does.
func NoteArrivals(ctx context.Context, w *store.Writer, batch uint64, arrivals []Arrival) (bool, error) {
	sources, all := map[uint64]Arrival{}, Period{First: 1 << 62}
	for _, a := range arrivals {
		if earlier, found := sources[a.Source]; found {
			a.Period = a.joined(earlier.Period)
		}
		sources[a.Source], all = a, all.joined(a.Period)
	}
	others, err := clickhouse.Select[change](ctx, w.DB, fmt.Sprintf(`
		SELECT source, min(first_time) AS first, max(last_time) AS last FROM spans
		WHERE first_time <= %d AND last_time >= %d GROUP BY source`, all.Last, all.First))
	if err != nil {
		return false, err
	}
	for _, a := range sources {
		others = append(others, change{Period: a.Period, Source: a.Source})
	}
	var rows [][]any
	for _, a := range sources {
		kind := grown
		if a.New {
			kind = fresh
		}
		for _, other := range others {
			if other.Source != a.Source && other.meets(a.Period) {
				rows = append(rows, []any{a.Source, kind, a.First, a.Last, batch})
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
		SELECT source, toString(max(change)) AS kind, min(first_time) AS first, max(last_time) AS last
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

// abandonedAfter is how long a source must have rested before serve takes its loader for dead.
// An undo holds the write lock until it has settled, so what it leaves need not wait.
const abandonedAfter = 2 * time.Minute

// Derivation finishes the comparisons that an interrupted load or undo has left.
var Derivation = store.Derivation{
	Name: "overlaps", Every: time.Minute,
	Run: func(ctx context.Context, p *store.Project) error { return settleDue(ctx, p, "true") },
	RunLive: func(ctx context.Context, p *store.Project) error {
		left := fmt.Sprintf("max(change) = 'reduced' OR max(stored) < now() - %.0f", abandonedAfter.Seconds())
		return settleDue(ctx, p, left)
	},
}

func settleDue(ctx context.Context, p *store.Project, having string) error {
	if changes, err := readChanges(ctx, p.DB, having); err != nil || len(changes) == 0 {
		return err
	}
	return p.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		_, err := settle(ctx, w, having, Load{})
		return err
	})
}

// SettleAll brings the events in line with every change that has been noted.
func SettleAll(ctx context.Context, w *store.Writer) error {
	_, err := settle(ctx, w, "true", Load{})
	return err
}
