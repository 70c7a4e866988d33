package web

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"footfall/report"
	"footfall/web/chart"
)

const (
	// MostBars is how many rows Leaders draws.
	MostBars = 10
	// mostSeries bounds memory under a breakdown such as by user. The last series sums all further ones.
	mostSeries       = 200
	mostLinkedPoints = 2000
)

// Charts turns a result's tables into series and charts.
type Charts struct{ *Result }

// Charts returns the maker of this result's charts.
func (r *Result) Charts() Charts { return Charts{r} }

// ChartBlock places a chart on a page.
func ChartBlock(drawn *chart.Chart) *Block { return NewBlock("chart", drawn) }

// Lines draws measures over time, with their comparison. Under a breakdown it draws the first measure
// for each value, and addsUp says whether the long tail may be summed.
func (c Charts) Lines(ctx context.Context, addsUp bool, measures ...string) (*Block, error) {
	var all []*chart.Series
	var hint string
	if c.IsBrokenDown() {
		groups := c.SeriesOf(c.Table, measures[0])
		all = chart.Fold(c.Locale, groups, addsUp)
		if !addsUp && len(all) < len(groups) {
			hint = c.T("The largest %s of %s groups are drawn. The table has all.", c.Count(len(all)), c.Count(len(groups)))
		}
		all = append(all, c.PreviousOfGroups(all, measures[0])...)
	} else {
		all = c.comparedSeries(measures)
	}
	drawn, err := c.OverTime(ctx, c.Table.Columns[c.Table.Index(measures[0])].Type, all, false)
	if drawn != nil {
		drawn.Hint = hint
	}
	return ChartBlock(drawn), err
}

func (c Charts) comparedSeries(measures []string) (all []*chart.Series) {
	for i, measure := range measures {
		series := c.SeriesOf(c.Table, measure)[0]
		series.Colour = chart.Colour(i)
		all = append(all, series)
	}
	if previous := c.Table.Previous; previous != nil {
		for _, series := range c.SeriesOf(previous, measures[0]) {
			series.Name, series.Colour, series.Previous = c.T("Previous period"), chart.OtherColour, true
			c.TrimPrevious(series)
			all = append(all, series)
		}
	}
	return all
}

// SeriesOf splits one measure of a table by its key columns other than the date, largest first.
func (c Charts) SeriesOf(table *report.Table, measure string) []*chart.Series {
	data, place, count := DataOf(table, measure), c.placeIn(table), len(c.timeAxis().Days)
	column := table.Columns[table.Index(measure)]
	names, totals := make([]string, len(data)), map[string]float64{}
	for i, cell := range data {
		names[i] = cmp.Or(c.Names().Row(table, cell.Row), c.T(column.Label))
		totals[names[i]] += cell.Float()
	}
	all, byName := emptySeries(totals, count, FillOf(column))
	linked := (table == c.Table || table == c.Table.Previous) && len(data) <= mostLinkedPoints
	for i, cell := range data {
		n, shown := place(cell.Row)
		if !shown || cell.Value() == nil {
			continue
		}
		series := byName[names[i]]
		series.Add(n, cell.Value())
		if linked && series.Folded == 0 {
			series.Links[n] = c.People().Of(cell)
		}
	}
	return all
}

// FillOf is the type by which chart.NewSeries decides whether a column's missing rows are zeros or gaps.
func FillOf(column report.Column) report.Type {
	switch {
	case column.Measure != nil && column.Measure.Additive():
		return report.Integer
	case column.Shown != "":
		return report.Number
	}
	return column.Type
}

func emptySeries(totals map[string]float64, length int, kind report.Type) ([]*chart.Series, map[string]*chart.Series) {
	var all []*chart.Series
	byName := map[string]*chart.Series{}
	largestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(totals), largestFirst) {
		if len(all) < mostSeries {
			all = append(all, chart.NewSeries(name, length, kind))
		} else {
			all[mostSeries-1].Name = chart.FoldedName
			all[mostSeries-1].Folded++
		}
		byName[name] = all[len(all)-1]
	}
	return all, byName
}

