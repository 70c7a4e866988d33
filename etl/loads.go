package etl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"footfall/store"
)

// LoadInfo describes a load that has not been undone.
type LoadInfo struct {
	Number uint64    `ch:"number"`
	Stored time.Time `ch:"latest"`
	// Name is that of the first of its files.
	Name     string `ch:"first_name"`
	Files    uint64 `ch:"files"`
	Format   string `ch:"formats"`
	Lines    int64  `ch:"all_lines"`
	Events   int64  `ch:"all_events"`
	Rejected uint64 `ch:"open_rejected"`
}

// Loads lists the latest loads, the newest first.
func Loads(ctx context.Context, project *store.Project, limit int) ([]LoadInfo, error) {
	return store.Select[LoadInfo](ctx, project.DB, fmt.Sprintf(`
		SELECT load AS number, max(stored) AS latest, min(name) AS first_name, uniqExact(name) AS files,
			arrayStringConcat(arraySort(groupUniqArray(format)), ', ') AS formats,
			sum(lines) AS all_lines, sum(events) AS all_events, any(still_rejected) AS open_rejected
		FROM spans LEFT JOIN (SELECT load, count() AS still_rejected FROM open_rejects GROUP BY load) AS r USING (load)
		GROUP BY load ORDER BY load DESC LIMIT %d`, limit))
}

// Unload removes what a load stored, with its rejected lines that were loaded later, and settles the project.
// It returns the number of events that went.
func Unload(ctx context.Context, project *store.Project, number uint64) (events uint64, err error) {
	err = project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		var batches []uint64
		err := w.DB.Scan(ctx, fmt.Sprintf(`
			SELECT groupUniqArray(batch) FROM spans WHERE load = %[1]d OR batch IN (
				SELECT batch FROM spans ARRAY JOIN mended AS offset
				WHERE (source, offset) IN (SELECT source, offset FROM rejects WHERE load = %[1]d AND source != 0))`, number), nil, &batches)
		if err != nil {
			return err
		} else if len(batches) == 0 {
			return fmt.Errorf("load %d: %w", number, store.ErrNotFound)
		}
		if err := w.DB.Scan(ctx, "SELECT count() FROM events WHERE batch IN "+store.NumberList(batches), nil, &events); err != nil {
			return err
		}
		return w.Undo(ctx, batches)
	})
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return 0, err
	}
	// A load that is gone may be the work of an unload that was killed before it had settled.
	return events, cmp.Or(project.Settle(ctx), err)
}

// EachReject visits the lines that are still rejected, of one load or with number 0 of all, in the order of their files.
func EachReject(ctx context.Context, project *store.Project, number uint64, limit int, visit func(Reject) error) error {
	return project.DB.Each(ctx, fmt.Sprintf(`
		SELECT name, line, reason, detail, text FROM open_rejects WHERE %[1]d = 0 OR load = %[1]d
		ORDER BY load DESC, name, line LIMIT %[2]d`, number, limit), nil, func(row store.Row) error {
		var reject Reject
		if err := row.ScanStruct(&reject); err != nil {
			return err
		}
		return visit(reject)
	})
}
