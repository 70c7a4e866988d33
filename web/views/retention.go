package views

import (
	"context"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

var retentionCells = report.Param{
	Name: "cells", Label: "Show", Kind: report.ChoiceParam, Default: "rate", Choices: []string{"rate", "users"},
}

var periodNames = map[query.Interval]string{
	query.Daily: "Day %d", query.Weekly: "Week %d", query.Monthly: "Month %d", query.Whole: "Period %d",
}

func retentionView() web.View {
	return web.View{
		Defaults:   url.Values{"compare": {"previous"}, "periods": {"14"}},
		PageParams: []string{"cells"},
		Hidden:     []string{"kind", "mode", "periods", "start*", "return*"},
		Controls:   retentionBuilder("kind", "mode", "periods"),
		Caption:    func(r *web.Result) []string { return retentionWords(&r.State) },
		Labels: map[string]string{
			"kind=new": "New users", "kind=active": "Active users", "mode=on": "In that period",
			"mode=on_or_after": "Then or later",
		},
		Empty:   "Nobody joined a cohort on these days. Try cohorts of active users, or earlier days.",
		Figures: retentionFigures, Chart: retentionChart, Table: retentionMatrix,
		WhyURL: askWhy("retention"), FewestBriefDays: 7, DescribeKey: describeRetentionKey,
		Notes: func(r *web.Result) []string {
			if r.Get("kind") != "new" {
				return nil
			}
			return everyoneIsNew(r)
		},
		SidesChart: retentionOfSides, SidesTable: retentionTableOfSides,
	}
}

func describeRetentionKey(count web.PeopleCount, key web.Key, fact *web.Option) {
	if key.Column == "period" && count.Column == "size" {
		*fact = web.Option{}
	} else if key.Column == "period" {
		*fact = web.Option{Label: count.T(periodNames[count.Meta.Interval], key.Number())}
	}
}

func retentionFigure(r *web.Result, table *report.Table, period int) web.Figure {
	column := report.Column{
		Type: report.Rate, Help: "The share of the cohorts who came back, weighted by size. Periods that are still running are left out.",
	}
	figure := r.NewFigure(column, overallCurve(table).rate(period), overallCurve(table.Previous).rate(period))
	figure.Label = r.T("%s retention", r.T(periodNames[table.Meta.Interval], period))
	return figure
}

func retentionFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	all := overallCurve(r.Table)
	var before any
	if previous := overallCurve(r.Table.Previous); previous != nil {
		before = previous.size
	}
	figures := []web.Figure{
		r.NewFigure(report.Column{Label: "Cohort size", Help: "The sizes of all cohorts, added up.",
			Type: report.Integer}, all.size, before),
	}
	if r.Get("kind") == "new" { // an active user is in several cohorts
		figures[0] = r.People().Opening(figures[0], r.Table, "size")
	}
	milestones := []int{1, 3, 6, 12}
	if r.Table.Meta.Interval == query.Daily {
		milestones = []int{1, 7, 14, 30}
	}
	for _, period := range milestones {
		if period == 1 || all.rate(period) != nil {
			figures = append(figures, retentionFigure(r, r.Table, period))
		}
	}
	return figures, nil
}

// retentionGroups gives the average of each value of the breakdown, and nil without one.
func retentionGroups(r *web.Result) []*curve {
	if !r.IsBrokenDown() {
		return nil
	}
	return averageCurves(r.Table, func(row []any) string { return r.Names().Row(r.Table, row) })
}

// previousCurves gives the comparison for each of the lines that are drawn of some groups. If those are fewer than
// the groups, the last stands for all others.
func previousCurves(r *web.Result, groups []*curve, lines int) []*curve {
	previous := r.Table.Previous
	others := averageCurves(previous, func(row []any) string { return r.Names().Row(previous, row) })
	curves := make([]*curve, lines)
	for i := range curves {
		if i == lines-1 && len(groups) > lines {
			curves[i] = mergeCurves(others)
		} else if at := slices.IndexFunc(others, func(c *curve) bool { return c.name == groups[i].name }); at >= 0 {
			curves[i], others = others[at], slices.Concat(others[:at], others[at+1:])
		}
	}
	return curves
}

func retentionChart(_ context.Context, r *web.Result) (*web.Block, error) {
	all := overallCurve(r.Table)
	if all.rate(2) == nil { // one point makes no curve
		return nil, nil
	}
	// Period 0 is left out: at 100% it would press the differences that matter into a thin band.
	var ticks []string
	for period := 1; period < len(all.cells); period++ {
		ticks = append(ticks, r.T(periodNames[r.Table.Meta.Interval], period))
	}
	seriesOf := func(c *curve, name, colour string) *chart.Series {
		series := &chart.Series{Name: name, Colour: colour, Thin: c != all && colour != ""}
		for i := range ticks {
			series.Values = append(series.Values, c.rate(i+1))
		}
		return series
	}
	lines := chart.NewLines(ticks)
	curves := retentionGroups(r)
	var groups []*chart.Series
	for _, group := range curves {
		groups = append(groups, seriesOf(group, group.name, ""))
	}
	groups = chart.Fold(r.Locale, groups, false)
	if tail := curves[len(groups):]; len(tail) > 0 {
		groups = append(groups, seriesOf(mergeCurves(tail), r.T("Other (%s)", r.Count(len(tail))), chart.OtherColour))
	}
	for _, series := range groups {
		lines.Add(series, chart.Style{})
	}
	if groups != nil && r.Table.Previous != nil {
		for i, before := range previousCurves(r, curves, len(groups)) {
			series := seriesOf(before, groups[i].Name, groups[i].Colour)
			series.Previous, series.Paired = true, true
			lines.Add(series, chart.Style{})
		}
		lines.Add(r.Charts().PairedLegend(), chart.Style{})
	}
	if groups == nil {
		lines.Add(seriesOf(all, r.T("Weighted average"), chart.Colour(0)), chart.Style{Filled: true})
		if cohorts := cohortCurves(r); len(cohorts) > 1 && len(cohorts) < chart.PaletteSize {
			for i, cohort := range cohorts {
				lines.Add(seriesOf(cohort, cohort.name, chart.Colour(i+1)), chart.Style{})
			}
		}
		if previous := overallCurve(r.Table.Previous); previous != nil {
			lines.Add(seriesOf(previous, r.T("Previous period"), chart.OtherColour), chart.Style{})
		}
	}
	drawn := lines.Chart(r.T("Retention curves"), report.Rate)
	drawn.Class = "short"
	return web.ChartBlock(drawn), nil
}
