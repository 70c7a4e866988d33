package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Table describes a table that holds rows, as the server has it now.
type Table struct {
	Name string `ch:"name" json:"name"`
	// Definition is what follows the name in its CREATE TABLE.
	Definition string `ch:"definition" json:"definition"`
	// Columns and Types leave out what ClickHouse computes by itself.
	Columns []string `ch:"columns" json:"-"`
	Types   []string `ch:"types" json:"-"`
	// Exported, if set, is the condition for the rows that Export reads.
	Exported string `json:"-"`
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

// Create makes a table that no migration makes, such as those of a shop.
func (db *Database) Create(ctx context.Context, t Table) error {
	if !IsIdentifier(t.Name) {
		return fmt.Errorf("%q cannot be the name of a table", t.Name)
	}
	return db.Alter(ctx, t.Name, "CREATE TABLE IF NOT EXISTS "+t.Name+" "+t.Definition)
}

// ExecAll runs statements in order, until one fails.
func (db *Database) ExecAll(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// HasRows reports whether any row of a table meets a condition.
func (db *Database) HasRows(ctx context.Context, table, condition string) (found bool, err error) {
	err = db.Scan(ctx, "SELECT true FROM "+table+" WHERE "+condition+" LIMIT 1", nil, &found)
	return found, err
}

// Rewrite changes or deletes the rows that meet a condition, in the files themselves, and waits for it.
func (db *Database) Rewrite(ctx context.Context, table, change, condition string) error {
	if found, err := db.HasRows(ctx, table, condition); err != nil || !found {
		return err
	}
	ctx = WithSettings(ctx, Settings{"mutations_sync": 1})
	return db.Alter(ctx, table, "ALTER TABLE "+table+" "+change+" WHERE "+condition)
}

// DropDeletedRows rewrites the files in which a DELETE has only hidden rows.
func (db *Database) DropDeletedRows(ctx context.Context) error {
	return db.Everywhere(func(holder *Database) error { return holder.dropOwnDeletedRows(ctx) })
}

func (db *Database) dropOwnDeletedRows(ctx context.Context) error {
	var statements []string
	err := db.Scan(ctx, `
		SELECT groupUniqArray(
			concat('ALTER TABLE ', table, ' APPLY DELETED MASK IN PARTITION ID ''', partition_id, ''''))
		FROM system.parts WHERE database = currentDatabase() AND active AND has_lightweight_delete`, nil, &statements)
	if err != nil {
		return err
	}
	return db.ExecAll(WithSettings(ctx, Settings{"mutations_sync": 1}), statements...)
}
