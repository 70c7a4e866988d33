package web

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/report/commerce"
)

// Figure is a headline number. Its texts are translated already.
type Figure struct {
	Label, Help, Value, URL string
	Change                  *Change
	// Detail is a small line under the value.
	Detail, DetailURL string
}

// Change is the difference from the period before.
type Change struct {
	Text, Title string
	// Direction is "up", "down" or "flat", and Tone "good", "bad" or "flat".
	Direction, Tone string
}

// lowerIsBetter names the columns whose rise is bad news.
var lowerIsBetter = []string{
	"bounces", "bounce_rate", "dormant", "dropped", "time_to_convert", "median_seconds", "median_wait",
	"refunds", "refund_requested", "refunded", "refunded_amount", "expired", "cancelled", "bad_reviews",
}

func isLowerBetter(column string) bool {
	for _, window := range commerce.Windows {
		column = strings.TrimSuffix(column, window.Suffix)
	}
	return slices.Contains(lowerIsBetter, column)
}

// ChangeOf compares two cells: rates in points, and the rest in per cent. It is nil if that has no meaning.
func (p *Page) ChangeOf(column report.Column, now, before any) *Change {
	if now == nil || before == nil || column.Type != report.Rate && report.Float(before) == 0 {
		return nil
	}
	difference, unit := 100*(report.Float(now)-report.Float(before)), p.T(" pt")
	if column.Type != report.Rate {
		difference, unit = difference/math.Abs(report.Float(before)), "%"
	}
	change := &Change{Direction: "flat", Tone: "flat", Title: p.T("Previous period: %s", p.FormatIn(column, before))}
	change.Text = fmt.Sprintf("%.1f%s", math.Abs(difference), unit)
	if math.Abs(difference) >= 100 {
		change.Text = p.Count(int64(math.Round(math.Abs(difference)))) + unit
	}
	if math.Abs(difference) >= 0.05 {
		change.Direction, change.Tone = "down", "bad"
		if difference > 0 {
			change.Direction = "up"
		}
		if column.Shown == query.AsTime { // a wait should fall, and time spent rise
			change.Tone = "flat"
		} else if difference > 0 != isLowerBetter(column.Name) {
			change.Tone = "good"
		}
	}
	return change
}

// NewFigure makes a figure from a value and, unless that is nil, the value for the period before.
func (p *Page) NewFigure(column report.Column, now, before any) Figure {
	figure := Figure{
		Label: p.T(column.Label), Help: p.T(column.Help), Value: p.FormatIn(column, now),
		Change: p.ChangeOf(column, now, before),
	}
	if before != nil {
		figure.Detail = p.T("from %s", p.FormatIn(column, before))
	}
	return figure
}

// Headlines makes the figures above a result.
type Headlines struct{ *Result }

// Headlines returns the maker of this result's figures.
func (r *Result) Headlines() Headlines { return Headlines{r} }

// Of makes figures of some columns of a table's first row, compared with its Previous.
func (h Headlines) Of(table *report.Table, columns ...string) (figures []Figure) {
	link := func(table *report.Table, column string) string {
		if table == nil || len(table.Rows) == 0 {
			return ""
		}
		return h.People().Of(Datum{table, table.Rows[0], table.Index(column)})
	}
	for _, name := range columns {
		figure := h.NewFigure(table.Columns[table.Index(name)], FirstValue(table, name),
			FirstValue(table.Previous, name))
		figure.URL, figure.DetailURL = link(table, name), link(table.Previous, name)
		figures = append(figures, figure)
	}
	return figures
}

// Compared makes a figure of what a function finds in the result and in its comparison.
func (h Headlines) Compared(column report.Column, find func(*report.Table) any) Figure {
	var before any
	if h.Table.Previous != nil {
		before = find(h.Table.Previous)
	}
	return h.NewFigure(column, find(h.Table), before)
}

var averageLabels = map[query.Interval]string{
	query.Daily: "Daily average", query.Weekly: "Weekly average", query.Monthly: "Monthly average",
}

// Average averages a measure that adds up over the complete periods, if there are several.
func (h Headlines) Average(measure, help string) []Figure {
	span := h.SpanOf(h.Table)
	if span.Interval == query.Hourly {
		return nil
	}
	complete := span.Number(min(span.Running(), span.To+1)) - span.Number(span.From)
	if span.Running() > span.To { // a longer month before counts whole
		complete = math.MaxInt
	}
	now, periods := h.average(h.Table, measure, complete)
	if periods < 2 {
		return nil
	}
	var before any
	if h.Table.Previous != nil {
		before, _ = h.average(h.Table.Previous, measure, complete)
	}
	column := report.Column{Label: averageLabels[span.Interval], Help: help, Type: report.Number}
	if measured := h.Table.Columns[h.Table.Index(measure)]; measured.Type != report.Integer {
		column.Type, column.Currency = measured.Type, measured.Currency
	}
	return []Figure{h.NewFigure(column, now, before)}
}

// average takes at most some of a table's first periods, and none that begins before the data does.
func (h Headlines) average(table *report.Table, measure string, most int) (mean any, periods int) {
	span := h.SpanOf(table)
	first := max(span.Number(h.Extent.First-1)+1-span.Number(span.From), 0)
	end := min(len(span.Periods()), most)
	if end <= first {
		return nil, 0
	}
	sum, value := 0.0, table.Index(measure)
	for _, row := range table.Rows {
		if n := span.Number(row[0].(calendar.Day)) - span.Number(span.From); first <= n && n < end {
			sum += report.Float(row[value])
		}
	}
	if mean := sum / float64(end-first); mean < 100 && table.Columns[value].Type == report.Integer {
		return math.Round(10*mean) / 10, end - first
	} else if table.Columns[value].Type != report.Integer {
		return mean, end - first
	}
	return math.Round(sum / float64(end-first)), end - first
}
