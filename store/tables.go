package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Table describes a table that holds rows. Backups, erasure and rebuilds find their tables through it,
// so that a new table needs no change to them.
type Table struct {
	Name string `ch:"name" json:"name"`
	// Definition is what follows the name in its CREATE TABLE.
	Definition string `ch:"definition" json:"definition"`
	// Columns and Types leave out what ClickHouse computes by itself.
	Columns []string `ch:"columns" json:"-"`
	Types   []string `ch:"types" json:"-"`
}

// Tables lists the database's tables by name, without views and the record of migrations.
func (db *Database) Tables(ctx context.Context) ([]Table, error) {
	tables, err := db.ownTables(ctx)
	if err != nil || db.shards == nil {
		return tables, err
	}
	sharded, err := db.shards[0].ownTables(ctx)
	tables = append(tables, sharded...)
	slices.SortFunc(tables, func(a, b Table) int { return cmp.Compare(a.Name, b.Name) })
	return tables, err
}

func (db *Database) ownTables(ctx context.Context) ([]Table, error) {
	return Select[Table](ctx, db, `
		SELECT name, substring(create_table_query, position(create_table_query, '(')) AS definition, columns, types
		FROM system.tables AS t JOIN (
			SELECT table, groupArray(c.name) AS columns, groupArray(type) AS types FROM system.columns AS c
			WHERE database = currentDatabase() AND default_kind IN ('', 'DEFAULT') GROUP BY table
		) AS stored ON stored.table = t.name
		WHERE database = currentDatabase() AND engine LIKE '%MergeTree' AND name != 'schema_migrations' ORDER BY name`)
}

func (t Table) has(column string) bool { return slices.Contains(t.Columns, column) }

// create makes a table that no migration makes, such as those of a shop.
func (db *Database) create(ctx context.Context, t Table) error {
	if !databaseName.MatchString(t.Name) {
		return fmt.Errorf("%q cannot be the name of a table", t.Name)
	}
	return db.Exec(ctx, "CREATE TABLE IF NOT EXISTS "+t.Name+" "+t.Definition)
}

func (db *Database) execAll(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (db *Database) hasRows(ctx context.Context, table, condition string) (found bool, err error) {
	err = db.Scan(ctx, "SELECT true FROM "+table+" WHERE "+condition+" LIMIT 1", nil, &found)
	return found, err
}

// rewrite changes or deletes the rows that meet a condition, in the files themselves, and waits for it.
func (db *Database) rewrite(ctx context.Context, table, change, condition string) error {
	if found, err := db.hasRows(ctx, table, condition); err != nil || !found {
		return err
	}
	return db.Exec(WithSettings(ctx, Settings{"mutations_sync": 1}), "ALTER TABLE "+table+" "+change+" WHERE "+condition)
}

// dropDeletedRows rewrites the files in which a DELETE has only hidden rows.
func (db *Database) dropDeletedRows(ctx context.Context) error {
	return db.everywhere(func(holder *Database) error { return holder.dropOwnDeletedRows(ctx) })
}

func (db *Database) dropOwnDeletedRows(ctx context.Context) error {
	var statements []string
	err := db.Scan(ctx, `
		SELECT groupUniqArray(concat('ALTER TABLE ', table, ' APPLY DELETED MASK IN PARTITION ID ''', partition_id, ''''))
		FROM system.parts WHERE database = currentDatabase() AND active AND has_lightweight_delete`, nil, &statements)
	if err != nil {
		return err
	}
	return db.execAll(WithSettings(ctx, Settings{"mutations_sync": 1}), statements...)
}
