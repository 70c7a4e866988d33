package views

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/web"
)

// The most that a pivot table shows.
const mostTrendRows, mostTrendColumns = 200, 30

// pivotSide is the rows or the columns of a pivot table.
type pivotSide struct {
	names  []string
	sizes  map[string]float64
	totals map[string]web.Datum
}

// trendPivot sets the breakdown's last field against its others, for the first figure that is drawn.
func trendPivot(ctx context.Context, r *web.Result) (*web.Block, error) {
	keys := keyColumns(r.Table)
	if len(keys) < 2 {
		return web.NewBlock("chart-needs", r.T("Break down by two fields, for the rows and the columns.")), nil
	}
	table, across, column := r.Table, keys[len(keys)-1], newTrendChart(r).columns[0]
	rows, columns := pivotSide{sizes: map[string]float64{}}, pivotSide{sizes: map[string]float64{}}
	cells, largest := map[[2]string]web.Datum{}, 0.0
	for _, cell := range web.DataOf(table, column.Name) {
		down, over := keysBut(r.Names(), table, cell.Row, across), r.Names().Cell(table.Columns[across], cell.Row[across])
		cells[[2]string{down, over}], largest = cell, max(largest, cell.Float())
		rows.sizes[down] += cell.Float()
		columns.sizes[over] += cell.Float()
	}
	rows.order(table.Columns[keys[0]], mostTrendRows)
	columns.order(table.Columns[across], mostTrendColumns)
	err := web.Together(ctx,
		func(ctx context.Context) error { return rows.askTotals(ctx, r, keys[:len(keys)-1], column.Name) },
		func(ctx context.Context) error { return columns.askTotals(ctx, r, keys[len(keys)-1:], column.Name) })
	if err != nil {
		return nil, err
	}
	var downLabels []string
	for _, at := range keys[:len(keys)-1] {
		downLabels = append(downLabels, r.FieldLabel(table.Columns[at].Name, table.Columns[at].Label))
	}
	grid := &web.Grid{Class: "heat pivot", Head: []web.Heading{{Label: strings.Join(downLabels, " · ")}}}
	grid.Label = r.T("%[1]s by %[2]s", column.Label, r.FieldLabel(table.Columns[across].Name, table.Columns[across].Label))
	for _, name := range append(slices.Clip(columns.names), r.T("Total")) {
		grid.Head = append(grid.Head, web.Heading{Label: name, Numeric: true})
	}
	footer := []web.Cell{{Text: r.T("Total"), Header: true, Class: "total"}}
	for _, over := range columns.names {
		footer = append(footer, pivotCell(r, columns.totals[over], "total"))
	}
	for _, down := range rows.names {
		line := []web.Cell{{Text: down, Header: true}}
		for _, over := range columns.names {
			cell := cells[[2]string{down, over}]
			line = append(line, pivotCell(r, cell, web.Heat(shareOf(cell, largest))))
		}
		grid.Rows = append(grid.Rows, append(line, pivotCell(r, rows.totals[down], "total")))
	}
	if columns.totals != nil {
		grid.Rows = append(grid.Rows, append(footer, web.Cell{}))
	}
	if len(rows.names) < len(rows.sizes) || len(columns.names) < len(columns.sizes) {
		grid.Range = r.T("The largest %[1]s rows and %[2]s columns are shown. The download has all.",
			r.Count(len(rows.names)), r.Count(len(columns.names)))
	}
	return web.NewBlock("titled-table", matrix{Grid: grid}), nil
}

func shareOf(cell web.Datum, largest float64) float64 {
	if cell.Table == nil || largest == 0 {
		return 0
	}
	return cell.Float() / largest
}

func pivotCell(r *web.Result, cell web.Datum, class string) web.Cell {
	if cell.Table == nil {
		return dash()
	}
	return web.Cell{Text: r.FormatIn(cell.Column(), cell.Value()), URL: r.People().Of(cell), Class: "number " + class}
}

// order keeps the largest, which stay in their own order if they are numbers or versions.
func (side *pivotSide) order(column report.Column, most int) {
	side.names = slices.SortedFunc(maps.Keys(side.sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(side.sizes[b], side.sizes[a]), cmp.Compare(a, b))
	})
	side.names = side.names[:min(len(side.names), most)]
	if kind := column.Grouping; kind.Numeric() || kind == query.Bin || kind == query.Version {
		slices.SortFunc(side.names, kind.Compare)
	}
}

// askTotals measures each row or column anew, since users and averages do not add up. Folded groups have none.
func (side *pivotSide) askTotals(ctx context.Context, r *web.Result, keys []int, column string) error {
	if r.Get("top") != "0" {
		return nil
	}
	var by []string
	bins := ""
	for _, at := range keys {
		key := r.Table.Columns[at]
		if by = append(by, strings.TrimPrefix(key.Name, "by_")); key.Grouping == query.Bin {
			bins = r.Table.Asked.Get("bins")
		}
	}
	totals, err := r.Ask(ctx, "by", query.JoinValues(by), "bins", bins, "compare", "", "limit", strconv.Itoa(web.MostRowsDrawn))
	if err != nil || lacksTotal(r, totals, column) {
		return err
	}
	side.totals = map[string]web.Datum{}
	for _, cell := range web.DataOf(totals, column) {
		side.totals[keysBut(r.Names(), totals, cell.Row, -1)] = cell
	}
	return nil
}
