package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"footfall/store"
)

// AdHoc runs an operator's own query. ClickHouse lets any query read the host's files, so only the
// command line may call this, never a page or the API.
func AdHoc(ctx context.Context, project *store.Project, sql string) (*Table, error) {
	table := &Table{Meta: Meta{Project: project.Name, Timezone: project.Timezone}}
	err := project.DB.Each(store.WithSettings(ctx, store.Settings{"readonly": 2}), sql, nil, func(row store.Row) error {
		if len(table.Rows) == maxRowsInMemory {
			return fmt.Errorf("the result has more than %d rows: add a LIMIT", maxRowsInMemory)
		}
		var targets []any
		for i, column := range row.ColumnTypes() {
			targets = append(targets, reflect.New(column.ScanType()).Interface())
			if i == len(table.Columns) {
				table.Columns = append(table.Columns, Column{Name: column.Name(), Label: column.Name(), Type: typeOf(column.DatabaseTypeName())})
			}
		}
		if err := row.Scan(targets...); err != nil {
			return err
		}
		for i, column := range table.Columns {
			value := reflect.ValueOf(targets[i]).Elem()
			if targets[i] = cellOf(value, column.Type, project.Location); column.Type == Text && targets[i] != nil {
				targets[i] = fmt.Sprint(reflect.Indirect(value))
			}
		}
		table.Rows = append(table.Rows, targets)
		return nil
	})
	if errors.Is(err, io.EOF) { // a statement without a result
		err = nil
	}
	return table, err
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
