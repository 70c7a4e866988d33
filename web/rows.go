package web

import (
	"reflect"

	"footfall/report"
)

// Datum is one cell of a report's table. It knows its place, and so the people behind it.
type Datum struct {
	Table *report.Table
	Row   []any
	Index int
}

// Value is what the cell holds.
func (d Datum) Value() any { return d.Row[d.Index] }

// Int is the value of a count.
func (d Datum) Int() int64 { return d.Value().(int64) }

// Float is the value of any number, and 0 for a null.
func (d Datum) Float() float64 { return report.Float(d.Value()) }

// Column describes the cell.
func (d Datum) Column() report.Column { return d.Table.Columns[d.Index] }

// Keys say what the cell's row is about.
func (d Datum) Keys() []string { return d.Table.KeysOf(d.Row) }

// RowsOf reads a table, which may be nil, into structs whose fields have tags like `column:"users"`.
// A field is a Datum or of the cell's own type, and a null leaves it zero. A column that the table
// lacks is a mistake in the view, and panics.
func RowsOf[T any](table *report.Table) []T {
	if table == nil {
		return nil
	}
	rows, kind := make([]T, len(table.Rows)), reflect.TypeFor[T]()
	for i := range kind.NumField() {
		name, isDatum := kind.Field(i).Tag.Get("column"), kind.Field(i).Type == reflect.TypeFor[Datum]()
		column := table.Index(name)
		if column < 0 {
			panic("report " + table.Meta.Report + " has no column " + name)
		}
		for n, row := range table.Rows {
			value := row[column]
			if isDatum {
				value = Datum{table, row, column}
			}
			if value != nil {
				reflect.ValueOf(&rows[n]).Elem().Field(i).Set(reflect.ValueOf(value))
			}
		}
	}
	return rows
}

// DataOf lists the cells of one column.
func DataOf(table *report.Table, column string) []Datum {
	data, index := make([]Datum, len(table.Rows)), table.Index(column)
	for i, row := range table.Rows {
		data[i] = Datum{table, row, index}
	}
	return data
}

// FirstValue is a column's value in the first row, and nil without one.
func FirstValue(table *report.Table, column string) any {
	if table == nil || len(table.Rows) == 0 {
		return nil
	}
	return table.Rows[0][table.Index(column)]
}
