package views

import (
	"context"

	"footfall/report"
	"footfall/report/funnel"
	"footfall/web"
	"footfall/web/chart"
)

// conversionTimes is what a funnel says beside its rows.
type conversionTimes struct {
	median  any
	bins    []funnel.ConversionBin
	periods []funnel.ConversionPeriod
}

func timesOf(table *report.Table) conversionTimes {
	times := conversionTimes{median: table.Meta.Extra["median_seconds"]}
	times.bins, _ = table.Meta.Extra["time_to_convert"].([]funnel.ConversionBin)
	times.periods, _ = table.Meta.Extra["over_time"].([]funnel.ConversionPeriod)
	return times
}

const overTimeHelp = "Each point is the funnel of that period alone, so a user may count in several. " +
	"It is dashed where attempts may still be running."

func funnelTimes(ctx context.Context, r *web.Result) (*web.Block, error) {
	times := timesOf(r.Table)
	if times.periods == nil {
		return nil, nil
	}
	overTime, err := conversionOverTime(ctx, r, times.periods[:len(r.Periods())])
	return web.NewBlock("titled-cards", []titled{
		{
			r.T("Time to convert"), r.T("Converted users by the time from their first step to their last."),
			conversionHistogram(r, times.bins),
		},
		{
			r.T("Conversion over time"),
			r.T(overTimeHelp), overTime,
		},
	}), err
}

func conversionHistogram(r *web.Result, bins []funnel.ConversionBin) *web.Block {
	users := &chart.Series{Name: r.T("Users"), Colour: chart.Colour(0)}
	var ticks, titles []string
	for _, bin := range bins {
		users.Values = append(users.Values, bin.Users)
		ticks = append(ticks, "≤ "+r.RoundDuration(bin.To))
		titles = append(titles, r.RoundDuration(bin.From)+" – "+r.RoundDuration(bin.To))
	}
	bars := chart.Bars(r.T("Time to convert"), report.Integer, ticks, users)
	bars.Titles, bars.Class = titles, "short"
	return web.ChartBlock(bars)
}

func conversionOverTime(ctx context.Context, r *web.Result, periods []funnel.ConversionPeriod) (*web.Block, error) {
	finished := chart.NewSeries(r.T("Conversion"), len(periods), report.Rate)
	running := chart.NewSeries(r.T("Conversion"), len(periods), report.Rate)
	finished.Colour, running.Colour = chart.Colour(0), chart.Colour(0)
	var ticks, titles []string
	for i, period := range periods {
		counts := r.T("%[1]s of %[2]s", r.Count(period.Converted), r.Count(period.Entered))
		ticks = append(ticks, r.Tick(r.Table.Meta, period.Period))
		titles = append(titles, r.Period(r.Table.Meta, period.Period)+" · "+counts)
		if period.Complete {
			finished.Values[i] = period.Rate
		}
		if !periods[min(i+1, len(periods)-1)].Complete {
			running.Values[i] = period.Rate
		}
	}
	lines := chart.NewLines(ticks)
	lines.Add(finished, chart.Style{Filled: true})
	lines.Add(running, chart.Style{Dashed: true})
	previous := chart.NewSeries(r.T("Previous period"), len(periods), report.Rate)
	if r.Table.Previous != nil {
		before := timesOf(r.Table.Previous).periods
		for i, period := range before[:min(len(before), len(periods))] {
			previous.Values[i] = period.Rate
		}
		previous.Colour, previous.Previous = chart.OtherColour, true
		lines.Add(previous, chart.Style{})
	}
	marks, err := r.Charts().NoteMarks(ctx)
	drawn := lines.Chart(r.T("Conversion over time"), report.Rate, marks...)
	drawn.Titles, drawn.Class = titles, "short dotted"
	if previous.Previous {
		drawn.Names[previous.Name] = r.Charts().PreviousPeriods()
	}
	return web.ChartBlock(drawn), err
}
