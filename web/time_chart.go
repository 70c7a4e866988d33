package web

import (
	"context"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"footfall/calendar"
	"footfall/report"
)

// TimeChartHooks may add to every chart over time, such as marks on dates. Its categories are r.Periods().
var TimeChartHooks []func(ctx context.Context, r *Result, chart *charts.RectChart) error

// Lines is a View.Chart that draws measures over time, with their comparison. Under a breakdown it draws
// the first measure for each value, and addsUp says whether the long tail may be summed.
func Lines(addsUp bool, measures ...string) Part {
	return func(ctx context.Context, r *Result) (*Block, error) { return r.LinesOf(ctx, addsUp, measures...) }
}

// LinesOf is Lines for a view that picks its measures by the result.
func (r *Result) LinesOf(ctx context.Context, addsUp bool, measures ...string) (*Block, error) {
	kind := r.Table.Columns[r.Table.Index(measures[0])].Type
	if r.RowName(r.Table, r.Table.Rows[0]) != "" {
		return r.TimeChart(ctx, kind, r.Fold(r.SeriesOf(r.Table, measures[0]), addsUp), false)
	}
	var all []*Series
	for i, measure := range measures {
		series := r.SeriesOf(r.Table, measure)[0]
		series.Colour = Colour(i)
		all = append(all, series)
	}
	if previous := r.Table.Previous; previous != nil {
		for _, series := range r.SeriesOf(previous, measures[0]) {
			series.Name, series.Colour, series.Previous = r.T("Previous period"), OtherColour, true
			all = append(all, series)
		}
	}
	return r.TimeChart(ctx, kind, all, false)
}

// TimeChart draws series over the result's periods, as lines or as stacked bars. A single period becomes a bar for each series.
func (r *Result) TimeChart(ctx context.Context, kind report.Type, all []*Series, stacked bool) (*Block, error) {
	periods, meta := r.Periods(), r.Table.Meta
	if len(periods) == 1 {
		return r.barsOfOnePeriod(kind, all).Block(), nil
	}
	var ticks, titles []string
	for _, period := range periods {
		ticks, titles = append(ticks, r.Tick(meta, period)), append(titles, r.Period(meta, period))
	}
	running := r.SpanOf(r.Table).Shift(periods[len(periods)-1], 1) > calendar.DayOf(r.Now.In(r.Project.Location))
	if running {
		titles[len(titles)-1] += " · " + r.T("so far")
	}
	lines := charts.NewLine().SetXAxis(ticks)
	for i, series := range all {
		if stacked {
			lines.MultiSeries = append(lines.MultiSeries, stackedBars(series, running)...)
		} else {
			addLine(lines, series, running, i == 0 && r.RowName(r.Table, r.Table.Rows[0]) == "")
		}
	}
	for _, hook := range TimeChartHooks {
		if err := hook(ctx, r, &lines.RectChart); err != nil {
			return nil, err
		}
	}
	chart := NewChart(r.T("%s over time", r.T(r.Report.Title)), kind, lines)
	chart.Titles = titles
	for i, drawn := range lines.MultiSeries {
		if n := slices.IndexFunc(all, func(s *Series) bool { return s.Name == drawn.Name }); n >= 0 {
			r.annotate(chart, i, all[n])
		}
	}
	return chart.Block(), nil
}

func (r *Result) annotate(chart *Chart, index int, series *Series) {
	for n, link := range series.Links {
		chart.Link(index, n, link)
	}
	if previous := r.Table.Previous; series.Previous && previous != nil {
		for _, period := range r.SpanOf(previous).Periods() {
			chart.Names[series.Name] = append(chart.Names[series.Name], r.Period(previous.Meta, period))
		}
	}
}

// addLine draws a running period as a second, dashed series of the same name, which the legend joins to the first.
func addLine(lines *charts.Line, series *Series, running, filled bool) {
	draw := func(from, to int, dash string) {
		points := make([]opts.LineData, len(series.Values))
		for i := from; i < to; i++ {
			points[i].Value = series.Values[i]
		}
		style := opts.LineStyle{Type: dash, Width: 2}
		if series.Previous || series.Thin {
			style.Width = 1.25
		}
		lines.AddSeries(series.Name, points, charts.WithItemStyleOpts(opts.ItemStyle{Color: series.Colour}), charts.WithLineStyleOpts(style))
		if filled {
			lines.MultiSeries[len(lines.MultiSeries)-1].AreaStyle = &opts.AreaStyle{Color: "var(--chart-area)"}
		}
	}
	count := len(series.Values)
	if !running || series.Previous {
		draw(0, count, "solid")
		return
	}
	draw(0, count-1, "solid")
	draw(count-2, count, "dashed")
}

func stackedBars(series *Series, running bool) charts.MultiSeries {
	bars := make([]opts.BarData, len(series.Values))
	for i, value := range series.Values {
		bars[i].Value = value
	}
	if running {
		bars[len(bars)-1].ItemStyle = &opts.ItemStyle{Opacity: opts.Float(0.45)}
	}
	return charts.NewBar().AddSeries(series.Name, bars,
		charts.WithItemStyleOpts(opts.ItemStyle{Color: series.Colour}), charts.WithBarChartOpts(opts.BarChart{Stack: "all"})).MultiSeries
}

func (r *Result) barsOfOnePeriod(kind report.Type, all []*Series) *Chart {
	var names []string
	var bars []opts.BarData
	for _, series := range all {
		names = append(names, series.Name)
		bars = append(bars, opts.BarData{Value: series.Values[0], ItemStyle: &opts.ItemStyle{Color: series.Colour}})
	}
	title := r.Period(r.Table.Meta, r.Table.Meta.From)
	chart := NewChart(title, kind, charts.NewBar().SetXAxis(names).AddSeries(title, bars))
	for i, series := range all {
		chart.Link(0, i, series.Links[0])
	}
	return chart
}
