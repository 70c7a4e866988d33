package web

import (
	"context"
	"math"
	"net/url"

	"footfall/calendar"
	"footfall/report"
)

func init() {
	RegisterView(View{
		Report:        "active",
		FitsShortData: true,
		Defaults:      url.Values{"compare": {"previous"}},
		Prepare: func(r *Result, values url.Values) {
			if r.Get("interval") != string(report.Daily) { // the window is one of days
				values.Del("window")
				r.View.Hidden = []string{"window"}
			}
		},
		Figures: activeFigures,
		Chart:   Lines(true, "active_users", "new_users"),
		Notes:   everyoneIsNew,
	})
}

func activeFigures(ctx context.Context, r *Result) ([]Figure, error) {
	total, err := r.AskTotal(ctx, "window", "")
	if err != nil {
		return nil, err
	}
	figures := r.FiguresOf(total, "active_users", "new_users")
	figures[0].Help = r.T("Users with any event in the range, each counted once.")
	for _, average := range r.AverageFigure("active_users", "Active users in an average period, leaving out one that is still running.") {
		if r.Get("window") == "1" {
			average.Label = r.T(activeLabels[r.Table.Meta.Interval])
		}
		figures = append(figures, average)
	}
	return figures, nil
}

var activeLabels = map[report.Interval]string{report.Daily: "Active per day", report.Weekly: "Active per week", report.Monthly: "Active per month"}

var averageLabels = map[report.Interval]string{report.Daily: "Daily average", report.Weekly: "Weekly average", report.Monthly: "Monthly average"}

// AverageFigure averages a measure that adds up over the finished periods with data, if there are several.
func (r *Result) AverageFigure(measure, help string) []Figure {
	span, today := r.SpanOf(r.Table), calendar.DayOf(r.Now.In(r.Project.Location))
	first := max(span.Number(r.Extent.First)-span.Number(span.From), 0)
	end := min(span.Number(span.To)+1, span.Number(r.Table.Meta.Horizon)+1, span.Number(today)) - span.Number(span.From)
	if end-first < 2 {
		return nil
	}
	average := func(table *report.Table) any {
		if table == nil {
			return nil
		}
		sum, value := 0.0, table.Index(measure)
		for _, row := range table.Rows {
			if n := span.Number(row[0].(calendar.Day)) - span.Number(table.Meta.From); first <= n && n < end {
				sum += report.Float(row[value])
			}
		}
		if mean := sum / float64(end-first); mean < 100 {
			return math.Round(10*mean) / 10
		}
		return math.Round(sum / float64(end-first))
	}
	column := report.Column{Label: averageLabels[span.Interval], Help: help, Type: report.Number}
	return []Figure{r.NewFigure(column, average(r.Table), average(r.Table.Previous))}
}

func everyoneIsNew(r *Result) []string {
	if r.Extent.HasKnownUsers || r.Extent.Empty() || r.Table.Meta.From > r.Extent.First || r.Table.Meta.To < r.Extent.First {
		return nil
	}
	return []string{r.T("The data begins on %s, so everyone counts as new at the start, even those who were here before.", r.Day(r.Extent.First))}
}
