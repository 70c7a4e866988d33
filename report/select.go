package report

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"footfall/store/clickhouse"
)

// maxRowsInMemory bounds a result that Go has to finish before it can be paged.
const maxRowsInMemory = 1_000_000

// maxRowsTallied bounds one that is kept as bare numbers, and of which only the page becomes cells.
var maxRowsTallied = 4_000_000

// Select reads a whole result, whose SQL columns match the given ones by position.
// A division by zero becomes nil. Answer sorts and pages the table afterwards.
func (q *Query) Select(ctx context.Context, columns []Column, sql string) (*Table, error) {
	table := &Table{Columns: columns}
	var targets []any
	err := q.Project.DB.Each(ctx, sql, q.Args(), func(row clickhouse.Row) error {
		if targets == nil {
			for _, column := range row.ColumnTypes() {
				targets = append(targets, reflect.New(column.ScanType()).Interface())
			}
		}
		if err := CheckSize(len(table.Rows) + 1); err != nil {
			return err
		}
		if err := row.Scan(targets...); err != nil {
			return err
		}
		cells := make([]any, len(columns))
		for i, column := range columns {
			scanned := reflect.ValueOf(targets[i]).Elem()
			cells[i] = cellOf(scanned, column.Type, q.Project.Location)
			scanned.SetZero() // the driver leaves a target alone for some nulls
		}
		table.Rows = append(table.Rows, cells)
		return nil
	})
	return table, err
}

// CheckSize refuses a number of rows that is too large to build in memory.
func CheckSize(rows int) error { return checkRows(rows, maxRowsInMemory) }

func checkTally(rows int) error { return checkRows(rows, maxRowsTallied) }

func checkRows(rows, most int) error {
	if rows > most {
		return Invalid("by", "the result has more than %d rows; use a shorter range, a filter or a coarser breakdown", most)
	}
	return nil
}

// SelectPage reads only the requested page of a result, so its size has no limit.
// The order, over the SQL's own column names, must leave no ties.
func (q *Query) SelectPage(ctx context.Context, columns []Column, sql, order string) (*Table, error) {
	column, descending, err := q.sortColumn(columns)
	if err != nil {
		return nil, err
	}
	if descending {
		order = fmt.Sprintf("%d DESC NULLS LAST, %s", column+1, order)
	} else if column >= 0 {
		order = fmt.Sprintf("%d NULLS FIRST, %s", column+1, order)
	}
	table, err := q.Select(ctx, columns,
		fmt.Sprintf("SELECT * FROM (%s) ORDER BY %s LIMIT %d OFFSET %d", sql, order, q.Int("limit")+1, q.Int("offset")))
	table.paged = true
	return table, err
}

func (q *Query) sortColumn(columns []Column) (index int, descending bool, err error) {
	if !q.Given("sort") {
		return -1, false, nil
	}
	name, descending := strings.CutPrefix(q.Text("sort"), "-")
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	if index = slices.Index(names, name); index < 0 {
		return 0, false, Invalid("sort", "no column %q; use one of %s", name, strings.Join(names, ", "))
	}
	return index, descending, nil
}

// rowOrder compares rows by the column that the request names. It is nil if the request names none.
func (q *Query) rowOrder(columns []Column) (func(a, b []any) int, error) {
	column, descending, err := q.sortColumn(columns)
	if err != nil || column < 0 {
		return nil, err
	}
	return func(a, b []any) int {
		if descending {
			a, b = b, a
		}
		return CompareCells(a[column], b[column])
	}, nil
}

// page cuts a table down to the requested rows.
func (q *Query) page(table *Table) error {
	if !table.paged {
		compare, err := q.rowOrder(table.Columns)
		if err != nil {
			return err
		}
		if compare != nil {
			slices.SortStableFunc(table.Rows, compare)
		}
		table.Rows = table.Rows[min(q.Int("offset"), len(table.Rows)):]
	}
	if limit := q.Int("limit"); len(table.Rows) > limit {
		table.Rows = table.Rows[:limit]
		table.Meta.Truncated, table.Meta.NextOffset = true, q.Int("offset")+limit
	}
	return nil
}

// EmptyPeriods is SQL to append to a union: a row for each period with the given zeros, so that
// periods without events still appear. A breakdown has no such rows.
func (q *Query) EmptyPeriods(zeros string) string {
	if len(q.By) > 0 {
		return ""
	}
	return "UNION ALL SELECT toDate(arrayJoin(" + clickhouse.NumberList(q.Periods()) + ")), " + zeros
}
