package views

import (
	"context"
	"slices"

	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

// periodsOfSides names the periods of the longest of the segments' curves.
func periodsOfSides(r *web.Result) (names []string) {
	for _, side := range r.Sides {
		for average := overallCurve(side.Table); average != nil && len(names) < len(average.cells); {
			names = append(names, r.T(periodNames[r.Table.Meta.Interval], len(names)))
		}
	}
	return names
}

// retentionOfSides draws each segment's weighted average, from period 1 on.
func retentionOfSides(_ context.Context, r *web.Result) (*web.Block, error) {
	ticks := periodsOfSides(r)[1:]
	all := r.Charts().OfSides(func(_ *web.Result, table *report.Table) *chart.Series {
		series, average := &chart.Series{}, overallCurve(table)
		for i := range ticks {
			series.Values = append(series.Values, average.rate(i+1))
		}
		return series
	})
	if len(ticks) < 2 || !slices.ContainsFunc(all, func(s *chart.Series) bool { return s.Values[1] != nil }) {
		return nil, nil
	}
	lines := chart.NewLines(ticks)
	for _, series := range all {
		lines.Add(series, chart.Style{})
	}
	if all[len(all)-1].Paired {
		lines.Add(r.Charts().PairedLegend(), chart.Style{})
	}
	drawn := lines.Chart(r.T("Retention curves"), report.Rate)
	drawn.Class = "short"
	return web.ChartBlock(drawn), nil
}

// retentionTableOfSides sets the segments' averages above each other, and then gives each one's cohorts.
func retentionTableOfSides(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid := &web.Grid{
		Label: r.T("Weighted average"), Class: "heat",
		Head: []web.Heading{{Label: r.T("Segment")}, {Label: r.T("Users"), Numeric: true}},
	}
	periods, darkest := periodsOfSides(r), 0.01
	for _, name := range periods {
		grid.Head = append(grid.Head, web.Heading{Label: name, Numeric: true})
	}
	averages := make([]*curve, len(r.Sides))
	for i, side := range r.Sides {
		if averages[i] = overallCurve(side.ForTotals().Table); averages[i] == nil {
			averages[i] = &curve{}
		}
		for period := 1; period < len(periods); period++ {
			darkest = max(darkest, report.Float(averages[i].rate(period)))
		}
	}
	for i, side := range r.Sides {
		grid.Rows = append(grid.Rows, averageRow(side, averages[i], len(periods), darkest))
	}
	cohorts, err := r.ForEachSide(ctx, retentionMatrix)
	averaged := web.NewBlock("titled-table", matrix{grid, r.Controls().ForParam(retentionCells)})
	return web.NewBlock("blocks", []*web.Block{averaged, cohorts}), err
}

func averageRow(side web.Side, average *curve, periods int, darkest float64) []web.Cell {
	row := []web.Cell{{Text: side.Name, Header: true}, {Text: side.Count(average.size), Class: "number"}}
	if average.size > 0 {
		row[1].URL = side.People().Link(side.Table, "size")
	}
	for period, counts := range slices.Concat(average.cells, make([]curveCell, periods))[:periods] {
		cell := retentionCell(side.Result, counts, darkest, "")
		if counts.retained > 0 {
			cell.URL = side.People().Link(side.Table, "retained", web.KeyIs("period", period))
		}
		row = append(row, cell)
	}
	return row
}
