package store

import (
	"context"
	"slices"

	"footfall/store/clickhouse"
	"footfall/store/property/layout"
	"footfall/store/schema"
)

// layoutRow is a row of property_columns. It is written before its columns are added, and again as ready
// afterwards, so that the next writer can finish an interrupted change and no column is ever unaccounted for.
type layoutRow struct {
	layout.Column
	Ready   bool   `ch:"ready"`
	Version uint64 `ch:"version"`
}

// storedLayout is what property_columns holds. The first ready of its columns exist in every table.
type storedLayout struct {
	columns layout.Layout
	ready   int
	version uint64
}

func readLayout(ctx context.Context, db *clickhouse.Database) (stored storedLayout, err error) {
	rows, err := clickhouse.Select[layoutRow](ctx, db,
		"SELECT * EXCEPT position FROM property_columns FINAL ORDER BY position")
	for _, row := range rows {
		stored.columns, stored.version = append(stored.columns, row.Column), row.Version
		if row.Ready {
			stored.ready++
		}
	}
	return stored, err
}

// Layout reads where the properties of events lie.
func (p *Project) Layout(ctx context.Context) (layout.Layout, error) {
	stored, err := readLayout(ctx, p.DB)
	return stored.columns[:stored.ready], err
}

// ChangeLayout stores what change makes of a copy of the layout, and adds the columns that it appends.
// Those begin as Moving, since the overflow may hold their names.
func (w *Writer) ChangeLayout(ctx context.Context, change func(layout.Layout) layout.Layout) (layout.Layout, error) {
	stored, err := readLayout(ctx, w.DB)
	if err != nil {
		return nil, err
	}
	changed := change(slices.Clone(stored.columns))
	for i := len(stored.columns); i < len(changed); i++ {
		changed[i].Moving = true
	}
	if !slices.Equal(changed, stored.columns) {
		stored.columns = changed
		if err := w.saveLayout(ctx, &stored); err != nil {
			return nil, err
		}
	}
	if stored.ready == len(changed) {
		return changed, nil
	}
	if err := addColumns(ctx, w.DB, changed); err != nil {
		return nil, err
	}
	stored.ready = len(changed)
	return changed, w.saveLayout(ctx, &stored)
}

// CompleteLayout adds the columns that an interrupted change has left out.
func (w *Writer) CompleteLayout(ctx context.Context) error {
	_, err := w.ChangeLayout(ctx, func(same layout.Layout) layout.Layout { return same })
	return err
}

func (w *Writer) saveLayout(ctx context.Context, stored *storedLayout) error {
	defer w.DB.PropertyCache.Writing()()
	stored.version++
	var rows [][]any
	for i, c := range stored.columns {
		rows = append(rows, []any{
			uint16(i), stored.version, i < stored.ready,
			c.Name, c.Text, c.Number, c.LowCardinality, c.Summed, c.Moving, c.AllNumbers,
		})
	}
	return w.DB.Insert(ctx, schema.LayoutTable, rows...)
}

// AddRecordedColumns gives a database whose property_columns was copied from another the columns that it lists.
func AddRecordedColumns(ctx context.Context, db *clickhouse.Database) error {
	stored, err := readLayout(ctx, db)
	if err != nil || len(stored.columns) == 0 {
		return err
	}
	return addColumns(ctx, db, stored.columns)
}

func addColumns(ctx context.Context, db *clickhouse.Database, columns layout.Layout) error {
	if err := db.Define(ctx, "events_by_name", columns.AlterCopySQL()); err != nil {
		return err
	}
	return db.Define(ctx, "events", columns.AlterEventsSQL())
}
