package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
)

// AdHoc runs an operator's own query. ClickHouse lets any query read the host's files, so only the
// command line may call this, never a page or the API.
func AdHoc(ctx context.Context, project *store.Project, sql string) (*Table, error) {
	table := &Table{Meta: Meta{Project: project.Name, Timezone: project.Timezone}}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := project.DB.Query(clickhouse.WithSettings(ctx, clickhouse.Settings{"readonly": 2}), sql)
	if errors.Is(err, io.EOF) { // a statement without a result
		return table, nil
	} else if err != nil {
		return nil, err
	}
	defer rows.Close()
	for _, column := range rows.ColumnTypes() {
		table.Columns = append(table.Columns, Column{Name: column.Name(), Label: column.Name(), Type: typeOf(column.DatabaseTypeName())})
	}
	for rows.Next() {
		if len(table.Rows) == maxRowsInMemory {
			cancel() // or Close would read the rest
			return nil, fmt.Errorf("the result has more than %d rows: add a LIMIT", maxRowsInMemory)
		}
		cells, err := scanAnyRow(rows, table.Columns, project.Location)
		if err != nil {
			return nil, err
		}
		table.Rows = append(table.Rows, cells)
	}
	return table, rows.Err()
}

func scanAnyRow(row clickhouse.Row, columns []Column, location *time.Location) (cells []any, err error) {
	for _, column := range row.ColumnTypes() {
		cells = append(cells, reflect.New(column.ScanType()).Interface())
	}
	if err := row.Scan(cells...); err != nil {
		return nil, err
	}
	for i, column := range columns {
		scanned := reflect.ValueOf(cells[i]).Elem()
		if cells[i] = cellOf(scanned, column.Type, location); column.Type == Text && cells[i] != nil {
			cells[i] = textOf(scanned)
		}
	}
	return cells, nil
}

// textOf writes arrays, maps and tuples as JSON.
func textOf(value reflect.Value) string {
	if named, ok := value.Interface().(fmt.Stringer); ok {
		return named.String()
	}
	if kind := value.Kind(); kind == reflect.Slice || kind == reflect.Map {
		if text, err := json.Marshal(withoutBytes(value.Interface())); err == nil {
			return string(text)
		}
	}
	return fmt.Sprint(reflect.Indirect(value))
}

// withoutBytes keeps an array of small numbers from turning into base64.
func withoutBytes(value any) any {
	small, ok := value.([]uint8)
	if !ok {
		return value
	}
	numbers := make([]int, len(small))
	for i, number := range small {
		numbers[i] = int(number)
	}
	return numbers
}

// typeOf maps a ClickHouse type. One that tables have no type for is shown as text.
func typeOf(name string) Type {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "LowCardinality("), "Nullable(")
	name, _, _ = strings.Cut(strings.TrimRight(name, ")"), "(")
	switch name {
	case "Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32", "UInt64":
		return Integer
	case "Float32", "Float64", "Decimal":
		return Number
	case "Date", "Date32":
		return Date
	case "DateTime", "DateTime64":
		return Time
	case "Bool":
		return Boolean
	}
	return Text
}
