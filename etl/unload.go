package etl

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"footfall/etl/overlap"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/schema"
)

// Undone says what an undo changed.
type Undone struct {
	// Removed counts the load's events. Restored counts those of other loads that count now: the same
	// events in other files, and those that it had replaced.
	Removed, Restored uint64
}

// Unload leaves the project as if a load had never been, and settles it. Its rejected lines that were loaded
// later go with it.
func Unload(ctx context.Context, project *store.Project, number uint64) (undone Undone, err error) {
	err = project.Write(ctx, func(ctx context.Context, w *store.Writer) (err error) {
		undone, err = unload(ctx, w, number)
		return err
	})
	if err != nil && !errors.Is(err, catalog.ErrNotFound) {
		return Undone{}, err
	}
	// A load that is gone may be the work of an unload that was killed before it had settled.
	return undone, cmp.Or(derive.RunDerivations(ctx, project), err)
}

func unload(ctx context.Context, w *store.Writer, number uint64) (undone Undone, err error) {
	// A file that has grown since is a file of the later load too, which therefore inherits its lines.
	var inherited, heirs, batches []uint64
	err = w.DB.Scan(ctx, fmt.Sprintf(`
		SELECT groupArray(source), groupArray(heir) FROM (
			SELECT source, minIf(load, load > %d) AS heir FROM spans WHERE end > 0
			GROUP BY source HAVING max(load = %[1]d) AND heir > 0)`, number), nil, &inherited, &heirs)
	if err != nil {
		return undone, err
	}
	err = w.DB.Scan(ctx, fmt.Sprintf(`
		SELECT groupUniqArray(batch) FROM spans WHERE load = %d OR batch IN (
			SELECT batch FROM spans ARRAY JOIN mended AS offset WHERE (source, offset) IN (
				SELECT source, offset FROM rejects WHERE load = %[1]d AND source != 0 AND source NOT IN %s))`,
		number, clickhouse.NumberList(inherited)), nil, &batches)
	if err != nil {
		return undone, err
	} else if len(batches) == 0 {
		return undone, fmt.Errorf("load %d: %w", number, catalog.ErrNotFound)
	}
	var others, after uint64
	own := "batch IN " + clickhouse.NumberList(batches)
	err = w.DB.Scan(ctx, "SELECT countIf("+own+"), countIf(NOT "+own+") FROM events", nil, &undone.Removed, &others)
	if err != nil {
		return undone, err
	}
	if err := undoBatches(ctx, w, batches, inherited, heirs); err != nil {
		return undone, err
	}
	err = w.DB.Scan(ctx, "SELECT count() FROM events", nil, &after)
	undone.Restored = max(after, others) - others
	return undone, err
}

// undoBatches removes batches, except for some sources, each of which goes to the load that is its heir.
func undoBatches(ctx context.Context, w *store.Writer, batches, inherited, heirs []uint64) error {
	undone, ofInherited := "batch IN "+clickhouse.NumberList(batches), "source IN "+clickhouse.NumberList(inherited)
	if err := overlap.NoteRemoval(ctx, w, undone); err != nil {
		return err
	}
	// A file that is loaded again later must not find itself replaced.
	gone := "source IN (SELECT source FROM spans GROUP BY source HAVING min(" + undone + "))"
	if err := w.DB.Rewrite(ctx, "replacements", "DELETE", gone); err != nil {
		return err
	}
	var kept []store.Kept
	if len(inherited) > 0 {
		toHeir := fmt.Sprintf("transform(source, CAST(%s AS Array(UInt64)), CAST(%s AS Array(UInt64)), load) AS load",
			clickhouse.NumberList(inherited), clickhouse.NumberList(heirs))
		kept = []store.Kept{
			{Table: "events", Condition: ofInherited},
			{Table: schema.HeldTable, Condition: ofInherited},
			{Table: "spans", Condition: ofInherited, Change: toHeir},
			{Table: "rejects", Condition: ofInherited, Change: toHeir},
			{Table: "replacements", Condition: "successor IN " + clickhouse.NumberList(inherited)},
			// These name no source, so those of a whole batch stay.
			{Table: "known_users", Condition: "batch IN (SELECT batch FROM spans WHERE " + ofInherited + ")"},
		}
		for _, table := range []string{"links", "traits", "lookup_values"} {
			for _, table := range []string{table, "held_" + table} {
				kept = append(kept, store.Kept{Table: table, Condition: overlap.OfSpansSQL(ofInherited)})
			}
		}
	}
	if err := w.Undo(ctx, batches, kept...); err != nil {
		return err
	}
	return overlap.SettleAll(ctx, w)
}
