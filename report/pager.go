package report

import "slices"

// pager keeps, of rows that come in the report's own order, those that the requested page can need.
// So a result that is built in Go may be of any size.
type pager struct {
	table *Table
	// compare is nil unless the request names a column to sort by.
	compare        func(a, b []any) int
	offset, wanted int
}

func (q *Query) newPager(columns []Column) (*pager, error) {
	compare, err := q.rowOrder(columns)
	return &pager{table: &Table{Columns: columns, paged: true}, compare: compare, offset: q.Int("offset"), wanted: q.Int("limit") + 1}, err
}

// full reports whether no later row can be on the page.
func (p *pager) full() bool { return p.compare == nil && len(p.table.Rows) == p.wanted }

// skip passes over some number of rows, if all of them come before the page.
func (p *pager) skip(rows int) bool {
	if p.compare != nil || rows > p.offset {
		return false
	}
	p.offset -= rows
	return true
}

// addAll takes some number of rows, which fill makes from copies of a template.
func (p *pager) addAll(count int, template []any, fill func(i int, cells []any)) {
	first := 0
	if p.compare == nil {
		first = min(p.offset, count)
		count, p.offset = min(count, first+p.wanted-len(p.table.Rows)), p.offset-first
	}
	p.table.Rows = slices.Grow(p.table.Rows, count-first)
	for cells := range slices.Chunk(slices.Repeat(template, count-first), len(template)) {
		fill(first, cells)
		p.table.Rows, first = append(p.table.Rows, cells), first+1
	}
	if len(p.table.Rows) > 2*(p.offset+p.wanted) {
		p.keepFirst()
		for i, cells := range p.table.Rows { // lets go of the blocks that they were cut from
			p.table.Rows[i] = slices.Clone(cells)
		}
	}
}

func (p *pager) keepFirst() {
	slices.SortStableFunc(p.table.Rows, p.compare)
	p.table.Rows = slices.Delete(p.table.Rows, min(len(p.table.Rows), p.offset+p.wanted), len(p.table.Rows))
}

func (p *pager) finish() *Table {
	if p.compare != nil {
		p.keepFirst()
		p.table.Rows = p.table.Rows[min(p.offset, len(p.table.Rows)):]
	}
	return p.table
}
