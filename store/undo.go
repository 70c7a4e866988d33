package store

import (
	"context"
	"fmt"

	"footfall/store/clickhouse"
)

// Kept selects rows of a table that outlast their batch.
type Kept struct {
	Table, Condition string
	// Change, if set, is an item of a REPLACE, such as "7 AS load".
	Change string
}

// Undo removes whole batches, with everything attached to them. The kept rows move into a new batch first.
func (w *Writer) Undo(ctx context.Context, batches []uint64, kept ...Kept) error {
	if len(batches) == 0 {
		return nil
	}
	undone := "batch IN " + clickhouse.NumberList(batches)
	if len(kept) == 0 {
		return w.Remove(ctx, Removal{Condition: undone, Batches: batches})
	}
	batch := w.NextNumber()
	copies := entry{Number: batch, Condition: fmt.Sprint("batch = ", batch), Batches: []uint64{batch}}
	err := w.DB.Scan(ctx, "SELECT arraySort(groupUniqArray(day)) FROM events WHERE "+undone, nil, &copies.Days)
	if err != nil {
		return err
	}
	if err := w.record(ctx, copies); err != nil {
		return err
	}
	for _, k := range kept {
		changes := fmt.Sprint(batch, " AS batch")
		if k.Change != "" {
			changes += ", " + k.Change
		}
		err := w.DB.Exec(clickhouse.WithSettings(ctx, clickhouse.LowMemoryInserts), fmt.Sprintf(
			"INSERT INTO %[1]s SELECT * REPLACE (%[2]s) FROM (SELECT * FROM %[1]s WHERE %[3]s AND (%[4]s))",
			k.Table, changes, undone, k.Condition))
		if err != nil {
			return err
		}
	}
	originals := entry{Number: w.NextNumber(), Days: copies.Days, Condition: undone, Batches: batches}
	if err := w.proceed(ctx, copies, originals); err != nil {
		return err
	}
	return w.erase(ctx, originals)
}
