package etl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/derive"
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
	Rejected uint64 `ch:"open_rejected"`
	// Events counts those that are still stored: replacement, erasure and expiry lower it.
	Events int64 `ch:"kept_events"`
}

// Loads lists the latest loads, the newest first.
func Loads(ctx context.Context, project *store.Project, limit int) ([]LoadInfo, error) {
	// The range of days, two wider at each end for any zone, spares the scan what older loads brought.
	return clickhouse.Select[LoadInfo](ctx, project.DB, fmt.Sprintf(`
		WITH listed AS (SELECT * FROM spans WHERE load IN (SELECT DISTINCT load FROM spans ORDER BY load DESC LIMIT %d)),
			(SELECT (min(first_time), max(last_time)) FROM listed WHERE events > 0) AS span,
			kept AS (
				SELECT load, toInt64(sum(batch_events)) AS still_stored FROM (SELECT DISTINCT load, batch FROM listed) AS batches JOIN (
					SELECT batch, count() AS batch_events FROM events
					WHERE toUInt16(day) BETWEEN intDiv(span.1, 86400000) - 2 AND intDiv(span.2, 86400000) + 2 GROUP BY batch
				) AS counts USING (batch) GROUP BY load)
		SELECT listed.load AS number, max(stored) AS latest, min(name) AS first_name, uniqExact(name) AS files,
			arrayStringConcat(arraySort(groupUniqArray(format)), ', ') AS formats,
			sum(lines) AS all_lines, any(still_stored) AS kept_events, any(still_rejected) AS open_rejected
		FROM listed LEFT JOIN kept ON kept.load = listed.load
			LEFT JOIN (SELECT load, count() AS still_rejected FROM open_rejects GROUP BY load) AS r ON r.load = listed.load
		GROUP BY number ORDER BY number DESC`, limit))
}

// Command spells a command about one load. Every project numbers its loads from 1, so a hint that left the
// project out would lead to another project's load.
func Command(verb string, project *store.Project, number uint64) string {
	command := fmt.Sprintf("footfall %s %d", verb, number)
	if project.Name != store.DefaultProject {
		command += " --project " + project.Name
	}
	return command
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
			return fmt.Errorf("load %d: %w", number, catalog.ErrNotFound)
		}
		if err := w.DB.Scan(ctx, "SELECT count() FROM events WHERE batch IN "+clickhouse.NumberList(batches), nil, &events); err != nil {
			return err
		}
		return w.Undo(ctx, batches)
	})
	if err != nil && !errors.Is(err, catalog.ErrNotFound) {
		return 0, err
	}
	// A load that is gone may be the work of an unload that was killed before it had settled.
	return events, cmp.Or(derive.RunDerivations(ctx, project), err)
}

// EachReject visits the lines that are still rejected, of one load or with number 0 of all, in the order of their files.
func EachReject(ctx context.Context, project *store.Project, number uint64, limit int, visit func(Reject) error) error {
	return project.DB.Each(ctx, fmt.Sprintf(`
		SELECT name, line, reason, detail, text FROM open_rejects WHERE %[1]d = 0 OR load = %[1]d
		ORDER BY load DESC, name, line LIMIT %[2]d`, number, limit), nil, func(row clickhouse.Row) error {
		var reject Reject
		if err := row.ScanStruct(&reject); err != nil {
			return err
		}
		return visit(reject)
	})
}
