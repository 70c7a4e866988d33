package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"footfall/report"
)

const (
	mostPivotRows = 100
	mostPivotBars = 10
)

// pivot lays one combination of the cube out in rows and columns. Each user is in one cell, so totals are sums.
type pivot struct {
	*Result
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
	// cells holds a row's table rows by the name of their column.
	cells map[string][]any
}

// newPivot returns nil unless the result is one period split by some dimension and nothing else.
func (r *Result) newPivot() *pivot {
	p := &pivot{Result: r, down: r.splitDims()}
	missing := slices.ContainsFunc(p.down, func(dim string) bool { return r.Table.Index(dim) < 0 })
	if r.Table.Meta.Interval != report.Whole || len(p.down) == 0 || missing || r.Get("by") != "" {
		return nil
	}
	if len(p.down) > 1 {
		i := slices.Index(p.down, r.Get("across"))
		if i < 0 { // the dimension with the fewest values fits the width best
			i = slices.Index(p.down, slices.MinFunc(p.down, func(a, b string) int { return len(p.lines([]string{a})) - len(p.lines([]string{b})) }))
		}
		p.across, p.down = p.down[i], without(p.down, i)
		p.columns = p.lines([]string{p.across})
	}
	p.rows = p.lines(p.down)
	for _, row := range p.rows {
		p.total += row.total
	}
	return p
}

func (p *pivot) nameOf(row []any, dims []string) string {
	var parts []string
	for _, dim := range dims {
		i := p.Table.Index(dim)
		parts = append(parts, p.Shown(p.Table.Columns[i], row[i]))
	}
	return strings.Join(parts, " · ")
}

