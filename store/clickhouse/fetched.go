package clickhouse

import (
	"bytes"
	"context"
	"io"
)

// Fetched holds rows for a table in memory.
type Fetched struct {
	db     *Database
	table  string
	blocks [][]byte
}

// Fetch reads the rows of a select that has the columns of a table.
func (db *Database) Fetch(ctx context.Context, table, sql string) (*Fetched, error) {
	rows, source := &Fetched{db: db, table: table}, Table{Name: "(" + sql + ")"}
	err := db.Scan(ctx, `
		SELECT groupArray(name), groupArray(type) FROM system.columns
		WHERE database = currentDatabase() AND table = ? AND default_kind IN ('', 'DEFAULT')`,
		[]any{table}, &source.Columns, &source.Types)
	if err != nil {
		return nil, err
	}
	return rows, db.export(ctx, source, func(block []byte) error {
		rows.blocks = append(rows.blocks, bytes.Clone(block))
		return nil
	})
}

// Insert stores the rows.
func (f *Fetched) Insert(ctx context.Context) error {
	rest := f.blocks
	return f.db.Import(ctx, f.table, func() (block []byte, err error) {
		if len(rest) == 0 {
			return nil, io.EOF
		}
		block, rest = rest[0], rest[1:]
		return block, nil
	})
}
