package views

import (
	"cmp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

// drill keeps the users of a line, and splits them by the next dimension in place of the line's own. A filter on
// anything but a dimension would look at all of their events and so keep more, so such a line opens its people.
func (p *pivot) drill(line *pivotLine, own []string) string {
	dimensions := query.EventFields.Dimensions()
	if slices.ContainsFunc(own, func(dim string) bool {
		return !dimensions.Has(dim) && !strings.HasPrefix(dim, query.UserPropertyPrefix)
	}) {
		return p.People().Link(p.Table, "users", line.keys...)
	}
	filters := slices.Concat(p.List("filter"), line.filters)
	split := slices.DeleteFunc(splitDims(&p.State), func(dim string) bool { return slices.Contains(own, dim) })
	for _, dim := range cubeDims(&p.State) {
		fixed := slices.ContainsFunc(filters, func(f string) bool {
			return strings.HasPrefix(f, dim+":eq:") || f == dim+":unset"
		})
		if !fixed && !slices.Contains(split, dim) {
			split = append(split, dim)
			break
		}
	}
	state := web.Changed(p.Params, "mask", maskOf(&p.State, split))
	state["filter"] = slices.Compact(filters)
	return web.WithQuery(p.Here, state)
}

func (p *pivot) grid() *web.Grid {
	var labels []string
	for _, dim := range p.down {
		labels = append(labels, p.Names().Field(dim))
	}
	grid := &web.Grid{Label: strings.Join(labels, " · "), Class: "heat pivot"}
	grid.Head = []web.Heading{
		{Label: grid.Label, Help: p.T("Click a value to keep its users and split them by the next dimension.")},
	}
	shown, _ := p.shownColumns()
	for i, name := range p.columnNames() {
		grid.Head = append(grid.Head, web.Heading{Label: name, Numeric: true})
		if i < len(shown) {
			grid.Head[i+1].URL = p.drill(shown[i], []string{p.across})
		}
	}
	grid.Head = append(grid.Head, web.Heading{Label: p.T("Users"), Numeric: true},
		web.Heading{Label: p.T("Share"), Numeric: true})
	if p.across != "" {
		grid.Label = p.T("%s by %s", grid.Label, p.Names().Field(p.across))
	}
	sums, darkest := make([]int64, len(p.columnNames())), int64(1)
	for _, row := range p.rows {
		for i, count := range p.counts(row) {
			sums[i], darkest = sums[i]+count, max(darkest, count)
		}
	}
	totals := []web.Cell{{Text: p.T("All"), Header: true, Class: "total"}}
	for _, sum := range append(sums, p.total) {
		totals = append(totals, web.Cell{Text: p.Count(sum), Class: "number total"})
	}
	for i, column := range shown {
		totals[i+1].URL = p.People().Link(p.Table, "users", column.keys...)
	}
	totals[len(totals)-1].URL = p.People().Link(p.Table, "users")
	grid.Rows = [][]web.Cell{append(totals, web.Cell{})}
	for _, row := range p.rows[:min(len(p.rows), mostPivotRows)] {
		grid.Rows = append(grid.Rows, p.cells(row, darkest))
	}
	if len(p.rows) > mostPivotRows {
		grid.Range = p.T("The largest %s of %s. A download has all.", p.Count(mostPivotRows), p.Count(len(p.rows)))
	}
	return grid
}

func (p *pivot) cells(row *pivotLine, darkest int64) []web.Cell {
	cells, names := []web.Cell{{Text: row.name, Header: true, URL: p.drill(row, p.down)}}, p.columnNames()
	for i, count := range p.counts(row) {
		cell := web.Cell{Text: p.Count(count), Class: "number " + web.Heat(float64(count)/float64(darkest))}
		if users, found := row.users[names[i]]; found {
			cell.URL = p.People().Of(users)
		}
		cells = append(cells, cell)
	}
	total := web.Cell{
		Text: p.Count(row.total), Class: "number", URL: p.People().Link(p.Table, "users", row.keys...),
		Change: p.ChangeOf(report.Column{Type: report.Integer}, row.total, row.before),
	}
	return append(cells, total, web.Cell{
		Text: p.Format(report.Rate, report.Ratio(row.total, p.total)), Class: "number muted",
	})
}

func (p *pivot) chart() *web.Block {
	rows, names := p.rows[:min(len(p.rows), mostPivotBars)], p.columnNames()
	shown, _ := p.shownColumns()
	colours := chart.ColoursFor(names[:len(shown)])
	if p.across == "" {
		names, colours[p.T("Users")] = []string{p.T("Users")}, chart.Colour(0)
	}
	var categories []string
	var all []*chart.Series
	for _, name := range names {
		all = append(all, &chart.Series{Name: name, Colour: cmp.Or(colours[name], chart.OtherColour)})
	}
	for _, row := range rows {
		categories = append(categories, row.name)
		for i, count := range append(p.counts(row), row.total)[:len(names)] {
			all[i].Values, all[i].Links = append(all[i].Values, count), append(all[i].Links, p.drill(row, p.down))
		}
	}
	if p.Table.Previous != nil {
		previous := p.Charts().PreviousBars(len(rows))
		for i, row := range rows {
			previous.Values[i] = row.before
		}
		all = append(all, previous)
	}
	bars := chart.HorizontalBars(p.T("The largest groups"), report.Integer, categories, all...).Stacked()
	if len(rows) < mostPivotBars/2 {
		bars.Class = "short"
	}
	return web.ChartBlock(bars)
}
