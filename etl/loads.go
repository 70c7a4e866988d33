package etl

import (
	"context"
	"fmt"
	"math"
	"time"

	"footfall/etl/overlap"
	"footfall/store"
	"footfall/store/clickhouse"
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
	// Read counts the events that its lines gave. Events counts those that count now, Shared those that count
	// through another file or id, and Replaced those that gave way to a later version.
	Read     int64 `ch:"all_events"`
	Events   int64 `ch:"kept_events"`
	Shared   int64 `ch:"shared_events"`
	Replaced int64 `ch:"replaced_events"`
}

// Erased counts the rest of the events that were read: they have expired, or their user was erased.
func (l LoadInfo) Erased() int64 { return max(0, l.Read-l.Events-l.Shared-l.Replaced) }

// Loads lists the latest loads, the newest first.
func Loads(ctx context.Context, project *store.Project, limit int) ([]LoadInfo, error) {
	return LoadsBefore(ctx, project, math.MaxUint64, limit)
}

// LoadsBefore is Loads for those with a lower number than one that is given.
func LoadsBefore(ctx context.Context, project *store.Project, before uint64, limit int) ([]LoadInfo, error) {
	replaced, err := overlap.ReplacedSQL(ctx, project.DB)
	if err != nil {
		return nil, err
	}
	// The range of days, two wider at each end for any zone, spares the scan what older loads brought.
	return clickhouse.Select[LoadInfo](ctx, project.DB, fmt.Sprintf(`
		WITH listed AS (
				SELECT * FROM spans WHERE load IN (SELECT DISTINCT load FROM spans WHERE load < %d ORDER BY load DESC LIMIT %d)),
			(SELECT (min(first_time), max(last_time)) FROM listed WHERE last_time > 0) AS span,
			kept AS (
				SELECT load, toInt64(sum(counting)) AS all_counting, toInt64(sum(held - replaced)) AS all_shared,
					toInt64(sum(replaced)) AS all_replaced
				FROM (SELECT DISTINCT load, batch FROM listed) AS batches JOIN (
					SELECT batch, count() AS counting, toUInt64(0) AS held, toUInt64(0) AS replaced FROM events
					WHERE toUInt16(day) BETWEEN intDiv(span.1, 86400000) - 2 AND intDiv(span.2, 86400000) + 2 GROUP BY batch
					UNION ALL SELECT batch, 0, count(), countIf(%s) FROM held_events GROUP BY batch
				) AS counts USING (batch) GROUP BY load)
		SELECT listed.load AS number, max(stored) AS latest, min(name) AS first_name, uniqExact(name) AS files,
			arrayStringConcat(arraySort(groupUniqArray(format)), ', ') AS formats, sum(lines) AS all_lines,
			sum(events) AS all_events, any(all_counting) AS kept_events, any(all_shared) AS shared_events,
			any(all_replaced) AS replaced_events, any(still_rejected) AS open_rejected
		FROM listed LEFT JOIN kept ON kept.load = listed.load
			LEFT JOIN (SELECT load, count() AS still_rejected FROM open_rejects GROUP BY load) AS r ON r.load = listed.load
		GROUP BY number ORDER BY number DESC`, before, limit, replaced))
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
