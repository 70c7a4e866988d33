package lookup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/query"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/privacy"
	"footfall/store/property/datatype"
)

// MaxTables is how many tables a project can load.
const MaxTables = 100

// One insert takes this many cells or bytes.
const insertCells, insertBytes = 1 << 20, 64 << 20

// Row is a row of a file. Its first cell is the key, and the others are those of the table's columns.
type Row struct {
	Line  int
	Cells []string
}

// Replace stores a table's rows, and then lets it take the place of any with its name. It leaves out the rows of
// people who were erased, and returns the table with its types and size.
func Replace(ctx context.Context, p *store.Project, t Table, rows iter.Seq2[Row, error]) (Table, error) {
	err := p.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		loaded, err := Loaded(ctx, p)
		if err != nil {
			return err
		}
		t.Load = w.NextNumber()
		if i := slices.IndexFunc(loaded, t.isNamesake); i >= 0 {
			t.Load = max(t.Load, loaded[i].Load+1)
		} else if len(loaded) >= MaxTables {
			return query.Problemf("a project has at most %d lookup tables: delete one", MaxTables)
		}
		if err = t.insert(ctx, w.DB, rows); err == nil {
			err = t.publish(ctx, w.DB)
		}
		return errors.Join(err, dropUnused(context.WithoutCancel(ctx), w.DB))
	})
	return t, err
}

// ReplaceRows is Replace for rows in memory, of which the first is the header. The first column is the key.
func ReplaceRows(ctx context.Context, p *store.Project, name, on string, rows [][]string) (Table, error) {
	return Replace(ctx, p, New(name, on, rows[0]), func(yield func(Row, error) bool) {
		for i, cells := range rows[1:] {
			if !yield(Row{Line: i + 2, Cells: cells}, nil) {
				return
			}
		}
	})
}

func (t Table) isNamesake(other Table) bool { return other.Name == t.Name }

func (t Table) insert(ctx context.Context, db *clickhouse.Database, rows iter.Seq2[Row, error]) error {
	var lines proto.ColUInt32
	var texts proto.ColStr
	cells := proto.NewArray(&texts)
	flush := func() error {
		defer func() { lines.Reset(); cells.Reset() }()
		return db.Columnar(ctx, ch.Query{
			Body: t.insertSQL(), ExternalTable: "file_rows",
			ExternalData: []proto.InputColumn{{Name: "line", Data: &lines}, {Name: "cells", Data: cells}},
		})
	}
	for row, err := range rows {
		if err == nil && (texts.Rows() >= insertCells || len(texts.Buf) >= insertBytes) {
			err = flush()
		}
		if err != nil {
			return err
		}
		lines.Append(uint32(row.Line))
		cells.Append(row.Cells)
	}
	return flush()
}

func (t Table) insertSQL() string {
	return fmt.Sprintf(`
		INSERT INTO lookup_cells (load, joined_on, position, value, key, number_key, line)
		SELECT %d, joined_on, place - 1, value, key, if(as_number = key, 0, as_number), line
		FROM (
			SELECT unhex('%x') AS joined_on, line, cells, xxh3(cells[1]) AS key, xxh3(%s) AS as_number
			FROM file_rows WHERE NOT (%s)
		)
		ARRAY JOIN cells AS value, arrayEnumerate(cells) AS place WHERE value != ''`,
		t.Load, t.On, datatype.CanonicalNumberSQL("cells[1]"), privacy.ErasedRows("lookup_cells"))
}

func (t *Table) publish(ctx context.Context, db *clickhouse.Database) error {
	counts, err := countValues(ctx, db, fmt.Sprint(`
		SELECT '' AS lookup, position AS name, if(position = 0, '', cell) AS value
		FROM (SELECT position, value AS cell FROM lookup_cells WHERE load = `, t.Load, ")"))
	if err != nil {
		return err
	}
	byPosition := map[string]datatype.Counts{}
	for _, c := range counts {
		byPosition[c.Column] = c.Counts
	}
	t.Rows, t.Columns = int(byPosition["0"].Values), slices.Clone(t.Columns)
	for i, c := range t.Columns {
		t.Columns[i].Type = datatype.Judge(c.Name, byPosition[strconv.Itoa(i+1)])
	}
	description, err := json.Marshal(t)
	if err != nil {
		return err
	}
	defer db.PropertyCache.Writing()() // a report that has begun with the old table runs again
	return db.Insert(ctx, "lookup_tables", []any{t.Name, t.Load, string(description)})
}

// Delete removes the table that was loaded under a name, or returns catalog.ErrNotFound.
func Delete(ctx context.Context, p *store.Project, name string) error {
	return p.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		loaded, err := Loaded(ctx, p)
		if err != nil || !slices.ContainsFunc(loaded, Table{Name: name}.isNamesake) {
			return cmp.Or(err, fmt.Errorf("lookup table %q: %w", name, catalog.ErrNotFound))
		}
		written := w.DB.PropertyCache.Writing()
		err = w.DB.Delete(ctx, "lookup_tables", "name = @name", clickhouse.Named("name", name))
		if written(); err != nil {
			return err
		}
		return dropUnused(ctx, w.DB)
	})
}

// dropUnused removes the cells of tables that were replaced or deleted, and of loads that did not finish.
func dropUnused(ctx context.Context, db *clickhouse.Database) error {
	var drops []string
	err := db.Scan(ctx, `
		SELECT groupUniqArray(concat('ALTER TABLE lookup_cells DROP PARTITION ', partition)) FROM system.parts
		WHERE database = currentDatabase() AND table = 'lookup_cells' AND active
			AND partition NOT IN (SELECT toString(max(load)) FROM lookup_tables GROUP BY name)`, nil, &drops)
	if err != nil {
		return err
	}
	return db.ExecAll(ctx, drops...)
}
