package web

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"

	"footfall/report"
)

// atStep adds up a column over a breakdown, at one step.
func atStep(table *report.Table, column string, step int) any {
	at := table.Index("step")
	return sumOf(table, column, func(row []any) bool { return row[at] == int64(step) })
}

func funnelFigures(_ context.Context, r *Result) ([]Figure, error) {
	entered := func(table *report.Table) any { return atStep(table, "users", 1) }
	converted := func(table *report.Table) any { return atStep(table, "users", len(r.List("step"))) }
	figures := []Figure{
		r.comparedFigure(report.Column{Label: "Conversion", Type: report.Rate, Help: "Users at the last step as a share of those at the first."},
			func(table *report.Table) any { return ratioOf(converted(table), entered(table)) }),
		r.comparedFigure(report.Column{Label: "Entered", Type: report.Integer, Help: "Users who took the first step."}, entered),
		r.comparedFigure(report.Column{Label: "Converted", Type: report.Integer, Help: "Users who took the last step."}, converted),
	}
	figures[1] = r.opening(figures[1], r.Table, "users", keyIs("step", 1))
	figures[2] = r.opening(figures[2], r.Table, "users", keyIs("step", len(r.List("step"))))
	if r.Table.Meta.Extra == nil {
		return figures, nil
	}
	return append(figures,
		r.comparedFigure(report.Column{Name: "time_to_convert", Label: "Median time to convert", Type: report.Seconds, Help: "From the first step to the last."},
			func(table *report.Table) any { return table.Meta.Extra["median_seconds"] }),
		linked(r.NewFigure(report.Column{Label: "Still open", Type: report.Integer, Help: "Users who have not converted and still have time to."},
			sumOf(r.Table, "open", nil), nil), r.LinkPeople(r.Table, "open"))), nil
}

func init() { LowerIsBetter["time_to_convert"] = true }

func funnelChart(_ context.Context, r *Result) (*Block, error) {
	var names []string
	for i, step := range r.funnelSteps() {
		names = append(names, fmt.Sprintf("%d. %s", i+1, r.stepName(step)))
	}
	var chart *Chart
	if r.Table.Index("step") == 0 {
		chart = barsOf(r.T("Users at each step"), report.Integer, names, r.funnelParts(), true)
	} else {
		chart = barsOf(r.T("Users at each step"), report.Rate, names, r.Fold(r.funnelGroups(), false), false)
	}
	chart.Class = "funnel"
	return chart.Block(), nil
}

// funnelParts splits the users who reached the step before into those who went on, still may, and did not.
func (r *Result) funnelParts() []*Series {
	rows, users, open := r.Table.Rows, r.Table.Index("users"), r.Table.Index("open")
	reached, waiting, lost := newSeries(r.T("Reached"), len(rows), report.Integer), newSeries(r.T("Still open"), len(rows), report.Integer), newSeries(r.T("Dropped off"), len(rows), report.Integer)
	reached.Colour, waiting.Colour, lost.Colour = Colour(0), Colour(2), "var(--funnel-lost)"
	for i, row := range rows {
		reached.Values[i], reached.Links[i] = row[users], LinkToPeople(r, row, users)
		if i > 0 {
			waiting.Values[i], waiting.Links[i] = rows[i-1][open], LinkToPeople(r, rows[i-1], open)
			lost.Values[i], lost.Links[i] = r.dropOff(i - 1)
		}
	}
	if r.Get("order") == "independent" {
		return []*Series{reached}
	}
	return []*Series{reached, waiting, lost}
}

func (r *Result) funnelGroups() (all []*Series) {
	users, rate := r.Table.Index("users"), r.Table.Index("rate_from_first")
	for rows := range slices.Chunk(r.Table.Rows, len(r.List("step"))) {
		series := &Series{Name: r.groupName(r.Table, rows[0], "step")}
		for _, row := range rows {
			series.Values, series.Links = append(series.Values, row[rate]), append(series.Links, LinkToPeople(r, row, users))
		}
		all = append(all, series)
	}
	return all
}

func funnelTimes(ctx context.Context, r *Result) (*Block, error) {
	bins, timed := r.Table.Meta.Extra["time_to_convert"].([]report.ConversionBin)
	if !timed {
		return nil, nil
	}
	overTime, err := r.conversionOverTime(ctx)
	return &Block{"titled-cards", []titled{
		{r.T("Time to convert"), r.T("Converted users by the time from their first step to their last."), r.conversionHistogram(bins)},
		{r.T("Conversion over time"), r.T("By the period in which a user's first attempt began. It is dashed where attempts may still be running."), overTime},
	}}, err
}

func (r *Result) conversionHistogram(bins []report.ConversionBin) *Block {
	users := &Series{Name: r.T("Users"), Colour: Colour(0)}
	var ticks, titles []string
	for _, bin := range bins {
		users.Values = append(users.Values, bin.Users)
		ticks, titles = append(ticks, "≤ "+r.roundDuration(bin.To)), append(titles, r.roundDuration(bin.From)+" – "+r.roundDuration(bin.To))
	}
	chart := barsOf(r.T("Time to convert"), report.Integer, ticks, []*Series{users}, false)
	chart.Titles, chart.Class = titles, "short"
	return chart.Block()
}

// roundDuration uses the largest unit that leaves a whole number.
func (l *Locale) roundDuration(seconds int64) string {
	switch {
	case seconds == 0 || seconds%60 != 0:
		return l.T("%ss", l.Count(seconds))
	case seconds%3600 != 0:
		return l.T("%sm", l.Count(seconds/60))
	case seconds%86400 != 0:
		return l.T("%sh", l.Count(seconds/3600))
	}
	return l.T("%sd", l.Count(seconds/86400))
}

func (r *Result) conversionOverTime(ctx context.Context) (*Block, error) {
	finished, running := &Series{Name: r.T("Conversion"), Colour: Colour(0)}, &Series{Name: r.T("Conversion"), Colour: Colour(0)}
	periods := r.Table.Meta.Extra["over_time"].([]report.ConversionPeriod)[:len(r.Periods())]
	finished.Values, running.Values = make([]any, len(periods)), make([]any, len(periods))
	var ticks, titles []string
	for i, period := range periods {
		ticks = append(ticks, r.Tick(r.Table.Meta, period.Period))
		titles = append(titles, r.Period(r.Table.Meta, period.Period)+" · "+r.T("%[1]s of %[2]s", r.Count(period.Converted), r.Count(period.Entered)))
		if period.Complete {
			finished.Values[i] = period.Rate
		}
		if !periods[min(i+1, len(periods)-1)].Complete {
			running.Values[i] = period.Rate
		}
	}
	lines := charts.NewLine().SetXAxis(ticks)
	addLine(lines, finished, false, true)
	addLine(lines, running, false, false)
	lines.MultiSeries[1].LineStyle.Type = "dashed"
	for _, hook := range TimeChartHooks {
		if err := hook(ctx, r, &lines.RectChart); err != nil {
			return nil, err
		}
	}
	chart := NewChart(r.T("Conversion over time"), report.Rate, lines)
	chart.Titles, chart.Class = titles, "short dotted"
	return chart.Block(), nil
}
