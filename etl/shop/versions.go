package shop

import (
	"context"
	"fmt"
	"strings"

	"footfall/store/clickhouse"
)

const (
	numberType = "Nullable(Decimal(18, 6))"
	timeType   = "Nullable(DateTime64(3, 'UTC'))"
	durable    = "SETTINGS fsync_after_insert = 1, fsync_part_directory = 1"
)

// sqlType has no Nullable for text, where empty and null mean the same.
func (c column) sqlType() string {
	switch c.kind {
	case text:
		return "String"
	case number:
		return numberType
	default:
		return timeType
	}
}

// createTables makes the tables of versions. Most projects never load a shop, so no migration does it.
func createTables(ctx context.Context, db *clickhouse.Database) error {
	for _, t := range tables {
		columns := ""
		for _, c := range t.stored() {
			columns += c.name + " " + c.sqlType() + ", "
		}
		// A version is newer by the row's own times, then by its export's, and last by its content.
		err := db.Exec(ctx, fmt.Sprintf(`
			CREATE TABLE IF NOT EXISTS %s (
				id String, %s changed UInt64, exported UInt64, digest UInt64,
				version UInt128 MATERIALIZED bitShiftLeft(toUInt128(changed), 84) + bitShiftLeft(toUInt128(exported), 40) + bitShiftRight(digest, 24)
			) ENGINE = ReplacingMergeTree(version) PRIMARY KEY id ORDER BY (id, digest) %s`, t.raw(), columns, durable))
		if err != nil {
			return err
		}
	}
	return nil
}

// merged is SQL for one row per id, with each column's newest known value, of the ids that meet a condition.
func (t *table) merged(condition string, more ...string) string {
	columns := append([]string{"id"}, more...)
	for _, c := range t.stored() {
		if c.kind == text {
			columns = append(columns, fmt.Sprintf("argMaxIf(v.%s, version, v.%[1]s != '') AS %[1]s", c.name))
		} else {
			columns = append(columns, fmt.Sprintf("argMax(v.%s, version) AS %[1]s", c.name))
		}
	}
	return fmt.Sprintf("(SELECT %s FROM %s AS v WHERE %s GROUP BY id)", strings.Join(columns, ", "), t.raw(), condition)
}

// mergedByOrder is merged for the rows of the orders in a scope. One version of a row may lack the order, or name another.
func (t *table) mergedByOrder(within scope) string {
	ids := fmt.Sprintf("id IN (SELECT id FROM %s WHERE %s)", t.raw(), within("order_id"))
	return fmt.Sprintf("(SELECT * FROM %s WHERE %s)", t.merged(ids), within("order_id"))
}
