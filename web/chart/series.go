package chart

import (
	"cmp"
	"slices"

	"footfall/report"
	"footfall/web/i18n"
)

// FoldedName is what reports call their long tail. No filter finds it.
const FoldedName = "(other)"

// Series is one line, or one set of bars.
type Series struct {
	Name, Colour string
	// Values has one number or nil for each category, and Links one address or "".
	Values []any
	Links  []string
	// Previous marks the comparison, which is drawn thin or pale. Paired says that it has the name and colour of
	// the series that it is compared with, and as a line is dotted.
	Previous, Paired, Thin bool
	// Total ranks the series, and Folded counts the further series that it holds.
	Total  float64
	Folded int
	// Axis is the place of the series' axis among a chart's Axes.
	Axis int
}

// NewSeries starts counts and money at zero, and anything else as a gap.
func NewSeries(name string, length int, kind report.Type) *Series {
	series := &Series{Name: name, Values: make([]any, length), Links: make([]string, length)}
	if kind == report.Integer || kind == report.Money {
		series.Values = slices.Repeat([]any{0.0}, length)
	}
	return series
}

// PairsOf starts the comparison of each series.
func PairsOf(all []*Series, kind report.Type) (pairs []*Series) {
	for _, series := range all {
		pair := NewSeries(series.Name, len(series.Values), kind)
		pair.Colour, pair.Folded, pair.Previous, pair.Paired = series.Colour, series.Folded, true, true
		pair.Axis, pairs = series.Axis, append(pairs, pair)
	}
	return pairs
}

// Holding returns the series with a name, or else the one that others are folded into, or nil.
func Holding(all []*Series, name string) *Series {
	if i := slices.IndexFunc(all, func(s *Series) bool { return s.Name == name || s.Folded > 0 }); i >= 0 {
		return all[i]
	}
	return nil
}

// Add adds to the value of one category.
func (s *Series) Add(index int, value any) {
	s.Values[index] = report.Float(s.Values[index]) + report.Float(value)
}

// HasNegative reports whether a value lies below zero.
func (s *Series) HasNegative() bool {
	return slices.ContainsFunc(s.Values, func(value any) bool { return report.Float(value) < 0 })
}

// LargestFirst sorts series by their totals.
func LargestFirst(all []*Series) []*Series {
	slices.SortStableFunc(all, func(a, b *Series) int { return cmp.Compare(b.Total, a.Total) })
	return all
}

// Fold keeps the first series and colours them. The rest become Other if they add up, and are dropped if not.
func Fold(l *i18n.Locale, all []*Series, addsUp bool) []*Series {
	kept := all
	if len(all) > PaletteSize {
		kept = slices.Clone(all[:PaletteSize-1])
	}
	var names []string
	for _, series := range kept {
		names = append(names, series.Name)
	}
	colours := ColoursFor(names)
	colours[FoldedName] = OtherColour
	for _, series := range kept {
		series.Colour = colours[series.Name]
	}
	if len(kept) == len(all) || !addsUp {
		return kept
	}
	folded := len(all) - len(kept) + all[len(all)-1].Folded
	other := NewSeries(l.T("Other (%s)", l.Count(folded)), len(all[0].Values), report.Integer)
	other.Colour, other.Folded = OtherColour, folded
	for _, series := range all[len(kept):] {
		for i, value := range series.Values {
			other.Add(i, value)
		}
	}
	return append(kept, other)
}

// AsShares turns each period's values into shares of their sum.
func AsShares(all []*Series) []*Series {
	sums := map[int]float64{}
	for _, series := range all {
		for period, value := range series.Values {
			sums[period] += report.Float(value)
		}
	}
	for _, series := range all {
		for period, value := range series.Values {
			series.Values[period] = report.Ratio(report.Float(value), sums[period])
		}
	}
	return all
}
