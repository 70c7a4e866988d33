package shop

import (
	"context"
	"fmt"
	"strings"

	"footfall/store"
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

// readingColumns say where a reading came from. Its origin is a file of one export day, or a table in a database, and
// its bucket the group of rows that share a checksum there. The others serve store.Shop.Readings.
var readingColumns = []string{"load UInt64", "origin UInt64", "export_day UInt16", "overrides Bool", "bucket UInt16"}

const readingKey = "(id, digest, load, origin)"

// createTables makes the tables of readings. Most projects never load a shop, so no migration does it.
func createTables(ctx context.Context, db *clickhouse.Database) error {
	for _, t := range tables {
		columns := ""
		for _, c := range t.stored() {
			columns += c.name + " " + c.sqlType() + ", "
		}
		// A version is newer by the row's own times, then by its export's, and last by its content.
		err := db.Exec(ctx, fmt.Sprintf(`
			CREATE OR REPLACE TABLE %s (
				id String, %s changed UInt64, exported UInt64, digest UInt64,
				version UInt128 MATERIALIZED bitShiftLeft(toUInt128(changed), 84)
					+ bitShiftLeft(toUInt128(exported), 40) + bitShiftRight(digest, 24),
				%s
			) ENGINE = ReplacingMergeTree(version) PRIMARY KEY id ORDER BY %s %s`,
			t.raw(), columns, strings.Join(readingColumns, ", "), readingKey, durable))
		if err != nil {
			return err
		}
	}
	return nil
}

// merged is SQL for one row per id that meets a condition, with each column's newest known value among the
// readings that nothing has replaced.
func (t *table) merged(shop store.Shop, condition string, more ...string) string {
	columns := append([]string{"id"}, more...)
	for _, c := range t.stored() {
		known := ""
		if c.kind == text {
			known = " AND v." + c.name + " != ''"
		}
		columns = append(columns, fmt.Sprintf("argMaxIf(v.%s, version, NOT replaced%s) AS %[1]s", c.name, known))
	}
	return fmt.Sprintf("(SELECT %s FROM %s AS v GROUP BY id)",
		strings.Join(columns, ", "), shop.Readings(t.raw(), condition))
}

// mergedByOrder is merged for the rows of some orders. One reading of a row may lack the order, or name another.
func (t *table) mergedByOrder(shop store.Shop, ofOrders string) string {
	ids := fmt.Sprintf("id IN (SELECT id FROM %s WHERE %s)", t.raw(), ofOrders)
	return fmt.Sprintf("(SELECT * FROM %s WHERE %s)", t.merged(shop, ids), ofOrders)
}
