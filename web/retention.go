package web

import (
	"context"
	"net/url"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"

	"footfall/report"
)

const mostRetentionGroups = 50

var retentionCells = report.Param{Name: "cells", Label: "Show", Kind: report.ChoiceParam, Default: "rate", Choices: []string{"rate", "users"}}

func init() {
	RegisterView(View{
		Report:     "retention",
		Defaults:   url.Values{"compare": {"previous"}, "periods": {"14"}},
		PageParams: []string{"cells"},
		Labels:     map[string]string{"kind=new": "New users", "kind=active": "Active users", "mode=on": "In that period", "mode=on_or_after": "Then or later"},
		Empty:      "Nobody joined a cohort on these days. Try cohorts of active users, or earlier days.",
		Figures:    retentionFigures,
		Chart:      retentionChart,
		Table:      retentionMatrix,
		Notes: func(r *Result) []string {
			if r.Get("kind") != "new" {
				return nil
			}
			return everyoneIsNew(r)
		},
	})
}

var periodNames = map[report.Interval]string{report.Daily: "Day %d", report.Weekly: "Week %d", report.Monthly: "Month %d", report.Whole: "Period %d"}

func (r *Result) retentionFigure(table *report.Table, period int) Figure {
	column := report.Column{Type: report.Rate, Help: "The share of the cohorts who came back, weighted by size. Periods that are still running are left out."}
	figure := r.NewFigure(column, overallCurve(table).rate(period), overallCurve(table.Previous).rate(period))
	figure.Label = r.T("%s retention", r.T(periodNames[table.Meta.Interval], period))
	return figure
}

func retentionFigures(_ context.Context, r *Result) ([]Figure, error) {
	all := overallCurve(r.Table)
	var before any
	if previous := overallCurve(r.Table.Previous); previous != nil {
		before = previous.size
	}
	figures := []Figure{r.NewFigure(report.Column{Label: "In the cohorts", Help: "The sizes of all cohorts, added up.", Type: report.Integer}, all.size, before)}
	if r.Get("kind") == "new" { // an active user is in several cohorts
		figures[0] = r.opening(figures[0], r.Table, "size")
	}
	milestones := []int{1, 3, 6, 12}
	if r.Table.Meta.Interval == report.Daily {
		milestones = []int{1, 7, 14, 30}
	}
	for _, period := range milestones {
		if period == 1 || all.rate(period) != nil {
			figures = append(figures, r.retentionFigure(r.Table, period))
		}
	}
	return figures, nil
}

// retentionGroups gives the average of each value of the breakdown, and nil without one.
func (r *Result) retentionGroups() []*curve {
	if r.RowName(r.Table, r.Table.Rows[0]) == "" {
		return nil
	}
	return averageCurves(r.Table, func(row []any) string { return r.RowName(r.Table, row) })
}

func retentionChart(_ context.Context, r *Result) (*Block, error) {
	all := overallCurve(r.Table)
	if all.rate(2) == nil { // one point makes no curve
		return nil, nil
	}
	// Period 0 is left out: at 100% it would press the differences that matter into a thin band.
	var ticks []string
	for period := 1; period < len(all.cells); period++ {
		ticks = append(ticks, r.T(periodNames[r.Table.Meta.Interval], period))
	}
	seriesOf := func(c *curve, name, colour string) *Series {
		series := &Series{Name: name, Colour: colour, Thin: c != all && colour != ""}
		for i := range ticks {
			series.Values = append(series.Values, c.rate(i+1))
		}
		return series
	}
	lines := charts.NewLine().SetXAxis(ticks)
	var groups []*Series
	for _, group := range r.retentionGroups() {
		groups = append(groups, seriesOf(group, group.name, ""))
	}
	for _, series := range r.Fold(groups, false) {
		addLine(lines, series, false, false)
	}
	if groups == nil {
		addLine(lines, seriesOf(all, r.T("Weighted average"), Colour(0)), false, true)
		if cohorts := r.cohortCurves(); len(cohorts) > 1 && len(cohorts) < paletteSize {
			for i, cohort := range cohorts {
				addLine(lines, seriesOf(cohort, cohort.name, Colour(i+1)), false, false)
			}
		}
		if previous := overallCurve(r.Table.Previous); previous != nil {
			addLine(lines, seriesOf(previous, r.T("Previous period"), OtherColour), false, false)
		}
	}
	chart := NewChart(r.T("Retention curves"), report.Rate, lines)
	chart.Class = "short"
	return chart.Block(), nil
}

// matrix is the data of the "titled-table" template.
type matrix struct {
	*Grid
	Control *Block
}

func retentionMatrix(_ context.Context, r *Result) (*Block, error) {
	all, curves := overallCurve(r.Table), r.retentionGroups()
	all.name = r.T("Weighted average")
	grid := &Grid{Label: r.T("Cohorts"), Class: "heat", Head: []Heading{{Label: r.T("Cohort")}, {Label: r.T("Users"), Numeric: true}}}
	byCohort := curves == nil
	if byCohort {
		curves = r.cohortCurves()
	} else if len(curves) > mostRetentionGroups {
		grid.Range = r.T("The largest %s of %s. A download has all.", r.Count(mostRetentionGroups), r.Count(len(curves)))
		curves = curves[:mostRetentionGroups]
	}
	// Period 0 is nearly always everyone, so the shades are spread over the later periods.
	darkest := 0.01
	for period := range all.cells {
		grid.Head = append(grid.Head, Heading{Label: r.T(periodNames[r.Table.Meta.Interval], period), Numeric: true})
		for _, c := range curves {
			if period > 0 {
				darkest = max(darkest, report.Float(c.rate(period)))
			}
		}
	}
	for _, c := range slices.Concat([]*curve{all}, curves) {
		row := []Cell{{Text: c.name, Header: true}, {Text: r.Count(c.size), Class: "number"}}
		switch {
		case c == all:
			row[0].Class, row[1].Class = "total", "number total"
		case byCohort:
			row[1].URL = LinkToPeople(r, c.first, r.Table.Index("size"))
		default:
			row[0].URL = r.LinkFiltered(r.filtersOf(r.Table, c.first)...)
		}
		for _, cell := range c.cells {
			row = append(row, r.retentionCell(cell, darkest, row[0].Class))
		}
		grid.Rows = append(grid.Rows, row)
	}
	return &Block{"titled-table", matrix{grid, r.ControlFor(retentionCells)}}, nil
}

func (r *Result) retentionCell(c curveCell, darkest float64, class string) Cell {
	if c.size == 0 {
		return Cell{Text: noValue, Class: "number muted"}
	}
	cell := Cell{
		Text: r.Format(report.Rate, c.rate()), Class: class + " number " + Heat(report.Float(c.rate())/darkest),
		Title: r.T("%s of %s users", r.Count(c.retained), r.Count(c.size)),
	}
	if r.Get("cells") == "users" {
		cell.Text = r.Count(c.retained)
	}
	if c.running {
		cell.Class, cell.Title = "number running", cell.Title+" · "+r.T("so far")
	}
	if c.row != nil {
		cell.URL = LinkToPeople(r, c.row, r.Table.Index("retained"))
	}
	return cell
}