// lines sums the users by some dimensions, largest first.
func (p *pivot) lines(dims []string) (lines []*pivotLine) {
	users, byName := p.Table.Index("users"), map[string]*pivotLine{}
	for _, row := range p.Table.Rows {
		name := p.nameOf(row, dims)
		if byName[name] == nil {
			byName[name] = &pivotLine{name: name, cells: map[string][]any{}}
			lines = append(lines, byName[name])
			for _, dim := range dims {
				value, _ := row[p.Table.Index(dim)].(string)
				byName[name].filters = append(byName[name].filters, FilterFor(dim, value))
				byName[name].keys = append(byName[name].keys, keyIs(dim, value))
			}
		}
		byName[name].total += row[users].(int64)
		byName[name].cells[p.columnOf(row)] = row
	}
	if previous := p.Table.Previous; previous != nil {
		for _, row := range previous.Rows {
			if line := byName[p.nameOf(row, dims)]; line != nil {
				line.before += row[users].(int64)
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b *pivotLine) int { return cmp.Compare(b.total, a.total) })
	return lines
}

func (p *pivot) columnOf(row []any) string {
	if p.across == "" {
		return ""
	}
	return p.nameOf(row, []string{p.across})
}

// shownColumns leaves out the long tail, which becomes one column of its own.
func (p *pivot) shownColumns() (shown []*pivotLine, folded int) {
	if len(p.columns) <= paletteSize {
		return p.columns, 0
	}
	return p.columns[:paletteSize-1], len(p.columns) - paletteSize + 1
}

// counts gives a row's users in each shown column, and then in the folded ones together.
func (p *pivot) counts(row *pivotLine) (counts []int64) {
	shown, folded := p.shownColumns()
	rest := row.total
	for _, column := range shown {
		var count int64
		if cell := row.cells[column.name]; cell != nil {
			count = cell[p.Table.Index("users")].(int64)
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

// drill keeps the users of a line, and splits them by the next dimension in place of the line's own.
func (p *pivot) drill(line *pivotLine, own []string) string {
	filters := slices.Concat(p.List("filter"), line.filters)
	split := slices.DeleteFunc(p.splitDims(), func(dim string) bool { return slices.Contains(own, dim) })
	for _, dim := range p.cubeDims() {
		fixed := slices.ContainsFunc(filters, func(f string) bool { return strings.HasPrefix(f, dim+":eq:") || f == dim+":unset" })
		if !fixed && !slices.Contains(split, dim) {
			split = append(split, dim)
			break
		}
	}
	state := changed(p.State, []string{"mask", p.maskOf(split)})
	state["filter"] = slices.Compact(filters)
	return withQuery(p.Here, state)
}

func (p *pivot) grid() *Grid {
	var labels []string
	for _, dim := range p.down {
		labels = append(labels, p.LabelOf(dim))
	}
	grid := &Grid{Label: strings.Join(labels, " · "), Class: "heat pivot"}
	grid.Head = []Heading{{Label: grid.Label, Help: p.T("Click a value to keep its users and split them by the next dimension.")}}
	shown, _ := p.shownColumns()
	for i, name := range p.columnNames() {
		grid.Head = append(grid.Head, Heading{Label: name, Numeric: true})
		if i < len(shown) {
			grid.Head[i+1].URL = p.drill(shown[i], []string{p.across})
		}
	}
	grid.Head = append(grid.Head, Heading{Label: p.T("Users"), Numeric: true}, Heading{Label: p.T("Share"), Numeric: true})
	if p.across != "" {
		grid.Label = p.T("%s by %s", grid.Label, p.LabelOf(p.across))
	}
	sums, darkest := make([]int64, len(p.columnNames())), int64(1)
	for _, row := range p.rows {
		for i, count := range p.counts(row) {
			sums[i], darkest = sums[i]+count, max(darkest, count)
		}
	}
	totals := []Cell{{Text: p.T("All"), Header: true, Class: "total"}}
	for _, sum := range append(sums, p.total) {
		totals = append(totals, Cell{Text: p.Count(sum), Class: "number total"})
	}
	for i, column := range shown {
		totals[i+1].URL = p.LinkPeople(p.Table, "users", column.keys...)
	}
	totals[len(totals)-1].URL = p.LinkPeople(p.Table, "users")
	grid.Rows = [][]Cell{append(totals, Cell{})}
	for _, row := range p.rows[:min(len(p.rows), mostPivotRows)] {
		grid.Rows = append(grid.Rows, p.cells(row, darkest))
	}
	if len(p.rows) > mostPivotRows {
		grid.Range = p.T("The largest %s of %s. A download has all.", p.Count(mostPivotRows), p.Count(len(p.rows)))
	}
	return grid
}

func (p *pivot) cells(row *pivotLine, darkest int64) []Cell {
	users := p.Table.Index("users")
	people := func(column string) string {
		if row.cells[column] == nil {
			return ""
		}
		return LinkToPeople(p.Result, row.cells[column], users)
	}
	cells, names := []Cell{{Text: row.name, Header: true, URL: p.drill(row, p.down)}}, p.columnNames()
	for i, count := range p.counts(row) {
		cells = append(cells, Cell{Text: p.Count(count), Class: "number " + Heat(float64(count)/float64(darkest)), URL: people(names[i])})
	}
	return append(cells,
		Cell{Text: p.Count(row.total), Class: "number", URL: p.LinkPeople(p.Table, "users", row.keys...), Change: p.ChangeOf(p.Table.Columns[users], row.total, row.before)},
		Cell{Text: p.Format(report.Rate, report.Ratio(row.total, p.total)), Class: "number muted"})
}

func (p *pivot) chart() *Block {
	rows, names := p.rows[:min(len(p.rows), mostPivotBars)], p.columnNames()
	shown, _ := p.shownColumns()
	colours := ColoursFor(names[:len(shown)])
	if p.across == "" {
		names, colours[p.T("Users")] = []string{p.T("Users")}, Colour(0)
	}
	var categories []string
	values := make([][]opts.BarData, len(names))
	for _, row := range rows {
		categories = append(categories, row.name)
		for i, count := range append(p.counts(row), row.total)[:len(names)] {
			values[i] = append(values[i], opts.BarData{Value: count})
		}
	}
	bars := charts.NewBar().SetXAxis(categories).XYReversal()
	bars.SetGlobalOptions(charts.WithYAxisOpts(opts.YAxis{Inverse: opts.Bool(true)}))
	for i, name := range names {
		bars.AddSeries(name, values[i], charts.WithBarChartOpts(opts.BarChart{Stack: "all"}),
			charts.WithItemStyleOpts(opts.ItemStyle{Color: cmp.Or(colours[name], OtherColour)}))
	}
	chart := NewChart(p.T("The largest groups"), report.Integer, bars)
	if len(rows) < mostPivotBars/2 {
		chart.Class = "short"
	}
	for n, row := range rows {
		for i := range names {
			chart.Link(i, n, p.drill(row, p.down))
		}
	}
	return chart.Block()
}