// OverTime draws series over the result's periods, as lines or as stacked bars.
// A single period becomes a bar for each series.
func (c Charts) OverTime(
	ctx context.Context, kind report.Type, all []*chart.Series, stacked bool,
) (*chart.Chart, error) {
	style := chart.Style{Filled: !c.IsBrokenDown()}
	if stacked {
		style = chart.Style{Bars: true, Stacked: true}
	}
	return c.OverTimeAs(ctx, kind, all, style)
}

// OverTimeAs is OverTime in any style. Comparisons are always lines, and only a stack fills more than its first line.
func (c Charts) OverTimeAs(
	ctx context.Context, kind report.Type, all []*chart.Series, style chart.Style,
) (*chart.Chart, error) {
	axis, meta := c.timeAxis(), c.Table.Meta
	titles := axis.Titles
	if len(titles) == 1 {
		return chart.BarForEach(c.Period(meta, meta.From), c.T("Previous period"), kind, all), nil
	}
	if style.Running = axis.Running; style.Running {
		titles[len(titles)-1] += " · " + c.T("so far")
	}
	if style.Late = axis.Late; style.Late {
		titles[0] += " · " + c.T("since %s", c.ShortDay(c.Extent.First))
	}
	lines := chart.NewLines(axis.Ticks)
	for i, series := range all {
		own := style
		own.Filled = style.Filled && (i == 0 || style.Stacked)
		if series.Previous {
			own = chart.Style{}
		}
		lines.Add(series, own)
	}
	previous := slices.IndexFunc(all, func(s *chart.Series) bool { return s.Previous })
	paired := previous >= 0 && all[previous].Paired
	if paired {
		lines.Add(c.PairedLegend(), chart.Style{})
	}
	marks, err := c.NoteMarks(ctx)
	drawn := lines.Chart(c.T("%s over time", c.T(c.Report.Title)), kind, marks...)
	drawn.Titles = titles
	if paired {
		before := c.PreviousPeriods()
		for i := range min(len(titles), len(before)) {
			titles[i] = c.T("%[1]s, against %[2]s", titles[i], before[i])
		}
	} else if previous >= 0 {
		drawn.Names[all[previous].Name] = c.PreviousPeriods()
	}
	return drawn, err
}

// Leaders draws some measures of a table's first rows as bars. A click on one filters by its row.
func (c Charts) Leaders(table *report.Table, kind report.Type, measures ...string) *Block {
	rows := table.Rows[:min(len(table.Rows), MostBars)]
	names, links := make([]string, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		names[i] = c.Names().Row(table, row)
		if filters := c.Grids().FiltersOf(table, row); filters != nil && !slices.Contains(c.List("group"), names[i]) {
			links[i] = c.LinkFiltered(filters...)
		}
	}
	var all []*chart.Series
	for n, measure := range measures {
		column := table.Index(measure)
		series := &chart.Series{Name: c.T(table.Columns[column].Label), Colour: chart.Colour(n), Links: links}
		for _, row := range rows {
			series.Values = append(series.Values, report.Float(row[column]))
		}
		all = append(all, series)
	}
	sketched := []*chart.Series{all[0]} // the other measures have no comparison, and are not ranked
	if previous := c.previousLeaders(table, rows, measures[0]); previous != nil {
		sketched = append(sketched, &chart.Series{Values: previous.Values, Previous: true})
		if len(measures) > 1 {
			previous.Name = c.T("%s, previous period", all[0].Name)
		}
		all = slices.Insert(all, 1, previous)
	}
	bars := chart.HorizontalBars(c.T(c.Report.Title), kind, names, all...)
	bars.Class, bars.Sketch.Series = "leaders", sketched
	return ChartBlock(bars)
}
