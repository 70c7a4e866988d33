// Package adhoc runs an operator's own SQL.
package adhoc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"footfall/report"
	"footfall/store"
	"footfall/store/clickhouse"
)

// Run runs an operator's own query. ClickHouse lets any query read the host's files, so only the
// command line may call this, never a page or the API.
func Run(ctx context.Context, project *store.Project, sql string) (*report.Table, error) {
	table := &report.Table{Meta: report.Meta{Project: project.Name, Timezone: project.Timezone}}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := project.DB.Query(clickhouse.WithSettings(ctx,
		clickhouse.Settings{"readonly": 2, "asterisk_include_alias_columns": 1}), sql)
	if errors.Is(err, io.EOF) { // a statement without a result
		return table, nil
	} else if err != nil {
		return nil, err
	}
	defer rows.Close()
	for _, column := range rows.ColumnTypes() {
		table.Columns = append(table.Columns, report.Column{Name: column.Name(), Label: column.Name(),
			Type: typeOf(column.DatabaseTypeName())})
	}
	for rows.Next() {
		if len(table.Rows) == report.MaxRowsInMemory {
			cancel() // or Close would read the rest
			return nil, fmt.Errorf("the result has more than %d rows: add a LIMIT", report.MaxRowsInMemory)
		}
		cells, err := scanAnyRow(rows, table.Columns, project.Location)
		if err != nil {
			return nil, err
		}
		table.Rows = append(table.Rows, cells)
	}
	return table, rows.Err()
}

func scanAnyRow(row clickhouse.Row, columns []report.Column, location *time.Location) (cells []any, err error) {
	cells = report.ScanTargets(row)
	if err := row.Scan(cells...); err != nil {
		return nil, err
	}
	for i, column := range columns {
		scanned := reflect.ValueOf(cells[i]).Elem()
		if cells[i] = report.CellOf(scanned, column.Type, location); column.Type == report.Text && cells[i] != nil {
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
func typeOf(name string) report.Type {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "LowCardinality("), "Nullable(")
	name, _, _ = strings.Cut(strings.TrimRight(name, ")"), "(")
	switch name {
	case "Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32", "UInt64":
		return report.Integer
	case "Float32", "Float64", "Decimal":
		return report.Number
	case "Date", "Date32":
		return report.Date
	case "DateTime", "DateTime64":
		return report.Time
	case "Bool":
		return report.Boolean
	}
	return report.Text
}
