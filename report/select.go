package report

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/store/clickhouse"
)

// MaxRowsInMemory bounds a result that Go has to finish before it can be paged.
const MaxRowsInMemory = 1_000_000

// maxRowsTallied bounds one that is kept as bare numbers, and of which only the page becomes cells.
var maxRowsTallied = 4_000_000

// CheckSize refuses a number of rows that is too large to build in memory.
func CheckSize(rows int) error { return checkRows(rows, MaxRowsInMemory) }

// CheckTally is CheckSize for rows that are kept as bare numbers.
func CheckTally(rows int) error { return checkRows(rows, maxRowsTallied) }

func checkRows(rows, most int) error {
	if rows > most {
		return query.Invalid("by", "the result has more than %d rows; use a shorter range, a filter or a coarser breakdown",
			most)
	}
	return nil
}

// Select reads a whole result, whose SQL columns match the given ones by position.
// A division by zero becomes nil. Answer sorts and pages the table afterwards.
func (q *Query) Select(ctx context.Context, columns []Column, sql string) (*Table, error) {
	table := &Table{Columns: columns}
	return table, q.eachRow(ctx, columns, sql, table.add)
}

func (q *Query) eachRow(ctx context.Context, columns []Column, sql string, emit func([]any) error) error {
	var targets []any
	return q.Plan.Each(ctx, sql, func(row clickhouse.Row) error {
		if targets == nil {
			targets = ScanTargets(row)
		}
		if err := row.Scan(targets...); err != nil {
			return err
		}
		cells := make([]any, len(columns))
		for i, column := range columns {
			scanned := reflect.ValueOf(targets[i]).Elem()
			cells[i] = CellOf(scanned, column.Type, q.Plan.Project.Location)
			scanned.SetZero() // the driver leaves a target alone for some nulls
		}
		return emit(cells)
	})
}

// ScanTargets returns a pointer of the right type for each of a result's columns.
func ScanTargets(row clickhouse.Row) (targets []any) {
	for _, column := range row.ColumnTypes() {
		targets = append(targets, reflect.New(column.ScanType()).Interface())
	}
	return targets
}

// DayByDay begins the order of rows that are stored by day and listed by time, so that a stream sorts one day at a time.
const DayByDay = "day, "

// SelectPage reads only the requested page of a result, so its size has no limit.
// The order, over the SQL's own column names, may use the plan's $names and must leave no ties.
func (q *Query) SelectPage(ctx context.Context, columns []Column, sql, order string) (*Table, error) {
	column, descending, err := q.sortColumn(columns)
	if err != nil {
		return nil, err
	}
	if q.streams && !strings.HasPrefix(order, DayByDay) { // the sort then holds all rows anyway
		sql = plan.InLargeBlocks(sql)
	}
	order = q.Plan.SQL(order, nil)
	selection := "* REPLACE (" + materialized(order) + ")"
	if column >= 0 {
		key, direction := cmp.Or(columns[column].order, fmt.Sprint(column+1)), " NULLS FIRST, "
		if descending {
			direction = " DESC NULLS LAST, "
		}
		if strings.HasPrefix(order, DayByDay) && columns[column].Name == TimeColumn.Name {
			key = "day" + direction + key
		}
		order = key + direction + order
	}
	if q.streams {
		sql = fmt.Sprintf("SELECT * FROM (%s) ORDER BY %s OFFSET %d SETTINGS max_block_size = %d",
			sql, order, q.Int("offset"), streamedBlock)
	} else {
		sql = fmt.Sprintf("SELECT %s FROM (%s) ORDER BY %s LIMIT %d OFFSET %d",
			selection, sql, order, q.Int("limit")+1, q.Int("offset"))
	}
	return q.pageFrom(columns, func(emit func([]any) error) error { return q.eachRow(ctx, columns, sql, emit) })
}

var identifier = regexp.MustCompile(`\b[a-z]\w*`)

// materialized makes no constants of the columns that an order names. ClickHouse loses rows from a sort with a
// limit of 1,500 or more if a key after the first is a constant, as the period of a whole range is.
func materialized(order string) string {
	names := slices.Compact(slices.Sorted(slices.Values(identifier.FindAllString(order, -1))))
	for i, name := range names {
		names[i] = "materialize(" + name + ") AS " + name
	}
	return strings.Join(names, ", ")
}

// Direction is ASC or DESC if a request for one page sorts by a column or leaves the order alone, and else empty.
// A list that usually runs by that column can then pick a page's rows before it reads them whole.
func (q *Query) Direction(column string) string {
	if q.streams {
		return ""
	}
	return map[string]string{"": "ASC", column: "ASC", "-" + column: "DESC"}[q.Text("sort")]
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
		return 0, false, query.Invalid("sort", "no column %q; use one of %s", name, strings.Join(names, ", "))
	}
	return index, descending, nil
}

// cellOrder compares the cells of the column that the request names. It is nil if the request names none.
func (q *Query) cellOrder(columns []Column) (column int, compare func(a, b any) int, err error) {
	column, descending, err := q.sortColumn(columns)
	if err != nil || column < 0 {
		return 0, nil, err
	}
	return column, func(a, b any) int {
		if descending {
			a, b = b, a
		}
		if columns[column].order != "" {
			return columns[column].orderAs.Compare(a.(string), b.(string))
		}
		return CompareCells(a, b)
	}, nil
}
