package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
)

// A report runs once for each segment, and knows nothing of the others. So a segment's rows are those of the report
// for it alone, whatever the report does with them.

// SegmentColumn says which segment a row is about. It follows a table's period, and else comes first.
var SegmentColumn = Column{Name: "segment", Label: "Segment", Type: Text, Key: true, Grouping: query.List}

// SegmentMeta is what Meta says of one of the segments that stand side by side.
type SegmentMeta struct {
	Name    string         `json:"name"`
	LeftOut string         `json:"left_out,omitempty"`
	Extra   map[string]any `json:"extra,omitempty"`
}

func (r *Report) runSides(ctx context.Context, q *Query) (*Table, error) {
	var sides []*Table
	rows := 0
	for _, s := range q.sides {
		table, err := r.run(ctx, q.on(s).fromFirstRow())
		if err != nil {
			return nil, err
		}
		if rows += len(table.Rows); rows > MaxRowsInMemory {
			return nil, query.Invalid(Segments.Name, "the result has more than %d rows; use a shorter range or a filter",
				MaxRowsInMemory)
		}
		if sides = append(sides, table); len(table.Columns) != len(sides[0].Columns) {
			return nil, fmt.Errorf("the columns of %s differ between segments", r.Name)
		}
	}
	table, err := q.merge(sides)
	if err != nil {
		return nil, err
	}
	table.Meta.addSides(q.List(Segments.Name), sides)
	table.Report, table.Asked, table.Sides = r, q.values, sides
	for _, side := range sides {
		side.Rows = side.Rows[min(q.Int("offset"), len(side.Rows)):]
	}
	return table, nil
}

// fromFirstRow asks for all rows up to the end of the page, since any of them may stand on it.
func (q *Query) fromFirstRow() *Query {
	limit := min(q.PageEnd()-1, MaxRowsInMemory+1)
	request := Request{Values: q.values}.With("offset", "").With("limit", strconv.Itoa(limit))
	if q.sortsBySegment() {
		request = request.With("sort", "")
	}
	q.values, q.streams = request.Values, false
	return q
}

func (q *Query) sortsBySegment() bool {
	return strings.TrimPrefix(q.Text("sort"), "-") == SegmentColumn.Name
}

// merge makes the requested page of the sides' rows. Each side keeps its own order.
func (q *Query) merge(sides []*Table) (*Table, error) {
	first := sides[0].Columns[0]
	at := int(OneIf(first.Key && (first.Type == Date || first.Type == Time)))
	columns := slices.Insert(commonColumns(sides), at, SegmentColumn)
	column, compare, err := q.cellOrder(columns)
	if err != nil {
		return nil, err
	} else if compare == nil { // by period, if there is one
		compare = func(a, b any) int { return at * CompareCells(a, b) }
	}
	queues := make([][][]any, len(sides))
	for i, side := range sides {
		for _, row := range side.Rows {
			queues[i] = append(queues[i], slices.Concat(row[:at], []any{q.sides[i].name}, row[at:]))
		}
	}
	rows := mergeSorted(queues, func(a, b []any) int { return compare(a[column], b[column]) })
	table, err := q.pageFrom(columns, func(emit func([]any) error) (err error) {
		for i := q.Int("offset"); i < min(q.PageEnd(), len(rows)) && err == nil; i++ {
			err = emit(rows[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	table.Meta = sides[0].Meta
	table.Meta.Truncated, table.Meta.NextOffset = false, 0
	if slices.ContainsFunc(sides, func(side *Table) bool { return side.Meta.Truncated }) {
		table.Meta.Truncated, table.Meta.NextOffset = true, q.Int("offset")+q.Int("limit")
	}
	return table, q.page(table)
}

// commonColumns gives money a currency only where all sides with rows have the same.
func commonColumns(sides []*Table) []Column {
	columns := slices.Clone(sides[0].Columns)
	for i := range columns {
		var currencies []string
		for _, side := range sides {
			if len(side.Rows) > 0 {
				currencies = append(currencies, side.Columns[i].Currency)
			}
		}
		if currencies = slices.Compact(currencies); len(currencies) == 1 {
			columns[i].Currency = currencies[0]
		} else if len(currencies) > 1 {
			columns[i].Currency = ""
		}
	}
	return columns
}

// mergeSorted takes the least of the queues' first rows again and again, and of equal ones the earliest queue's.
func mergeSorted(queues [][][]any, compare func(a, b []any) int) (rows [][]any) {
	for {
		least := -1
		for i, queue := range queues {
			if len(queue) > 0 && (least < 0 || compare(queue[0], queues[least][0]) < 0) {
				least = i
			}
		}
		if least < 0 {
			return rows
		}
		rows, queues[least] = append(rows, queues[least][0]), queues[least][1:]
	}
}

// addSides keeps every side's notes, and of Extra what holds for all.
func (m *Meta) addSides(names []string, sides []*Table) {
	m.Extra, m.Notes = maps.Clone(m.Extra), nil
	for i, side := range sides {
		own := side.Meta
		m.Segments = append(m.Segments, SegmentMeta{names[i], own.LeftOut, own.Extra})
		m.LeftOut = cmp.Or(m.LeftOut, own.LeftOut)
		maps.DeleteFunc(m.Extra, func(key string, value any) bool { return !reflect.DeepEqual(value, own.Extra[key]) })
		for _, note := range own.Notes {
			if !slices.Contains(m.Notes, note) {
				m.Notes = append(m.Notes, note)
			}
		}
	}
}
