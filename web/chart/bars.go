package chart

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"footfall/report"
)

// pale is the opacity of a bar that is earlier, or still running.
const pale = 0.45

// Bars draws series side by side over named categories.
func Bars(label string, kind report.Type, categories []string, all ...*Series) *Chart {
	return withBars(charts.NewBar().SetXAxis(categories), label, kind, categories, all)
}

// HorizontalBars are Bars that lie down, to leave room for long names.
func HorizontalBars(label string, kind report.Type, categories []string, all ...*Series) *Chart {
	bars := charts.NewBar()
	bars.SetGlobalOptions(
		charts.WithXAxisOpts(opts.XAxis{Type: "value"}),
		charts.WithYAxisOpts(opts.YAxis{Type: "category", Data: categories, Inverse: opts.Bool(true)}))
	return withBars(bars, label, kind, categories, all)
}

func withBars(bars *charts.Bar, label string, kind report.Type, categories []string, all []*Series) *Chart {
	for _, series := range all {
		bars.MultiSeries = append(bars.MultiSeries, barSeries(series, Style{}))
	}
	chart := newChart(label, kind, bars)
	chart.Sketch = &Sketch{Categories: categories, Series: all}
	for i, series := range all {
		chart.linkSeries(i, series)
	}
	return chart
}

// Stacked puts the chart's bars on top of each other, and those of the comparison beside them.
func (c *Chart) Stacked() *Chart {
	drawn := c.Options["series"].(charts.MultiSeries)
	for i := range drawn {
		if drawn[i].Stack = "all"; drawn[i].ItemStyle.Opacity != nil {
			drawn[i].Stack = "previous"
		}
	}
	return c
}

// BarForEach draws the first value of each series as a bar of its own. Paired ones stand beside theirs, under the name
// previous.
func BarForEach(title, previous string, kind report.Type, all []*Series) *Chart {
	var names []string
	var bars, before []opts.BarData
	for _, series := range all {
		if series.Paired {
			before = append(before, opts.BarData{Value: series.Values[0]})
			continue
		}
		names = append(names, series.Name)
		bars = append(bars, opts.BarData{Value: series.Values[0], ItemStyle: &opts.ItemStyle{Color: series.Colour}})
	}
	drawn := charts.NewBar().SetXAxis(names).AddSeries(title, bars)
	if before != nil {
		style := opts.ItemStyle{Color: OtherColour, Opacity: opts.Float(pale)}
		drawn.AddSeries(previous, before, charts.WithItemStyleOpts(style))
	}
	chart := newChart(title, kind, drawn)
	chart.Sketch = sketchOfFirsts(title, all)
	for i, series := range all[:len(bars)] {
		if len(series.Links) > 0 {
			chart.Link(0, i, series.Links[0])
		}
	}
	return chart
}

// barSeries makes the bars of partial periods pale.
func barSeries(series *Series, partial Style) charts.SingleSeries {
	bars := make([]opts.BarData, len(series.Values))
	for i, value := range series.Values {
		bars[i].Value = value
	}
	if partial.Late {
		bars[0].ItemStyle = &opts.ItemStyle{Opacity: opts.Float(pale)}
	}
	if partial.Running {
		bars[len(bars)-1].ItemStyle = &opts.ItemStyle{Opacity: opts.Float(pale)}
	}
	style := opts.ItemStyle{Color: series.Colour}
	if series.Previous {
		style.Opacity = opts.Float(pale)
	}
	return charts.NewBar().AddSeries(series.Name, bars, charts.WithItemStyleOpts(style)).MultiSeries[0]
}
