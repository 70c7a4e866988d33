package shop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
)

// LoadInfo describes a load of business tables that has not been undone.
type LoadInfo struct {
	Number uint64    `ch:"load"`
	Stored time.Time `ch:"latest"`
	// Source is a path, or an address without its login.
	Source string `ch:"name"`
	// Origins counts the files, or the tables in a database.
	Origins  uint64 `ch:"origins"`
	Rows     uint64 `ch:"all_rows"`
	Rejected uint64 `ch:"all_rejected"`
}

// Loads lists the latest of the loads with a lower number than before, the newest first.
func Loads(ctx context.Context, project *store.Project, before uint64, limit int) ([]LoadInfo, error) {
	return clickhouse.Select[LoadInfo](ctx, project.DB, fmt.Sprintf(`
		SELECT load, max(stored) AS latest, max(source) AS name, countIf(source != '') AS origins,
			sum(rows) AS all_rows, sum(rejected) AS all_rejected
		FROM shop_loads FINAL WHERE load < %d GROUP BY load ORDER BY load DESC LIMIT %d`, before, limit))
}

func knownOrigins(ctx context.Context, db *clickhouse.Database) (map[uint64][]string, error) {
	origins := map[uint64][]string{}
	return origins, db.Each(ctx, "SELECT origin, argMax(columns, load) FROM shop_loads GROUP BY origin", nil,
		func(row clickhouse.Row) error {
			var key uint64
			var columns []string
			err := row.Scan(&key, &columns)
			origins[key] = columns
			return err
		})
}

// recordIfNew records an origin that brings rows, or only columns: an empty table of refunds says that there are none.
// One whose every row is rejected says nothing.
func (b *batch) recordIfNew(ctx context.Context, bringsRows bool) error {
	bringsColumns := !slices.Equal(b.origins[b.key], b.names()) && (b.rows > 0 || b.rejected == 0)
	if !bringsRows && !bringsColumns {
		return nil
	}
	return b.record(ctx)
}

// record enters the origin under the load's number. It comes before the rows, so that all of them can be undone.
func (b *batch) record(ctx context.Context) (err error) {
	if b.summary.Number == 0 {
		if b.summary.Number, err = newLoadNumber(ctx, b.project); err != nil {
			return err
		}
	}
	if b.staged && !b.live {
		if err := b.undoIfInterrupted(ctx, b.summary.Number); err != nil {
			return err
		}
	}
	err = insertRecords(ctx, b.project.DB,
		[]any{b.summary.Number, b.key, b.source, b.table.name, b.names(), b.rows, b.rejected})
	if err != nil {
		return err
	}
	b.recorded = true
	before := b.shop
	b.shop.Loaded = slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Loaded, b.names()))))
	if len(b.shop.Loaded) == len(before.Loaded) {
		return nil
	}
	if len(before.Loaded) == 0 || before.FromEvents() != b.shop.FromEvents() {
		if err := markAllDue(ctx, b.project.DB); err != nil {
			return err
		}
		b.allDue = true
	}
	return b.project.SaveShop(ctx, b.shop)
}

// undoIfInterrupted names the load that is to be undone unless this is called again with 0. What a corrected export
// takes away is known only when all its files are stored, and a later load could not tell what they had replaced.
func (l *loader) undoIfInterrupted(ctx context.Context, number uint64) error {
	if l.shop.Undoing == number {
		return nil
	}
	l.shop.Undoing = number
	return l.project.SaveShop(ctx, l.shop)
}

func insertRecords(ctx context.Context, db *clickhouse.Database, records ...[]any) error {
	return db.Insert(ctx, "shop_loads (load, origin, source, table_name, columns, rows, rejected)", records...)
}

func newLoadNumber(ctx context.Context, project *store.Project) (number uint64, err error) {
	err = project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		number, err = w.NextLoadNumber(ctx)
		return err
	})
	return number, err
}
