package web

import (
	"math"
	"slices"

	"footfall/report"
)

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
func (g Grids) ranking() *Block {
	table := g.Table
	name := slices.IndexFunc(table.Columns, func(c report.Column) bool { return c.Type == report.Text })
	measure := slices.IndexFunc(table.Columns, func(c report.Column) bool { return "-"+c.Name == g.Get("sort") })
	if measure < 0 {
		measure = slices.IndexFunc(table.Columns, func(c report.Column) bool { return c.Type.Numeric() && !c.Key })
	}
	if name < 0 || measure < 0 {
		return g.Of(table, table.Rows).Block()
	}
	return g.RankingOf(table.Rows, name, measure)
}

// RankingOf sets one column of some rows against another.
func (g Grids) RankingOf(rows [][]any, name, measure int) *Block {
	table := g.Table
	ranking := Ranking{
		Name: g.heading(table.Columns[name]).Label, Measure: g.heading(table.Columns[measure]).Label, Blank: true,
	}
	largest := math.SmallestNonzeroFloat64
	for _, row := range rows {
		largest = max(largest, report.Float(row[measure]))
	}
	before := g.rowsByKey(table.Previous)
	for _, row := range rows {
		value := g.cell(table, row, measure)
		value.Change = g.change(table, row, measure, before)
		ranking.Blank = ranking.Blank && row[name] == ""
		ranking.Rows = append(ranking.Rows, Rank{
			Name: g.cell(table, row, name), Value: value, Filter: g.filterOf(table.Columns[name], row[name]),
			Length: 100 * (max(report.Float(row[measure]), 0) / largest),
		})
	}
	return &Block{"ranking", ranking}
}
