package chart

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"footfall/report"
)

// Lines gathers series over ordered categories, such as periods.
type Lines struct {
	lines *charts.Line
	// sources has the series behind each one that is drawn.
	sources []*Series
	sketch  Sketch
}

// Style says how a series is drawn.
type Style struct {
	// Running sets the last period apart, as one that has not ended, and Late the first, as one that lacks its start.
	Running, Late  bool
	Filled, Dashed bool
	// Bars take the place of lines, and Stacked puts either on top of each other.
	Bars, Stacked bool
}

// Mark is a flag on a category, which 00-annotations.js labels.
type Mark struct {
	Index int      `json:"xAxis"`
	Notes []string `json:"notes"`
}

// NewLines starts a chart with the labels of its axis.
func NewLines(ticks []string) *Lines {
	return &Lines{lines: charts.NewLine().SetXAxis(ticks), sketch: Sketch{Categories: ticks, Ordered: true}}
}

// Add draws a series. A partial period is a further, dashed line of the same name, which the legend joins to the first.
func (l *Lines) Add(series *Series, style Style) {
	l.sketch.Series, l.sketch.Bars = append(l.sketch.Series, series), l.sketch.Bars || style.Stacked
	l.sketch.Late, l.sketch.Running = l.sketch.Late || style.Late, l.sketch.Running || style.Running
	count, from, to := len(series.Values), 0, len(series.Values)
	if style.Bars {
		l.lines.MultiSeries, l.sources = append(l.lines.MultiSeries, barSeries(series, style)), append(l.sources, series)
	} else if style.Stacked { // a further line would be stacked too
		l.draw(series, from, to, style)
	}
	if style.Stacked {
		l.lines.MultiSeries[len(l.sources)-1].Stack = "all"
	}
	if style.Bars || style.Stacked {
		return
	}
	if style.Late && !series.Previous {
		from++
	}
	if style.Running && !series.Previous {
		to--
	}
	l.draw(series, from, to, style)
	style.Dashed = true
	if to < count {
		l.draw(series, count-2, count, style)
	}
	if from > 0 && to > 1 {
		l.draw(series, 0, 2, style)
	}
}

func (l *Lines) draw(series *Series, from, to int, style Style) {
	points := make([]opts.LineData, len(series.Values))
	for i := from; i < to; i++ {
		points[i].Value = series.Values[i]
	}
	stroke := opts.LineStyle{Type: "solid", Width: 2}
	if style.Dashed {
		stroke.Type = "dashed"
	}
	if series.Paired {
		stroke.Type = "dotted"
	}
	if series.Previous || series.Thin {
		stroke.Width = 1.25
	}
	l.lines.AddSeries(series.Name, points,
		charts.WithItemStyleOpts(opts.ItemStyle{Color: series.Colour}), charts.WithLineStyleOpts(stroke))
	if style.Filled && style.Stacked {
		l.lines.MultiSeries[len(l.sources)].AreaStyle = &opts.AreaStyle{Color: series.Colour, Opacity: opts.Float(pale)}
	} else if style.Filled {
		l.lines.MultiSeries[len(l.sources)].AreaStyle = &opts.AreaStyle{Color: "var(--chart-area)"}
	}
	l.sources = append(l.sources, series)
}

// Chart finishes the chart.
func (l *Lines) Chart(label string, kind report.Type, marks ...Mark) *Chart {
	if len(marks) > 0 && len(l.sources) > 0 {
		flags := &opts.MarkLines{}
		for _, mark := range marks {
			flags.Data = append(flags.Data, mark)
		}
		l.lines.MultiSeries[0].MarkLines = flags
	}
	chart := newChart(label, kind, l.lines)
	chart.Sketch = &l.sketch
	for i, series := range l.sources {
		chart.linkSeries(i, series)
	}
	return chart
}
