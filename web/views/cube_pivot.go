package views

import (
	"cmp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/web"
	"footfall/web/chart"
)

const (
	mostPivotRows = 100
	mostPivotBars = 10
)

// pivot lays one combination of the cube out in rows and columns. Each user is in one cell, so totals are sums.
type pivot struct {
	*web.Result
	down   []string
	across string

	rows, columns []*pivotLine
	total         int64
}

// pivotLine is a row or a column.
type pivotLine struct {
	name          string
	filters, keys []string
	total, before int64
	// users holds a row's counts by the name of their column.
	users map[string]web.Datum
}

// newPivot returns nil unless the result is one period split by some dimension and nothing else, with sums
// that hold.
func newPivot(r *web.Result) *pivot {
	p := &pivot{Result: r, down: splitDims(&r.State)}
	missing := slices.ContainsFunc(p.down, func(dim string) bool { return r.Table.Index(dim) < 0 })
	if r.Table.Meta.Interval != query.Whole || len(p.down) == 0 || missing || r.Get("by") != "" ||
		r.Table.RowsOverlap() {
		return nil
	}
	if len(p.down) > 1 {
		i := slices.Index(p.down, r.Get("across"))
		if i < 0 { // the dimension with the fewest values fits the width best
			i = slices.Index(p.down, slices.MinFunc(p.down, func(a, b string) int {
				return len(p.lines([]string{a})) - len(p.lines([]string{b}))
			}))
		}
		p.across, p.down = p.down[i], web.Without(p.down, i)
		p.columns = p.lines([]string{p.across})
	}
	p.rows = p.lines(p.down)
	for _, row := range p.rows {
		p.total += row.total
	}
	return p
}

func (p *pivot) nameOf(row cubeRow, dims []string) string {
	var parts []string
	for _, dim := range dims {
		cell := row.value(dim)
		parts = append(parts, p.Names().Cell(cell.Column(), cell.Value()))
	}
	return strings.Join(parts, " · ")
}

// lines sums the users by some dimensions, largest first.
func (p *pivot) lines(dims []string) (lines []*pivotLine) {
	byName := map[string]*pivotLine{}
	for _, row := range web.RowsOf[cubeRow](p.Table) {
		name := p.nameOf(row, dims)
		if byName[name] == nil {
			byName[name] = &pivotLine{name: name, users: map[string]web.Datum{}}
			lines = append(lines, byName[name])
			for _, dim := range dims {
				value, _ := row.value(dim).Value().(string)
				byName[name].filters = append(byName[name].filters, web.FilterFor(dim, value))
				byName[name].keys = append(byName[name].keys, web.KeyIs(dim, value))
			}
		}
		byName[name].total += row.Users.Int()
		byName[name].users[p.columnOf(row)] = row.Users
	}
	for _, row := range web.RowsOf[cubeRow](p.Table.Previous) {
		if line := byName[p.nameOf(row, dims)]; line != nil {
			line.before += row.Users.Int()
		}
	}
	slices.SortStableFunc(lines, func(a, b *pivotLine) int { return cmp.Compare(b.total, a.total) })
	return lines
}

func (p *pivot) columnOf(row cubeRow) string {
	if p.across == "" {
		return ""
	}
	return p.nameOf(row, []string{p.across})
}

// shownColumns leaves out the long tail, which becomes one column of its own.
func (p *pivot) shownColumns() (shown []*pivotLine, folded int) {
	if len(p.columns) <= chart.PaletteSize {
		return p.columns, 0
	}
	return p.columns[:chart.PaletteSize-1], len(p.columns) - chart.PaletteSize + 1
}

// counts gives a row's users in each shown column, and then in the folded ones together.
func (p *pivot) counts(row *pivotLine) (counts []int64) {
	shown, folded := p.shownColumns()
	rest := row.total
	for _, column := range shown {
		var count int64
		if users, found := row.users[column.name]; found {
			count = users.Int()
		}
		counts, rest = append(counts, count), rest-count
	}
	if folded > 0 {
		counts = append(counts, rest)
	}
	return counts
}

func (p *pivot) columnNames() (names []string) {
	shown, folded := p.shownColumns()
	for _, column := range shown {
		names = append(names, column.name)
	}
	if folded > 0 {
		names = append(names, p.T("Other (%s)", p.Count(folded)))
	}
	return names
}
