package shop

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/etl/sheet"
	"footfall/store/mysqldb"
)

// liveTable is a business table in MySQL. Its layout points into the columns that are selected.
type liveTable struct {
	layout
	name     string
	selected []liveColumn
}

type liveColumn struct{ name, dataType string }

func (l *loader) readMySQL(ctx context.Context, address string) error {
	db, err := mysqldb.Open(ctx, address)
	if err != nil {
		return err
	}
	defer db.Close()
	started := time.Now()
	// One snapshot for all tables, so that no line is read without its order.
	snapshot, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = snapshot.Rollback() }()
	found, layouts, err := findLiveTables(ctx, snapshot)
	if err != nil {
		return fmt.Errorf("%s: %w", db.Name, err)
	}
	if err := l.announce(ctx, layouts); err != nil {
		return err
	}
	var batches []*batch
	for _, t := range found {
		b, err := l.readLiveTable(ctx, snapshot, t, started)
		if err != nil {
			return fmt.Errorf("%s, table %s: %w", db.Name, t.name, err)
		}
		batches = append(batches, b)
	}
	// A load stands for the whole database, so that undoing an earlier one leaves the unchanged tables too.
	for _, b := range batches {
		if l.summary.Number != 0 && !b.recorded && l.origins[b.key] != nil {
			if err := b.record(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func findLiveTables(ctx context.Context, snapshot *sql.Tx) (found []liveTable, layouts []layout, err error) {
	names, columns, err := listColumns(ctx, snapshot)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range tables {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, t.name) })
		if i < 0 {
			i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, "ods_"+t.name) })
		}
		if i < 0 {
			continue
		}
		live, offered := liveTable{name: names[i]}, columns[names[i]]
		live.layout, err = newLayout(t, func(name string) int {
			return slices.IndexFunc(offered, func(c liveColumn) bool { return sheet.Key(c.name) == sheet.Key(name) })
		})
		if err != nil {
			return nil, nil, err
		}
		// Only the columns in use are selected, so personal data never leaves MySQL.
		for column, at := range live.cells {
			if at >= 0 {
				live.cells[column], live.selected = len(live.selected), append(live.selected, offered[at])
			}
		}
		found, layouts = append(found, live), append(layouts, live.layout)
	}
	if found == nil {
		err = fmt.Errorf("this user can read no business table there, such as %s", tables[0].name)
	}
	return found, layouts, err
}

func listColumns(ctx context.Context, snapshot *sql.Tx) (names []string, columns map[string][]liveColumn, err error) {
	rows, err := snapshot.QueryContext(ctx, `
		SELECT table_name, column_name, LOWER(data_type) FROM information_schema.columns
		WHERE table_schema = DATABASE()`)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	columns = map[string][]liveColumn{}
	for rows.Next() {
		var name string
		var c liveColumn
		if err := rows.Scan(&name, &c.name, &c.dataType); err != nil {
			return nil, nil, err
		}
		if columns[name] = append(columns[name], c); len(columns[name]) == 1 {
			names = append(names, name)
		}
	}
	return names, columns, rows.Err()
}
