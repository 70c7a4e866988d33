package shop

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/zeebo/xxh3"

	"footfall/calendar"
	"footfall/etl/value"
	"footfall/store/privacy"
	"footfall/store/schema"
)

const batchRows = 200_000

// origin is a file of one export day, or a table in a database: something that can be read again.
type origin struct {
	key uint64
	// day is 0 for a database, and for an export that names none.
	day calendar.Day
	// exported is when the rows were taken from the shop, in milliseconds.
	exported uint64
	// live is set for a database, whose rows are always current.
	live bool
}

// batch parses the rows of one origin, and stores them as readings.
type batch struct {
	*loader
	layout
	origin
	times   value.Times
	numbers value.Numbers
	// staged rows wait in a twin table until all are read, to be compared with those of earlier loads.
	// The first load of a table has nothing to compare them with.
	staged         bool
	rows, rejected uint64
	recorded       bool
	// latest is the greatest time at which a row changed.
	latest uint64

	row              []cell
	content          []byte
	texts            []proto.ColStr
	values           []*proto.ColNullable[int64]
	changed, digests proto.ColUInt64
	buckets          proto.ColUInt16
}

func (l *loader) newBatch(ctx context.Context, layout layout, from origin) (*batch, error) {
	width := len(layout.cells)
	b := &batch{
		loader: l, layout: layout, origin: from, times: value.Times{Location: l.project.Location},
		row: make([]cell, width), texts: make([]proto.ColStr, width),
	}
	for range width {
		b.values = append(b.values, new(proto.ColInt64).Nullable())
	}
	l.counts(layout.table)
	before, err := l.storedBefore(ctx, layout.table)
	if b.staged = before.hasRows; err != nil || !b.staged {
		return b, err
	}
	return b, l.project.DB.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE TABLE %s_next AS %[1]s", b.table.raw()))
}

// keep adds the row that parse has read.
func (b *batch) keep(ctx context.Context, bucket uint16) error {
	var changed uint64
	for i, c := range b.table.columns {
		if c.kind == happened || c.kind == touched {
			changed = max(changed, uint64(b.row[i].number.Value))
		}
		if status := b.row[i].text; c.statuses != nil && status != "" && !c.statuses.Knows(status) {
			b.counts(b.table).noteUnknown(status)
		}
	}
	b.appendRow()
	b.latest = max(b.latest, changed)
	b.rows++
	b.counts(b.table).Rows++
	return b.endRow(ctx, changed, xxh3.Hash(b.content), bucket)
}

// reject counts a row that cannot be read.
func (b *batch) reject(place string, reason error) {
	b.rejected++
	counts := b.counts(b.table)
	if counts.Rejected++; counts.Rejected <= rejectionsPerTable {
		b.summary.Rejections = append(b.summary.Rejections, Rejection{place, reason.Error()})
	}
}

// unreadable stands for the time of change of a row that was refused.
const unreadable = 1

// keepUnreadable notes that the origin still has the row which parse has refused, so that it is not taken for gone.
func (b *batch) keepUnreadable(ctx context.Context, bucket uint16) error {
	if !b.staged || b.row[0].text == "" {
		return nil
	}
	clear(b.row[1:])
	b.appendRow()
	return b.endRow(ctx, unreadable, 0, bucket)
}

// appendRow adds b.row to the columns, and leaves in b.content what its digest is made from.
func (b *batch) appendRow() {
	b.content = b.content[:0]
	for i, c := range b.table.columns {
		parsed := b.row[i]
		if c.kind == text {
			b.texts[i].Append(parsed.text)
			b.content = append(binary.AppendUvarint(b.content, uint64(len(parsed.text))), parsed.text...)
		} else if c.kind.stored() {
			b.values[i].Append(parsed.number)
			if b.content = append(b.content, 0); parsed.number.Set {
				b.content = binary.AppendVarint(append(b.content, 1), parsed.number.Value)
			}
		}
	}
}

func (b *batch) endRow(ctx context.Context, changed, digest uint64, bucket uint16) error {
	b.changed, b.digests, b.buckets = append(b.changed, changed), append(b.digests, digest), append(b.buckets, bucket)
	if len(b.digests) < batchRows {
		return nil
	}
	return b.flush(ctx)
}

// flush stages the rows. Those of a first load it marks as due, and only then stores.
func (b *batch) flush(ctx context.Context) error {
	if len(b.digests) == 0 {
		return nil
	}
	target, incoming := b.table.raw()+"_next", "incoming"
	if erased := privacy.ErasedRows(b.table.raw()); b.hasErasures && erased != "" {
		incoming += " WHERE NOT (" + erased + ")"
	}
	var statements []string
	if !b.staged {
		if err := b.record(ctx); err != nil {
			return err
		}
		if target = b.table.raw(); !b.allDue {
			statements = []string{fmt.Sprintf("INSERT INTO shop_due SELECT '%s', id FROM %s", b.table.name, incoming)}
		}
	}
	input, names := b.input()
	statements = append(statements, fmt.Sprintf(
		"INSERT INTO %s (%s, exported, load, origin, export_day) SELECT %[2]s, %d, %d, %d, %d FROM %s",
		target, names, b.exported, b.summary.Number, b.key, int(b.day), incoming))
	if b.hasErasures && b.table.raw() == schema.OrdersTable {
		statements = append(statements, privacy.NoteErasedOrders("incoming"))
	}
	for _, statement := range statements {
		query := ch.Query{Body: statement, ExternalTable: "incoming", ExternalData: input}
		if err := b.project.DB.Columnar(ctx, query); err != nil {
			return fmt.Errorf("storing %s: %w", b.table.name, err)
		}
	}
	proto.Input(input).Reset()
	return nil
}

func (b *batch) input() (input []proto.InputColumn, names string) {
	input = []proto.InputColumn{
		{Name: "changed", Data: &b.changed}, {Name: "digest", Data: &b.digests}, {Name: "bucket", Data: &b.buckets},
	}
	names = "changed, digest, bucket"
	for i, c := range b.table.columns {
		if !c.kind.stored() {
			continue
		}
		var data proto.ColInput = &b.texts[i]
		if c.kind != text {
			data = proto.Alias(b.values[i], proto.ColumnType(c.sqlType()))
		}
		input, names = append(input, proto.InputColumn{Name: c.name, Data: data}), names+", "+c.name
	}
	return input, names
}
