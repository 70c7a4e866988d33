package views

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

const (
	countryField = "country"
	// mostBins bounds the bars of a histogram of single values.
	mostBins = 100
)

// keyColumns lists the places of the columns that break a trend down.
func keyColumns(table *report.Table) (places []int) {
	for i, column := range table.Columns {
		if column.Key && column.Name != "period" {
			places = append(places, i)
		}
	}
	return places
}

// numberColumn is the place of the breakdown's bins, or else of its first number, or -1.
func numberColumn(table *report.Table) int {
	if at := slices.IndexFunc(table.Columns, func(c report.Column) bool { return c.Grouping == query.Bin }); at >= 0 {
		return at
	}
	return slices.IndexFunc(table.Columns, func(c report.Column) bool { return c.Grouping.Numeric() })
}

// keysBut names a row by its breakdown, without one column.
func keysBut(names web.Names, table *report.Table, row []any, but int) string {
	var parts []string
	for _, i := range keyColumns(table) {
		if i != but {
			parts = append(parts, names.Cell(table.Columns[i], row[i]))
		}
	}
	return strings.Join(parts, " · ")
}

func (c *trendChart) ranking() *chart.Chart {
	c.keepOneAxis()
	first, sorted := c.Table.Index(c.columns[0].Name), *c.Table
	sorted.Rows = slices.SortedStableFunc(slices.Values(sorted.Rows),
		func(a, b []any) int { return report.CompareCells(b[first], a[first]) })
	c.noteLargest(web.MostBars, len(sorted.Rows))
	return c.Leaders(&sorted, c.columns[0].Type, c.columns[0].Name).Data.(*chart.Chart)
}

// histogram has a bar for each bin, or value, in their own order. Any further breakdown gives the series.
func (c *trendChart) histogram() *chart.Chart {
	at := numberColumn(c.Table)
	bins := c.binsOf(at)
	isSplit := len(keyColumns(c.Table)) > 1
	first := c.columns[0]
	c.columns = slices.DeleteFunc(c.columns, func(column report.Column) bool {
		return column.Name != first.Name && (isSplit || c.unitOf(column) != c.unitOf(first))
	})
	var all []*chart.Series
	for i, column := range c.columns {
		for _, series := range c.binned(c.Table, at, bins, column) {
			series.Colour, all = chart.Colour(i), append(all, series)
		}
	}
	if isSplit {
		count := len(all)
		all = chart.Fold(c.Locale, chart.LargestFirst(all), false)
		c.noteLargest(len(all), count)
	} else if previous := c.Table.Previous; previous != nil && len(all) == 1 {
		for _, series := range c.binned(previous, at, bins, first) {
			series.Name, series.Colour, series.Previous = c.T("Previous period"), chart.OtherColour, true
			all = append(all, series)
		}
	}
	return c.Bars(c.Table.Columns[at].Label, first.Type, c.binNames(at, bins), all...)
}

// histogramOfSides has a bar for each segment in each bin.
func (c *trendChart) histogramOfSides() *chart.Chart {
	at, column := numberColumn(c.Table), c.columns[0]
	bins := c.binsOf(at)
	var all []*chart.Series
	for _, side := range c.Sides {
		for _, series := range newTrendChart(side.Result).binned(side.Table, numberColumn(side.Table), bins, column) {
			all = append(all, side.Owning(series))
		}
	}
	return c.SideBars(column.Label, column.Type, c.binNames(at, bins), all).Data.(*chart.Chart)
}

func (c *trendChart) binNames(at int, bins []string) (names []string) {
	for _, bin := range bins {
		names = append(names, c.Names().Cell(c.Table.Columns[at], bin))
	}
	return names
}

// noteUnset explains why a chart adds up to less than the total above it.
func (c *trendChart) noteUnset(at int) {
	column := c.Table.Columns[at]
	if slices.ContainsFunc(c.Table.Rows, func(row []any) bool { return column.Format(row[at]) == "" }) {
		c.hints = append(c.hints,
			c.T("Events without %s are not drawn. The table has all.", c.FieldLabel(column.Name, column.Label)))
	}
}

// binsOf lists a histogram's places, with the empty ones between. Rows without a number have none.
func (c *trendChart) binsOf(at int) []string {
	column := c.Table.Columns[at]
	c.noteUnset(at)
	if edges, err := query.ParseBins(c.Table.Asked.Get("bins")); err == nil && column.Grouping == query.Bin {
		return edges.Names()
	}
	seen := map[string]bool{}
	for _, row := range c.Table.Rows {
		if value := column.Format(row[at]); query.IsNumber(value) {
			seen[value] = true
		}
	}
	values := slices.SortedFunc(maps.Keys(seen), query.Number.Compare)
	if len(values) > mostBins {
		c.hints = append(c.hints, c.T("The lowest %s of %s values are drawn. Bins would show all.",
			c.Count(mostBins), c.Count(len(values))))
		return values[:mostBins]
	}
	return withoutGaps(values)
}

// withoutGaps adds the whole numbers that are missing between some, if they are few.
func withoutGaps(values []string) (filled []string) {
	numbers := make([]int, len(values))
	for i, value := range values {
		var err error
		if numbers[i], err = strconv.Atoi(value); err != nil || uint(numbers[i]-numbers[0]) >= mostBins {
			return values
		}
		for next := numbers[0] + len(filled); next <= numbers[i]; next++ {
			filled = append(filled, strconv.Itoa(next))
		}
	}
	return filled
}

func (c *trendChart) binned(table *report.Table, at int, bins []string, column report.Column) (all []*chart.Series) {
	byName := map[string]*chart.Series{}
	for _, cell := range web.DataOf(table, column.Name) {
		name := keysBut(c.Names(), table, cell.Row, at)
		if name == "" {
			name = column.Label
		}
		if byName[name] == nil {
			byName[name] = chart.NewSeries(name, len(bins), web.FillOf(column))
			all = append(all, byName[name])
		}
		if n := slices.Index(bins, table.Columns[at].Format(cell.Row[at])); n >= 0 && cell.Value() != nil {
			series := byName[name]
			series.Values[n], series.Links[n], series.Total = cell.Float(), c.People().Of(cell), series.Total+cell.Float()
		}
	}
	return all
}

func (c *trendChart) worldMap() *chart.Chart {
	c.keepOneAxis()
	column, at := c.columns[0], keyColumns(c.Table)[0]
	series := &chart.Series{Name: column.Label}
	var countries []string
	for _, cell := range web.DataOf(c.Table, column.Name) {
		if country := c.Table.Columns[at].Format(cell.Row[at]); country != "" && cell.Value() != nil {
			countries = append(countries, country)
			series.Values, series.Links = append(series.Values, cell.Float()), append(series.Links, c.People().Of(cell))
		}
	}
	c.noteUnset(at)
	drawn, unknown := chart.WorldMap(column.Label, column.Type, countries, series, addsUp(column))
	if drawn.Outlines = c.Site.Asset("vendor/world.json"); unknown > 0 {
		c.hints = append(c.hints, c.T("Values that are not on the map: %s. The table has all.", c.Count(unknown)))
	}
	return drawn
}
