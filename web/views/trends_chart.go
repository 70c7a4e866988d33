package views

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

// trendChart draws some of a trend's columns.
type trendChart struct {
	web.Charts
	rows    trendRows
	columns []report.Column
	// hints say what the chart leaves out.
	hints []string
}

func newTrendChart(r *web.Result) *trendChart {
	c := &trendChart{Charts: r.Charts(), rows: rowsOf(&r.State)}
	for _, name := range c.rows.drawn() {
		c.columns = append(c.columns, r.Table.Columns[r.Table.Index(name)])
	}
	return c
}

func drawTrend(ctx context.Context, r *web.Result) (_ *web.Block, err error) {
	c, kind := newTrendChart(r), chartOf(&r.State)
	var drawn *chart.Chart
	switch isTotal := r.Table.Meta.Interval == query.Whole; {
	case kind == asFigure:
		figures, err := totalFigures(ctx, r.ForTotals(), c.rows.drawn())
		return web.NewBlock("single-figures", figures), err
	case kind == asPivot:
		return trendPivot(ctx, r)
	case kind == asHistogram && numberColumn(r.Table) < 0:
		return web.NewBlock("chart-needs", r.T("Break down by a number, or by Times done, to see how it is spread.")), nil
	case kind == asMap && len(keyColumns(r.Table)) != 1:
		return web.NewBlock("chart-needs", r.T("Break down by the country alone to see a map.")), nil
	case kind == asHistogram:
		drawn = c.histogram()
	case kind == asMap:
		drawn = c.worldMap()
	case kind == asShares:
		drawn, err = c.shares(ctx)
	case isTotal && kind != asLines && c.IsBrokenDown():
		drawn = c.ranking()
	default:
		drawn, err = c.overTime(ctx, kind)
	}
	if err != nil {
		return nil, err
	}
	return c.finished(drawn), nil
}

// trendOfSides sets the segments into one chart, if that has one figure in one currency.
func trendOfSides(ctx context.Context, r *web.Result) (*web.Block, error) {
	c, kind := newTrendChart(r), chartOf(&r.State)
	inOwnCurrency := func(side web.Side) bool {
		return side.HasRows() && newTrendChart(side.Result).columns[0].Currency != c.columns[0].Currency
	}
	switch alone := r.Leading().Table; {
	case len(c.columns) > 1 || slices.ContainsFunc(r.Sides, inOwnCurrency):
		return nil, nil
	case kind == asHistogram && len(keyColumns(alone)) == 1 && numberColumn(alone) >= 0:
		return c.finished(c.histogramOfSides()), nil
	case isOfWholeRange(kind) || len(keyColumns(alone)) > 0:
		return nil, nil
	case kind != asLines && kind != asBars:
		c.hints = append(c.hints, c.T(notStacked))
	}
	drawn, err := c.SidesOverTime(ctx, c.columns[0].Name, chart.Style{Bars: kind != asLines && kind != asArea})
	if drawn == nil || err != nil {
		return nil, err
	}
	return c.finished(drawn), nil
}

func (c *trendChart) finished(drawn *chart.Chart) *web.Block {
	if drawn.Axes == nil && drawn.Type == c.columns[0].Type {
		drawn.Axes = []chart.Axis{chart.AxisOf(c.columns[0])}
	}
	drawn.Labelled = c.Get(valueLabelsParam.Name) == "true"
	drawn.Hint = strings.TrimSpace(drawn.Hint + " " + strings.Join(slices.Compact(c.hints), " "))
	return web.ChartBlock(drawn)
}

func (c *trendChart) overTime(ctx context.Context, kind string) (*chart.Chart, error) {
	stacks := kind == asStack || kind == asArea
	style := chart.Style{Bars: kind == asBars || kind == asStack, Stacked: stacks && c.canStack()}
	if style.Stacked || c.Table.Meta.Interval == query.Whole {
		c.keepOneAxis()
	}
	style.Filled = kind == asArea && (style.Stacked || len(c.columns) == 1 && !c.IsBrokenDown()) ||
		kind == asLines && len(c.columns) == 1 && !c.IsBrokenDown()
	axes, onAxis := c.axes()
	all := c.series(onAxis, !stacks && (kind == asLines || !c.IsBrokenDown()))
	drawn, err := c.OverTimeAs(ctx, c.columns[0].Type, all, style)
	if err == nil {
		drawn.Axes = axes
	}
	return drawn, err
}

const notStacked = "These values do not add up, so they are not stacked."

// canStack is false for averages and the like, and for users on top of events, whose sum would mean nothing.
func (c *trendChart) canStack() bool {
	first := c.columns[0]
	isUnlike := func(column report.Column) bool {
		return c.sharesAxis(column) && (column.Measure == nil || *column.Measure != *first.Measure)
	}
	switch several := c.IsBrokenDown() || len(c.columns) > 1; {
	case !several:
	case first.Measure == nil || !first.Measure.Additive() || c.Table.RowsOverlap(),
		slices.ContainsFunc(c.columns, isUnlike):
		c.hints = append(c.hints, c.T(notStacked))
		return false
	case !addsUp(first):
		c.hints = append(c.hints, c.T("Someone may count in several parts, so these can add up to more than the total."))
	}
	return true
}

// unitOf is the same for columns that can share an axis.
func (c *trendChart) unitOf(column report.Column) string {
	row := c.rows.rowOf(column.Name)
	if column.Type != report.Number {
		return string(column.Type) + column.Currency
	}
	return cmp.Or(row.get("formula"), row.get("saved"), row.get("field"), "value")
}

