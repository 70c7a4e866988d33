package report

import (
	"bytes"
	"encoding/json"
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
	}{t.Columns, rows, t.Meta, t.Previous})
}

// mostQuoted bounds the memory in which a RowEncoder keeps the dates and names that rows repeat.
const mostQuoted = 4096

// RowEncoder writes the rows of one table as JSON objects.
type RowEncoder struct {
	keys   [][]byte
	quoted map[any][]byte
}

// Append adds a row's JSON to a buffer.
func (e *RowEncoder) Append(buffer []byte, columns []Column, row []any) []byte {
	for _, column := range columns[len(e.keys):] {
		key, _ := json.Marshal(column.Name)
		e.keys = append(e.keys, append(key, ':'))
	}
	buffer = append(buffer, '{')
	for i, cell := range row {
		buffer = append(buffer, e.keys[i]...)
		switch value := cell.(type) {
		case nil:
			buffer = append(buffer, "null"...)
		case int64:
			buffer = strconv.AppendInt(buffer, value, 10)
		case bool:
			buffer = strconv.AppendBool(buffer, value)
		case float64, decimal.Decimal:
			buffer = append(buffer, columns[i].Format(cell)...)
		default:
			buffer = append(buffer, e.quote(columns[i], cell)...)
		}
		buffer = append(buffer, ',')
	}
	return append(bytes.TrimSuffix(buffer, []byte{','}), '}')
}

func (e *RowEncoder) quote(column Column, cell any) []byte {
	text, known := e.quoted[cell]
	if !known {
		if e.quoted == nil || len(e.quoted) == mostQuoted {
			e.quoted = map[any][]byte{}
		}
		text, _ = json.Marshal(column.Format(cell))
		e.quoted[cell] = text
	}
	return text
}
