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
	table := &Table{Columns: columns, paged: true}
	for _, i := range order[min(q.Int("offset"), len(rows)):min(q.PageEnd(), len(rows))] {
		table.Rows = append(table.Rows, cells(rows[i]))
	}
	return table, nil
}

// page cuts a table down to the requested rows.
func (q *Query) page(table *Table) error {
	if !table.paged {
		whole := table.Rows
		paged, err := q.PageOf(table.Columns, plan.UpTo(len(whole)), func(row uint32) []any { return whole[row] })
		if err != nil {
			return err
		}
		table.Rows = paged.Rows
	}
	if limit := q.Int("limit"); len(table.Rows) > limit {
		table.Rows = table.Rows[:limit]
		table.Meta.Truncated, table.Meta.NextOffset = true, q.Int("offset")+limit
	}
	return nil
}