// sharesAxis is true of the columns in the first one's unit, and under a breakdown only of the first.
func (c *trendChart) sharesAxis(column report.Column) bool {
	first := c.columns[0]
	return column.Name == first.Name || !c.IsBrokenDown() && c.unitOf(column) == c.unitOf(first)
}

func (c *trendChart) keepOneAxis() {
	first, count := c.columns[0], len(c.columns)
	c.columns = slices.DeleteFunc(c.columns, func(column report.Column) bool { return !c.sharesAxis(column) })
	if len(c.columns) < count {
		c.hints = append(c.hints, c.T("This chart has room for %s only. The table has all.", first.Label))
	}
}

// axes gives each unit an axis of its own, unless a row names its side.
func (c *trendChart) axes() (axes []chart.Axis, onAxis []int) {
	var units []string
	for _, column := range c.columns {
		unit := c.unitOf(column)
		switch side := c.rows.rowOf(column.Name).get("axis"); {
		case side == "left" && len(units) > 0:
			unit = units[0]
		case side == "right":
			unit = "on the right " + unit
		}
		at := slices.Index(units, unit)
		switch {
		case at < 0 && len(axes) < chart.MaxAxes:
			at, units, axes = len(axes), append(units, unit), append(axes, chart.AxisOf(column))
			axes[at].Name = column.Label
		case at < 0:
			c.hints = append(c.hints, c.T("No axis is left for %s. The table has all.", column.Label))
		default:
			axes[at].Name = ""
		}
		onAxis = append(onAxis, at)
	}
	return axes, onAxis
}

// series gives each column's line, or under a breakdown its largest groups, and after them their comparisons.
func (c *trendChart) series(onAxis []int, compared bool) (all []*chart.Series) {
	var before []*chart.Series
	for i, column := range c.columns {
		if onAxis[i] < 0 {
			continue
		}
		own := c.SeriesOf(c.Table, column.Name)
		if c.IsBrokenDown() {
			own = c.largest(own, column)
		}
		for n, series := range own {
			series.Axis = onAxis[i]
			if len(c.columns) > 1 && c.IsBrokenDown() {
				series.Name += " · " + column.Label
			}
			if len(c.columns) > 1 || !c.IsBrokenDown() {
				series.Colour = chart.Colour(len(all) + n)
			}
		}
		if all = append(all, own...); compared && c.Table.Previous != nil {
			before = append(before, c.comparisons(own, column)...)
		}
	}
	return append(all, before...)
}

// largest shares the palette among the columns. Several columns all show the groups that lead the first.
func (c *trendChart) largest(groups []*chart.Series, column report.Column) []*chart.Series {
	if len(c.columns) == 1 {
		kept := chart.Fold(c.Locale, groups, addsUp(column) && !c.Table.RowsOverlap())
		if kept[len(kept)-1].Folded == 0 {
			c.noteLargest(len(kept), len(groups))
		}
		return kept
	}
	leaders := c.SeriesOf(c.Table, c.columns[0].Name)
	leaders = leaders[:min(len(leaders), max(chart.PaletteSize/len(c.columns), 1))]
	if column.Name == c.columns[0].Name {
		c.noteLargest(len(leaders), len(groups))
	}
	return slices.DeleteFunc(groups, func(group *chart.Series) bool {
		return !slices.ContainsFunc(leaders, func(leader *chart.Series) bool { return leader.Name == group.Name })
	})
}

func (c *trendChart) noteLargest(drawn, groups int) {
	if drawn < groups {
		c.hints = append(c.hints,
			c.T("The largest %s of %s groups are drawn. The table has all.", c.Count(drawn), c.Count(groups)))
	}
}

// comparisons leaves out those of several columns under a breakdown, which nobody could tell apart.
func (c *trendChart) comparisons(own []*chart.Series, column report.Column) []*chart.Series {
	switch {
	case c.IsBrokenDown() && len(c.columns) > 1:
		return nil
	case c.IsBrokenDown():
		return c.PreviousOfGroups(own, column.Name)
	}
	before := c.SeriesOf(c.Table.Previous, column.Name)
	for _, series := range before {
		series.Previous, series.Paired = true, len(c.columns) > 1
		if series.Colour, series.Axis = own[0].Colour, own[0].Axis; !series.Paired {
			series.Name, series.Colour = c.T("Previous period"), chart.OtherColour
		}
		c.TrimPrevious(series)
	}
	return before
}

// shares draws each period's parts as a stack of 100%, and a single period as a ring.
func (c *trendChart) shares(ctx context.Context) (*chart.Chart, error) {
	if !c.canStack() {
		return c.overTime(ctx, asBars)
	}
	c.keepOneAxis()
	first := c.columns[0]
	var all []*chart.Series
	if c.IsBrokenDown() { // a share is of all groups, also of those too small to draw
		all = chart.Fold(c.Locale, c.SeriesOf(c.Table, first.Name), true)
	} else {
		all = c.series(make([]int, len(c.columns)), false)
	}
	if slices.ContainsFunc(all, (*chart.Series).HasNegative) {
		c.hints = append(c.hints, c.T("Some values are negative, so they have no shares."))
		return c.overTime(ctx, asBars)
	} else if len(all[0].Values) == 1 {
		return chart.Donut(first.Label, first.Type, all), nil
	}
	drawn, err := c.OverTimeAs(ctx, report.Rate, chart.AsShares(all), chart.Style{Bars: true, Stacked: true})
	if err == nil {
		drawn.Class = "whole"
	}
	return drawn, err
}
