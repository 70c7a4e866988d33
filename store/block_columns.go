package store

import (
	"encoding/binary"

	"github.com/ClickHouse/ch-go/proto"
)

// textColumn holds strings as the native protocol sends them: each after its length. That takes one
// byte for an empty string, where proto.ColStr takes sixteen. Trailing empty strings are left out
// until padTo, so a field that a source never fills costs nothing.
type textColumn struct {
	wire []byte
	rows int
}

func (c *textColumn) append(text string) {
	c.wire = append(binary.AppendUvarint(c.wire, uint64(len(text))), text...)
	c.rows++
}

func (c *textColumn) appendBytes(text []byte) {
	c.wire = append(binary.AppendUvarint(c.wire, uint64(len(text))), text...)
	c.rows++
}

func (c *textColumn) emptied() textColumn { return textColumn{wire: c.wire[:0]} }

func (c *textColumn) padTo(rows int) {
	if rows > c.rows {
		c.wire = append(c.wire, make([]byte, rows-c.rows)...)
		c.rows = rows
	}
}

func (c *textColumn) all(yield func(row int, text []byte) bool) {
	rest := c.wire
	for row := range c.rows {
		if !yield(row, nextText(&rest)) {
			return
		}
	}
}

// nextText takes the first string off a textColumn's bytes. Past their end all are empty.
func nextText(wire *[]byte) []byte {
	length, prefix := binary.Uvarint(*wire)
	text := (*wire)[prefix : prefix+int(length)]
	*wire = (*wire)[prefix+int(length):]
	return text
}

func (c *textColumn) without(drop []bool) textColumn {
	kept := textColumn{wire: make([]byte, 0, len(c.wire)*countKept(drop)/len(drop))}
	for row, text := range c.all {
		if !drop[row] {
			kept.appendBytes(text)
		}
	}
	return kept
}

func (c *textColumn) Type() proto.ColumnType       { return proto.ColumnTypeString }
func (c *textColumn) Rows() int                    { return c.rows }
func (c *textColumn) EncodeColumn(b *proto.Buffer) { b.PutRaw(c.wire) }
func (c *textColumn) WriteColumn(w *proto.Writer)  { w.ChainWrite(c.wire) }

type optionalColumn[T any] struct {
	missing proto.ColBool
	values  []T
}

func (c *optionalColumn[T]) append(value T, present bool) {
	c.missing = append(c.missing, !present)
	c.values = append(c.values, value)
}

func (c *optionalColumn[T]) emptied() optionalColumn[T] {
	return optionalColumn[T]{missing: c.missing[:0], values: c.values[:0]}
}

func (c *optionalColumn[T]) without(drop []bool) optionalColumn[T] {
	return optionalColumn[T]{missing: dropRows(c.missing, drop), values: dropRows(c.values, drop)}
}

func (c *optionalColumn[T]) encoded(kind proto.ColumnType, values proto.ColInput) compoundColumn {
	return compoundColumn{kind, []proto.ColInput{c.missing, values}}
}

// compoundColumn is a type that is sent as several plain columns, the first with one entry a row.
type compoundColumn struct {
	kind  proto.ColumnType
	parts []proto.ColInput
}

func (c compoundColumn) Type() proto.ColumnType { return c.kind }
func (c compoundColumn) Rows() int              { return c.parts[0].Rows() }

func (c compoundColumn) EncodeColumn(b *proto.Buffer) {
	for _, part := range c.parts {
		part.EncodeColumn(b)
	}
}

func (c compoundColumn) WriteColumn(w *proto.Writer) {
	for _, part := range c.parts {
		part.WriteColumn(w)
	}
}

func dropRows[S ~[]T, T any](column S, drop []bool) S {
	kept := make(S, 0, countKept(drop))
	for row, value := range column {
		if !drop[row] {
			kept = append(kept, value)
		}
	}
	return kept
}

func countKept(drop []bool) (count int) {
	for _, dropped := range drop {
		if !dropped {
			count++
		}
	}
	return count
}
