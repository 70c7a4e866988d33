package report

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/shopspring/decimal"
)

// MarshalJSON writes each row as an object with its keys in column order.
func (t *Table) MarshalJSON() ([]byte, error) {
	rows := make([]json.RawMessage, len(t.Rows))
	var writer RowEncoder
	for i, row := range t.Rows {
		rows[i] = writer.Append(nil, t.Columns, row)
	}
	return json.Marshal(struct {
		Columns  []Column          `json:"columns"`
		Rows     []json.RawMessage `json:"rows"`
		Meta     Meta              `json:"meta"`
		Previous *Table            `json:"previous,omitempty"`
	}{t.LabelledColumns(), rows, t.Meta, t.Previous})
}

// mostQuoted bounds the memory in which a RowEncoder keeps the dates and names that rows repeat.
const mostQuoted = 4096

// RowEncoder writes the rows of one table as JSON objects.
type RowEncoder struct{ columns []columnEncoder }

// columnEncoder remembers what it has written, with the column's key in front, since rows repeat themselves.
type columnEncoder struct {
	Column
	key     []byte
	quoted  map[string][]byte
	last    any
	written []byte
}

// Append adds a row's JSON to a buffer.
func (e *RowEncoder) Append(buffer []byte, columns []Column, row []any) []byte {
	for _, column := range columns[len(e.columns):] {
		name, _ := json.Marshal(column.Name)
		key := slices.Concat([]byte{','}, name, []byte{':'})
		e.columns = append(e.columns, columnEncoder{Column: column, key: key, quoted: map[string][]byte{}})
	}
	start := len(buffer)
	for i, cell := range row {
		buffer = e.columns[i].append(buffer, cell)
	}
	buffer[start] = '{'
	return append(buffer, '}')
}

func (e *columnEncoder) append(buffer []byte, cell any) []byte {
	switch value := cell.(type) {
	case nil:
		return append(append(buffer, e.key...), "null"...)
	case int64:
		return strconv.AppendInt(append(buffer, e.key...), value, 10)
	case bool:
		return strconv.AppendBool(append(buffer, e.key...), value)
	case float64, decimal.Decimal:
		return append(append(buffer, e.key...), e.Format(cell)...)
	}
	if cell != e.last {
		e.last, e.written = cell, e.quote(e.Format(cell))
	}
	return append(buffer, e.written...)
}

func (e *columnEncoder) quote(text string) []byte {
	written, known := e.quoted[text]
	if !known {
		if len(e.quoted) == mostQuoted {
			clear(e.quoted)
		}
		quoted, _ := json.Marshal(text)
		written = slices.Concat(e.key, quoted)
		e.quoted[text] = written
	}
	return written
}
