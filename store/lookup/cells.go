package lookup

import (
	"context"
	"fmt"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property/datatype"
)

// CellsSQL selects a column's cells that are not empty: the value, and as hash that of the row's key. With byValue,
// keys that are numbers are hashed in their usual spelling. Position 0 gives the keys. bind places a text.
func (t Table) CellsSQL(position int, byValue bool, bind func(string) string) string {
	if !t.FromGroups() {
		key := "key"
		if byValue {
			key = "if(number_key = 0, key, number_key)"
		}
		return fmt.Sprintf("SELECT %s AS hash, value FROM lookup_cells WHERE load = %d AND position = %d",
			key, t.Load, position)
	}
	key, cells := "key", "lookups WHERE lookup = "+bind(t.Name)
	if byValue {
		key = datatype.CanonicalNumberSQL(key)
	}
	if position == 0 {
		return "SELECT DISTINCT xxh3(" + key + ") AS hash, key AS value FROM " + cells
	}
	return "SELECT xxh3(" + key + ") AS hash, max(cell) AS value FROM (SELECT key, value AS cell FROM " + cells +
		" AND name = " + bind(t.Columns[position-1].Name) + ") GROUP BY hash"
}

// Header names the key and the columns.
func (t Table) Header() []string {
	names := []string{t.Key}
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	return names
}

// Each visits the rows in the file's order, with a cell for each name of the Header. A limit of 0 is none.
func (t Table) Each(ctx context.Context, p *store.Project, limit int, visit func(cells []string) error) error {
	cells := fmt.Sprint("SELECT line, position, value FROM lookup_cells WHERE load = ", t.Load)
	if t.FromGroups() {
		cells = `SELECT key AS line, toUInt16(cell.1) AS position, cell.2 AS text FROM lookups
			ARRAY JOIN [(0, key), (indexOf(@columns, toString(name)), value)] AS cell
			WHERE lookup = @table AND has(@columns, toString(name))`
		cells = "SELECT line, position, text AS value FROM (" + cells + ")"
	}
	rows := "(" + cells + ")"
	if limit > 0 {
		rows += fmt.Sprintf(" WHERE line IN (SELECT DISTINCT line FROM %s WHERE position = 0 ORDER BY line LIMIT %d)",
			rows, limit)
	}
	args := []any{clickhouse.Named("table", t.Name), clickhouse.Named("columns", t.Header()[1:])}
	sql := "SELECT groupArray(position), groupArray(value) FROM " + rows + " GROUP BY line ORDER BY line"
	return p.DB.Each(ctx, sql, args, func(row clickhouse.Row) error {
		var positions []uint16
		var values []string
		if err := row.Scan(&positions, &values); err != nil {
			return err
		}
		cells := make([]string, 1+len(t.Columns))
		for i, position := range positions {
			cells[position] = values[i]
		}
		return visit(cells)
	})
}

// Values returns up to some of a column's distinct values. Callers must not change them.
func (t Table) Values(ctx context.Context, p *store.Project, position, limit int) ([]string, error) {
	read := func() (values []string, err error) {
		var args []any
		cells := t.CellsSQL(position, false, func(text string) string {
			args = append(args, clickhouse.Named(fmt.Sprint("text", len(args)), text))
			return fmt.Sprint("@text", len(args)-1)
		})
		err = p.DB.Scan(ctx, fmt.Sprintf("SELECT groupArray(value) FROM (SELECT DISTINCT value FROM (%s) LIMIT %d)",
			cells, limit), args, &values)
		return values, err
	}
	key := fmt.Sprint("lookup values ", t.Load, " ", limit, " ", t.FieldName(t.Columns[position-1]))
	if t.FromGroups() {
		return clickhouse.Cached(p.DB, key, read)
	}
	// Events leave a file's values as they are, but an erasure does not.
	return clickhouse.CachedIn(&p.DB.Purges, key, read)
}
