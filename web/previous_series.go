package web

import (
	"footfall/query"
	"footfall/report"
	"footfall/web/chart"
)

// PreviousOfGroups gives each drawn series of a breakdown its counterpart in the comparison. The groups that have no
// series of their own go to the folded one, if that is drawn.
func (c Charts) PreviousOfGroups(drawn []*chart.Series, measure string) (all []*chart.Series) {
	previous := c.Table.Previous
	if previous == nil {
		return nil
	}
	all = chart.PairsOf(drawn, FillOf(previous.Columns[previous.Index(measure)]))
	place := c.placeIn(previous)
	for _, cell := range DataOf(previous, measure) {
		series := chart.Holding(all, c.Names().Row(previous, cell.Row))
		if n, shown := place(cell.Row); shown && series != nil && cell.Value() != nil {
			series.Add(n, cell.Value())
		}
	}
	for _, series := range all {
		c.TrimPrevious(series)
	}
	return all
}

// PairedLegend is a series without points, whose entry in the legend explains the paired ones.
func (c Charts) PairedLegend() *chart.Series {
	return &chart.Series{Name: c.T("Dotted: previous period"), Colour: chart.OtherColour}
}

// Bars draws series over categories, and says what the pale ones are if the legend cannot.
func (c Charts) Bars(label string, kind report.Type, categories []string, all ...*chart.Series) *chart.Chart {
	bars := chart.Bars(label, kind, categories, all...)
	if bars.Paired != nil {
		bars.Hint = c.T("Pale bars show the previous period.")
	}
	return bars
}

// PreviousBars starts the comparison of a chart without a breakdown.
func (c Charts) PreviousBars(length int) *chart.Series {
	series := chart.NewSeries(c.T("Previous period"), length, report.Integer)
	series.Colour, series.Previous = chart.OtherColour, true
	return series
}

// TrimPrevious leaves gaps in a series of the comparison, where it has no period, as in a shorter month.
func (c Charts) TrimPrevious(series *chart.Series) {
	span := c.SpanOf(c.Table.Previous)
	days := c.timeAxis().Days
	for n := range series.Values {
		if span.Interval == query.Hourly && days[n]-days[0] > span.To-span.From ||
			span.Interval != query.Hourly && span.Shift(span.From, n) > span.To {
			series.Values[n] = nil
		}
	}
}

// PreviousPeriods names the comparison's periods. The one that is cut off says how far it goes.
func (c Charts) PreviousPeriods() (names []string) {
	meta, span := c.Table.Previous.Meta, c.SpanOf(c.Table.Previous)
	if span.Interval == query.Hourly {
		for _, hour := range c.timeAxis().hours {
			names = append(names, c.Hour(hour.AddDate(0, 0, int(meta.From-c.Table.Meta.From))))
		}
		return names
	}
	for _, period := range span.Periods() {
		name := c.Period(meta, period)
		if last := meta.LastDay(); period <= last && last < span.Shift(period, 1)-1 {
			name = c.Days(period, last)
		}
		names = append(names, name)
	}
	return names
}

// previousLeaders gives some rows' values in the comparison. It is nil without one.
func (c Charts) previousLeaders(table *report.Table, rows [][]any, measure string) *chart.Series {
	if table.Previous == nil || table.Previous.Meta.Truncated || !c.View.compares(measure) {
		return nil
	}
	series := &chart.Series{Name: c.T("Previous period"), Colour: chart.OtherColour, Values: make([]any, len(rows))}
	before := c.Grids().rowsByKey(table.Previous)
	for i, row := range rows {
		if match := before[c.Grids().rowKey(table, row)]; match != nil {
			series.Values[i] = report.Float(match[table.Previous.Index(measure)])
		}
	}
	return series
}
