package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/report"
)

// Series is one line over the periods of a result.
type Series struct {
	Name, Colour string
	// Values has one float64 or nil for each period, and Links one address or "".
	Values []any
	Links  []string
	// Previous marks the comparison, which is drawn thin.
	Previous, Thin bool

	total float64
	// folded counts the further series that this one holds.
	folded int
}

// Periods lists the result's periods, leaving out those that have not begun.
func (r *Result) Periods() []calendar.Day {
	today := calendar.DayOf(r.Now.In(r.Project.Location))
	periods := r.SpanOf(r.Table).Periods()
	return slices.DeleteFunc(periods, func(day calendar.Day) bool { return day > today && day != r.Table.Meta.From })
}

// SeriesOf splits one measure of a table by its key columns other than the date, largest first.
// A period without a row is zero for counts and money, and a gap for anything else.
func (r *Result) SeriesOf(table *report.Table, measure string) (all []*Series) {
	value, span, count := table.Index(measure), r.SpanOf(table), len(r.Periods())
	date := slices.IndexFunc(table.Columns, func(c report.Column) bool { return c.Type == report.Date })
	names, totals := make([]string, len(table.Rows)), map[string]float64{}
	for i, row := range table.Rows {
		names[i] = cmp.Or(r.RowName(table, row), r.T(table.Columns[value].Label))
		totals[names[i]] += report.Float(row[value])
	}
	byName := map[string]*Series{}
	for _, name := range slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) }) {
		if len(all) < mostSeries {
			all = append(all, newSeries(name, count, table.Columns[value].Type))
		} else {
			all[mostSeries-1].Name = foldedValue
			all[mostSeries-1].folded++
		}
		byName[name] = all[len(all)-1]
		byName[name].total += totals[name]
	}
	for i, row := range table.Rows {
		series := byName[names[i]]
		if n := span.Number(row[date].(calendar.Day)) - span.Number(span.From); n >= 0 && n < count && row[value] != nil {
			series.Values[n] = report.Float(series.Values[n]) + report.Float(row[value])
			if (table == r.Table || table == r.Table.Previous) && len(table.Rows) <= mostLinkedPoints && series.folded == 0 {
				series.Links[n] = r.linkCell(table, row, value)
			}
		}
	}
	return all
}

const (
	// mostSeries bounds memory under a breakdown such as by user. The last series sums all further ones.
	mostSeries       = 200
	mostLinkedPoints = 2000
)

func newSeries(name string, periods int, kind report.Type) *Series {
	series := &Series{Name: name, Values: make([]any, periods), Links: make([]string, periods)}
	if kind == report.Integer || kind == report.Money {
		series.Values = slices.Repeat([]any{0.0}, periods)
	}
	return series
}

// RowName joins the values of a row's breakdown. It is empty without one.
func (r *Result) RowName(table *report.Table, row []any) string {
	var parts []string
	for i, column := range table.Columns {
		if column.Key && column.Type != report.Date && column.Name != "period" && row[i] != nil && !slices.Contains(r.View.Omitted, column.Name) {
			parts = append(parts, r.Shown(column, row[i]))
		}
	}
	return strings.Join(parts, " · ")
}

// Fold keeps the largest series and colours them. The rest become Other if they add up, and are dropped if not.
func (r *Result) Fold(all []*Series, addsUp bool) []*Series {
	kept := all
	if len(all) > paletteSize {
		kept = slices.Clone(all[:paletteSize-1])
	}
	var names []string
	for _, series := range kept {
		names = append(names, series.Name)
	}
	colours := ColoursFor(names)
	for _, series := range kept {
		if series.Colour = colours[series.Name]; series.Name == foldedValue {
			series.Colour = OtherColour
		}
	}
	if len(kept) == len(all) || !addsUp {
		return kept
	}
	other := newSeries(r.T("Other (%s)", r.Count(len(all)-len(kept)+all[len(all)-1].folded)), len(all[0].Values), report.Integer)
	other.Colour = OtherColour
	for _, series := range all[len(kept):] {
		for i, value := range series.Values {
			other.Values[i] = other.Values[i].(float64) + report.Float(value)
		}
	}
	return append(kept, other)
}
