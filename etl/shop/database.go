package shop

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"footfall/etl/sheet"
)

// liveTable is a business table in a database. Its layout points into the columns that are selected.
type liveTable struct {
	layout
	dialect  *dialect
	name     string
	selected []liveColumn
}

type liveColumn struct{ name, dataType string }

func (l *loader) readDatabase(ctx context.Context, address string) error {
	db, err := connect(ctx, address)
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
	found, err := l.findLiveTables(ctx, snapshot, dialectOf(address))
	if err != nil {
		return fmt.Errorf("%s: %w", l.source, err)
	}
	var layouts []layout
	for _, t := range found {
		layouts = append(layouts, t.layout)
	}
	if err := l.announce(ctx, layouts); err != nil {
		return err
	}
	var batches []*batch
	for _, t := range found {
		b, err := l.readLiveTable(ctx, snapshot, t, started)
		if err != nil {
			return fmt.Errorf("%s, table %s: %w", l.source, t.name, err)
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

func (l *loader) findLiveTables(ctx context.Context, snapshot *sql.Tx, d *dialect) (found []liveTable, err error) {
	columns, err := d.listColumns(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	names, mapping := sortedKeys(columns), l.options.Mapping
	for _, t := range tables {
		i := firstFound(mapping.tableNames(t), func(name string) int { return indexOfName(names, name) })
		if mapped := mapping.Tables[t.name]; i < 0 && mapped != "" {
			return nil, fmt.Errorf("this user can read no table %s there, which the mapping names", mapped)
		} else if i < 0 {
			continue
		}
		live, offered := liveTable{dialect: d, name: names[i]}, columns[names[i]]
		var offeredNames []string
		for _, c := range offered {
			offeredNames = append(offeredNames, c.name)
		}
		live.layout, err = newLayout(t, mapping, func(name string) int { return indexOfName(offeredNames, name) })
		if err != nil {
			return nil, err
		}
		// Only the columns in use are selected, so personal data never leaves the database.
		for column, at := range live.cells {
			if at >= 0 {
				live.cells[column], live.selected = len(live.selected), append(live.selected, offered[at])
			}
		}
		found = append(found, live)
	}
	if found == nil {
		err = fmt.Errorf("this user can read no business table there, such as %s: "+
			"if the shop has other names, give them with --mapping", tables[0].name)
	}
	return found, err
}

// indexOfName finds a name by any of its spellings, as in the header of a file.
func indexOfName(names []string, name string) int { return (&sheet.Layout{Header: names}).Column(name) }

func (d *dialect) listColumns(ctx context.Context, snapshot *sql.Tx) (map[string][]liveColumn, error) {
	rows, err := snapshot.QueryContext(ctx, d.columnsSQL)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns := map[string][]liveColumn{}
	for rows.Next() {
		var table string
		var c liveColumn
		if err := rows.Scan(&table, &c.name, &c.dataType); err != nil {
			return nil, err
		}
		columns[table] = append(columns[table], c)
	}
	return columns, rows.Err()
}
