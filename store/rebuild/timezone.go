// Package rebuild builds a project again in a new database, for a change that touches every row.
package rebuild

import (
	"context"
	"fmt"
	"slices"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/privacy"
	"footfall/store/schema"
)

// InTimezone builds the project again in a new database and then switches to it. Until then reports
// read the old one, and writers wait. Afterwards p is out of date.
func InTimezone(ctx context.Context, p *store.Project, zone string) error {
	if err := store.CheckTimezone(zone); err != nil || zone == p.Timezone {
		return err
	}
	return p.Store.WithScratch(ctx, func(scratch *store.Scratch) error {
		return p.Freeze(ctx, func(ctx context.Context, w *store.Writer) error {
			next, err := w.Stage(ctx, scratch, zone)
			if err == nil {
				err = fill(ctx, w, next)
			}
			if err != nil {
				return fmt.Errorf("rebuilding project %s: %w", p.Name, err)
			}
			return w.Update(ctx, func(info *store.ProjectInfo) { info.Database, info.Timezone = next.Database, zone })
		})
	})
}

func fill(ctx context.Context, w *store.Writer, next *store.Project) error {
	if err := w.CompleteLayout(ctx); err != nil {
		return err
	}
	tables, err := w.DB.Tables(ctx)
	if err != nil {
		return err
	}
	dates, err := planRedating(ctx, w.Project, next.Location, eventTimes(w.Project))
	if err != nil {
		return err
	}
	rowsOf := func(table, columns string) string {
		return fmt.Sprintf("SELECT %s FROM %s.%s", columns, w.Database, table)
	}
	for _, t := range slices.DeleteFunc(tables, isRebuilt) {
		if err := next.DB.Create(ctx, t); err != nil {
			return err
		}
		columns := dates.columnsSQL(t.Name)
		if holdsShopRows(t) {
			if columns, err = shopColumnsSQL(ctx, w.Project, next.Location, t); err != nil {
				return err
			}
		}
		if err := next.DB.Exec(ctx, "INSERT INTO "+t.Name+" "+rowsOf(t.Name, columns)); err != nil {
			return err
		}
	}
	if err := store.AddRecordedColumns(ctx, next.DB); err != nil {
		return err
	}
	err = next.DB.ExecAll(clickhouse.WithSettings(ctx, clickhouse.LowMemoryInserts),
		fmt.Sprintf("INSERT INTO events SELECT * REPLACE (%s AS day, toUInt8(intDiv(%s %% %d, 3600)) AS hour) FROM (%s)",
			next.LocalDaySQL("time"), next.LocalSecondSQL("time"), calendar.SecondsPerDay,
			rowsOf("events", dates.columnsSQL("events"))),
		// These two tell the derivations that every day, and every business table, has changed.
		fmt.Sprintf("INSERT INTO journal (number, closed, days) SELECT %d, true, groupUniqArray(day) FROM events",
			w.NextNumber()),
		"INSERT INTO shop_due (source) SELECT '*' FROM shop_notes WHERE JSONLength(body, 'loaded') > 0 LIMIT 1")
	if err != nil {
		return err
	}
	// Without the old database's tag, or the new one's writers would end queries that are not theirs.
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"log_comment": ""})
	if err := derive.Run(ctx, next, w.Store.Derivations.After(privacy.Derivation.Name)...); err != nil {
		return err
	}
	return derive.MergeViews(ctx, next.DB)
}

func isRebuilt(t clickhouse.Table) bool {
	declared, _ := schema.Find(t.Name)
	return declared.Is(schema.Rebuilt)
}
