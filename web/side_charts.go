package web

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"footfall/report"
	"footfall/web/chart"
)

// OfSides makes a series for each segment with rows, under its name and colour, and after them those of the
// comparison. It is nil where the segments are broken down, and so need a chart each.
func (c Charts) OfSides(series func(side *Result, table *report.Table) *chart.Series) []*chart.Series {
	var all, before []*chart.Series
	for _, side := range c.Sides {
		if !side.HasRows() {
			continue
		} else if side.Values.Get("by") != "" && side.Values.Get("by") != "none" {
			return nil
		}
		all = append(all, side.Owning(series(side.Result, side.Table)))
		if previous := side.Table.Previous; previous != nil && len(previous.Rows) > 0 {
			pair := side.Owning(series(side.Result, previous))
			pair.Previous, pair.Paired = true, true
			before = append(before, pair)
		}
	}
	return append(all, before...)
}

// Owning gives a series the segment's name and colour.
func (s Side) Owning(series *chart.Series) *chart.Series {
	series.Name, series.Colour = s.Name, s.Colour
	return series
}

// SideBars is OfSides as bars over categories, each segment's beside its comparison.
func (c Charts) SideBars(label string, kind report.Type, categories []string, all []*chart.Series) *Block {
	if all == nil {
		return nil
	}
	place := func(s *chart.Series) int {
		return slices.IndexFunc(c.Sides, func(side Side) bool { return side.Name == s.Name })
	}
	slices.SortStableFunc(all, func(a, b *chart.Series) int { return place(a) - place(b) })
	bars := c.Bars(label, kind, categories, all...)
	bars.Hint = c.hint(label, bars.Hint)
	return ChartBlock(bars)
}

// hint says what a chart measures, since its legend names only the segments.
func (c Charts) hint(measure, more string) string {
	return c.T("%s, by segment.", measure) + " " + more
}

// SideLines draws one measure over time for each segment. It is nil where the segments are broken down.
func (c Charts) SideLines(ctx context.Context, measure string) (*Block, error) {
	drawn, err := c.SidesOverTime(ctx, measure, chart.Style{})
	if drawn == nil {
		return nil, err
	}
	return ChartBlock(drawn), err
}

// SidesOverTime is SideLines in any style.
func (c Charts) SidesOverTime(ctx context.Context, measure string, style chart.Style) (*chart.Chart, error) {
	if slices.ContainsFunc(c.Sides, func(side Side) bool { return side.HasRows() && side.IsBrokenDown() }) {
		return nil, nil
	}
	all := c.OfSides(func(side *Result, table *report.Table) *chart.Series {
		series := side.Charts().SeriesOf(table, measure)[0]
		if table != side.Table {
			side.Charts().TrimPrevious(series)
		}
		return series
	})
	if all == nil {
		return nil, nil
	}
	column := c.Table.Columns[c.Table.Index(measure)]
	drawn, err := c.OverTimeAs(ctx, column.Type, all, style)
	drawn.Hint = c.hint(c.T(column.Label), "")
	return drawn, err
}

// SideLeaders draws one measure of the rows that lead in any segment, with a bar for each segment.
func (c Charts) SideLeaders(measure string) *Block {
	largest, cells := map[string]float64{}, make([]map[string]Datum, len(c.Sides))
	for i, side := range c.Sides {
		cells[i] = map[string]Datum{}
		for _, cell := range DataOf(side.Table, measure) {
			name := cmp.Or(c.Names().Row(side.Table, cell.Row), c.T("Total"))
			if _, repeated := cells[i][name]; !repeated {
				cells[i][name], largest[name] = cell, max(largest[name], cell.Float())
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(largest), func(a, b string) int {
		return cmp.Or(cmp.Compare(largest[b], largest[a]), cmp.Compare(a, b))
	})
	names = names[:min(len(names), max(2*MostBars/len(c.Sides), 2), MostBars)]
	var all []*chart.Series
	for i, side := range c.Sides {
		series := side.Owning(chart.NewSeries("", len(names), report.Number))
		for n, name := range names {
			if cell, listed := cells[i][name]; listed {
				series.Values[n], series.Links[n] = cell.Float(), c.People().Of(cell)
			}
		}
		all = append(all, series)
	}
	column := c.Table.Columns[c.Table.Index(measure)]
	bars := chart.HorizontalBars(c.T(c.Report.Title), column.Type, names, all...)
	bars.Class, bars.Hint = "leaders", c.hint(c.T(column.Label), "")
	return ChartBlock(bars)
}
