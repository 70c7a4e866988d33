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

// full reports whether later rows are of no use.
func (p *pager) full() bool { return p.compare == nil && len(p.table.Rows) == p.wanted || p.tooDeep() }

// tooDeep can hold only for a sorted result, which keeps all the rows before the page.
func (p *pager) tooDeep() bool { return p.compare != nil && len(p.table.Rows) > maxRowsTallied }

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

// pageOf makes cells only for those of some rows that the page can need.
func (q *Query) pageOf(columns []Column, rows []uint32, cells func(row uint32) []any) (*Table, error) {
	p, err := q.newPager(columns)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(rows, 4096) {
		p.addAll(len(some), make([]any, len(columns)), func(i int, into []any) { copy(into, cells(some[i])) })
	}
	return p.finish()
}

func (p *pager) keepFirst() {
	slices.SortStableFunc(p.table.Rows, p.compare)
	p.table.Rows = slices.Delete(p.table.Rows, min(len(p.table.Rows), p.offset+p.wanted), len(p.table.Rows))
}

func (p *pager) finish() (*Table, error) {
	if p.tooDeep() {
		return nil, Invalid("offset", "is too far into a sorted result; leave out sort, or use a shorter range or a filter")
	}
	if p.compare != nil {
		p.keepFirst()
		p.table.Rows = p.table.Rows[min(p.offset, len(p.table.Rows)):]
	}
	return p.table, nil
}
