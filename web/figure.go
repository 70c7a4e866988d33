package web

import (
	"fmt"
	"math"
	"slices"

	"footfall/report"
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

// LowerIsBetter names the columns whose rise is bad news. Add to it from init.
var LowerIsBetter = map[string]bool{"bounces": true, "bounce_rate": true, "dormant": true}

// ChangeOf compares two cells: rates in points, and the rest in per cent. It is nil if that has no meaning.
func (l *Locale) ChangeOf(column report.Column, now, before any) *Change {
	if now == nil || before == nil || column.Type != report.Rate && report.Float(before) == 0 {
		return nil
	}
	difference, unit := 100*(report.Float(now)-report.Float(before)), l.T(" pt")
	if column.Type != report.Rate {
		difference, unit = difference/math.Abs(report.Float(before)), "%"
	}
	change := &Change{Direction: "flat", Tone: "flat", Title: l.T("Previous period: %s", l.Format(column.Type, before))}
	change.Text = fmt.Sprintf("%.1f%s", math.Abs(difference), unit)
	if math.Abs(difference) >= 100 {
		change.Text = l.Count(int64(math.Round(math.Abs(difference)))) + unit
	}
	if math.Abs(difference) >= 0.05 {
		change.Direction, change.Tone = "down", "bad"
		if difference > 0 {
			change.Direction = "up"
		}
		if difference > 0 != LowerIsBetter[column.Name] {
			change.Tone = "good"
		}
	}
	return change
}

// NewFigure makes a figure from a value and, unless that is nil, the value for the period before.
func (l *Locale) NewFigure(column report.Column, now, before any) Figure {
	figure := Figure{Label: l.T(column.Label), Help: l.T(column.Help), Value: l.Format(column.Type, now), Change: l.ChangeOf(column, now, before)}
	if before != nil {
		figure.Detail = l.T("from %s", l.Format(column.Type, before))
	}
	return figure
}

// FiguresOf makes figures of some columns of a table's first row, compared with its Previous.
func (r *Result) FiguresOf(table *report.Table, columns ...string) (figures []Figure) {
	for _, name := range columns {
		figure := r.NewFigure(table.Columns[table.Index(name)], firstCell(table, name), firstCell(table.Previous, name))
		if len(table.Rows) > 0 {
			figure.URL = r.linkCell(table, table.Rows[0], table.Index(name))
		}
		if before := table.Previous; before != nil && len(before.Rows) > 0 {
			figure.DetailURL = r.linkCell(before, before.Rows[0], before.Index(name))
		}
		figures = append(figures, figure)
	}
	return figures
}

func firstCell(table *report.Table, column string) any {
	if table == nil || len(table.Rows) == 0 {
		return nil
	}
	return table.Rows[0][table.Index(column)]
}

// Ranking is the data of the "ranking" template: names with bars behind them.
type Ranking struct {
	Name, Measure string
	Rows          []Rank
	// Blank says that no row has a name, so the ranking tells nothing.
	Blank bool
}

// Rank is one row of a ranking.
type Rank struct {
	Name, Value Cell
	Filter      string
	// Length is the bar's, in per cent of the longest.
	Length float64
}

// ranking sets the first text column against the one that the rows are sorted by, or else the first measure.
func (r *Result) ranking() *Block {
	table := r.Table
	name := slices.IndexFunc(table.Columns, func(c report.Column) bool { return c.Type == report.Text })
	measure := slices.IndexFunc(table.Columns, func(c report.Column) bool { return "-"+c.Name == r.Get("sort") })
	if measure < 0 {
		measure = slices.IndexFunc(table.Columns, func(c report.Column) bool { return c.Type.Numeric() && !c.Key })
	}
	if name < 0 || measure < 0 {
		return &Block{"table", r.GridOf(table, table.Rows)}
	}
	return r.rankingOf(table.Rows, name, measure)
}

func (r *Result) rankingOf(rows [][]any, name, measure int) *Block {
	table := r.Table
	ranking := Ranking{Name: r.heading(table.Columns[name]).Label, Measure: r.heading(table.Columns[measure]).Label, Blank: true}
	largest := math.SmallestNonzeroFloat64
	for _, row := range rows {
		largest = max(largest, report.Float(row[measure]))
	}
	for _, row := range rows {
		ranking.Blank = ranking.Blank && row[name] == ""
		ranking.Rows = append(ranking.Rows, Rank{
			Name: r.CellOf(table, row, name), Value: r.CellOf(table, row, measure),
			Filter: r.filterOf(table.Columns[name], row[name]), Length: 100 * (max(report.Float(row[measure]), 0) / largest),
		})
	}
	return &Block{"ranking", ranking}
}
