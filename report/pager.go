package report

import (
	"slices"

	"footfall/query/plan"
)

// PageOf makes cells only for those of some rows that the requested page holds, so a result that is built
// in Go may be of any size. The rows come in the report's own order.
func (q *Query) PageOf(columns []Column, rows []uint32, cells func(row uint32) []any) (*Table, error) {
	column, compare, err := q.cellOrder(columns)
	if err != nil {
		return nil, err
	}
	order := plan.UpTo(len(rows))
	if compare != nil {
		keys := make([]any, len(rows))
		for i, row := range rows {
			keys[i] = cells(row)[column]
		}
		slices.SortStableFunc(order, func(a, b uint32) int { return compare(keys[a], keys[b]) })
	}
	order = order[min(q.Int("offset"), len(rows)):min(q.PageEnd(), len(rows))]
	return q.pageFrom(columns, func(emit func([]any) error) (err error) {
		for i := 0; i < len(order) && err == nil; i++ {
			err = emit(cells(rows[order[i]]))
		}
		return err
	})
}

// pageFrom makes a table of rows that are already sorted and cut to the page.
func (q *Query) pageFrom(columns []Column, source func(emit func([]any) error) error) (*Table, error) {
	if q.streams {
		return &Table{Columns: columns, paged: true, source: source}, nil
	}
	table := &Table{Columns: columns, paged: true}
	return table, source(table.add)
}

func (t *Table) add(row []any) error {
	t.Rows = append(t.Rows, row)
	return CheckSize(len(t.Rows))
}

// page cuts a table down to the requested rows.
func (q *Query) page(table *Table) error {
	if !table.paged {
		whole := table.Rows
		paged, err := q.PageOf(table.Columns, plan.UpTo(len(whole)), func(row uint32) []any { return whole[row] })
		if err != nil {
			return err
		}
		table.Rows, table.source = paged.Rows, paged.source
	}
	if limit := q.Int("limit"); len(table.Rows) > limit {
		table.Rows = table.Rows[:limit]
		table.Meta.Truncated, table.Meta.NextOffset = true, q.Int("offset")+limit
	}
	return nil
}
