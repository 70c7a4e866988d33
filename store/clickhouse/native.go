package clickhouse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
)

// LowMemoryInserts keeps a long insert, with its views, well within a query's memory.
var LowMemoryInserts = Settings{"min_insert_block_size_bytes": 64 << 20, "max_threads": 2}

// anyColumn lets ch-go carry a column of any type that clickhouse-go knows.
type anyColumn struct {
	kind   proto.ColumnType
	values column.Interface
}

func (c *anyColumn) Infer(kind proto.ColumnType) (err error) {
	if c.values == nil {
		c.kind = kind
		c.values, err = column.Type(kind).Column("", &column.ServerContext{Timezone: time.UTC})
	}
	return err
}

func (c *anyColumn) Type() proto.ColumnType                       { return c.kind }
func (c *anyColumn) Rows() int                                    { return c.values.Rows() }
func (c *anyColumn) Reset()                                       { c.values.Reset() }
func (c *anyColumn) DecodeColumn(r *proto.Reader, rows int) error { return c.values.Decode(r, rows) }
func (c *anyColumn) EncodeColumn(b *proto.Buffer)                 { c.values.Encode(b) }
func (c *anyColumn) WriteColumn(w *proto.Writer)                  { w.ChainBuffer(c.EncodeColumn) }

// lowCardinality columns travel as plain ones, which need no state from block to block.
var lowCardinality = regexp.MustCompile(`LowCardinality\((\w+|Nullable\(\w+\))\)`)

// Export calls emit with a table's rows, a block at a time, in ClickHouse's Native format.
func (db *Database) Export(ctx context.Context, t Table, emit func(block []byte) error) error {
	return db.export(WithSettings(ctx, Settings{"max_threads": 1}), t, emit)
}

func (db *Database) export(ctx context.Context, t Table, emit func(block []byte) error) error {
	var selected []string
	results := make(proto.Results, len(t.Columns))
	for i, name := range t.Columns {
		selected = append(selected,
			fmt.Sprintf("CAST(`%s` AS %s)", name, lowCardinality.ReplaceAllString(t.Types[i], "$1")))
		results[i].Data = new(anyColumn)
	}
	var block proto.Buffer
	return db.Columnar(ctx, ch.Query{
		Body:   "SELECT " + strings.Join(selected, ", ") + " FROM " + t.Name + " WHERE " + cmp.Or(t.Exported, "true"),
		Result: results,
		OnResult: func(_ context.Context, header proto.Block) error {
			if header.Rows == 0 {
				return nil
			}
			block.Reset()
			block.PutInt(len(results))
			block.PutInt(header.Rows)
			for i, result := range results {
				block.PutString(t.Columns[i])
				block.PutString(string(result.Data.Type()))
				result.Data.(*anyColumn).EncodeColumn(&block)
			}
			return emit(block.Buf)
		},
	})
}

// Import inserts blocks from Export into a table, until next returns io.EOF.
func (db *Database) Import(ctx context.Context, table string, next func() ([]byte, error)) error {
	var input proto.Input
	read := func(context.Context) error {
		input.Reset()
		block, err := next()
		if err != nil {
			return err
		}
		return decodeNative(block, &input)
	}
	if err := read(ctx); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	return db.Columnar(WithSettings(ctx, LowMemoryInserts),
		ch.Query{Body: input.Into(table), Input: input, OnInput: read})
}

// decodeNative fills the columns, which the first block makes. Its errors never wrap io.EOF, which would
// pass for the end of the table.
func decodeNative(block []byte, input *proto.Input) error {
	r := proto.NewReader(bytes.NewReader(block))
	width, widthErr := r.Int()
	rows, rowsErr := r.Int()
	err := errors.Join(widthErr, rowsErr)
	for i := 0; i < width && err == nil; i++ {
		name, nameErr := r.Str()
		kind, kindErr := r.Str()
		if i == len(*input) {
			*input = append(*input, proto.InputColumn{Name: name, Data: new(anyColumn)})
		}
		values := (*input)[i].Data.(*anyColumn)
		if err = errors.Join(nameErr, kindErr, values.Infer(proto.ColumnType(kind))); err == nil {
			err = values.DecodeColumn(r, rows)
		}
	}
	if err != nil {
		return errors.New("a block of rows cannot be read: " + err.Error())
	}
	return nil
}
