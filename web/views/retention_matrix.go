package views

import (
	"context"
	"slices"

	"footfall/report"
	"footfall/web"
)

const mostRetentionGroups = 50

func retentionMatrix(_ context.Context, r *web.Result) (*web.Block, error) {
	all, curves := overallCurve(r.ForTotals().Table), retentionGroups(r)
	all.name = r.T("Weighted average")
	grid := &web.Grid{
		Label: r.T("Cohorts"), Class: "heat", Head: []web.Heading{
			{Label: r.T("Cohort")}, {Label: r.T("Users"), Numeric: true},
		},
	}
	byCohort := curves == nil
	if byCohort {
		curves = cohortCurves(r)
	} else if len(curves) > mostRetentionGroups {
		grid.Range = r.T("The largest %s of %s. A download has all.", r.Count(mostRetentionGroups),
			r.Count(len(curves)))
		curves = curves[:mostRetentionGroups]
	}
	// Period 0 is nearly always everyone, so the shades are spread over the later periods.
	darkest := 0.01
	for period := range all.cells {
		grid.Head = append(grid.Head, web.Heading{
			Label: r.T(periodNames[r.Table.Meta.Interval], period), Numeric: true,
		})
		for _, c := range curves {
			if period > 0 {
				darkest = max(darkest, report.Float(c.rate(period)))
			}
		}
	}
	for _, c := range slices.Concat([]*curve{all}, curves) {
		row, keys := []web.Cell{{Text: c.name, Header: true}, {Text: r.Count(c.size), Class: "number"}}, c.first.Size.Keys()
		keys = slices.Clip(keys[:len(keys)-1]) // the cohort and the breakdown, without the period
		switch {
		case c == all:
			row[0].Class, row[1].Class, keys = "total", "number total", nil
		case !byCohort:
			row[0].URL, keys = r.LinkFiltered(r.Grids().FiltersOf(r.Table, c.first.Size.Row)...), keys[1:]
		}
		row[1].URL = r.People().Link(r.Table, "size", keys...)
		for period, counts := range c.cells {
			cell := retentionCell(r, counts, darkest, row[0].Class)
			if counts.retained > 0 {
				cell.URL = r.People().Link(r.Table, "retained", append(keys, web.KeyIs("period", period))...)
			}
			row = append(row, cell)
		}
		grid.Rows = append(grid.Rows, row)
	}
	return web.NewBlock("titled-table", matrix{grid, r.Controls().ForParam(retentionCells)}), nil
}

func retentionCell(r *web.Result, c curveCell, darkest float64, class string) web.Cell {
	if c.size == 0 {
		return dash()
	}
	cell := web.Cell{
		Text: r.Format(report.Rate, c.rate()), Class: class + " number " + web.Heat(report.Float(c.rate())/darkest),
		Title: r.T("%s of %s users", r.Count(c.retained), r.Count(c.size)),
	}
	if r.Get("cells") == "users" {
		cell.Text = r.Count(c.retained)
	}
	if c.running {
		cell.Class, cell.Title = "number running", cell.Title+" · "+r.T("so far")
	}
	return cell
}
