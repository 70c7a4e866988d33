package chart

import (
	"math"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"

	"footfall/report"
)

// Band is a line within its interval. Each list has a number or nil for each category.
type Band struct {
	Name, Colour        string
	Values, Lows, Highs []any
	// Details follow the name in the tooltip.
	Details []string
}

type object = map[string]any

// Bands draws estimates around a line at zero. The axis fits the later half, since early intervals are far wider.
func Bands(label string, kind report.Type, ticks []string, bands []Band) *Chart {
	chart := newChart(label, kind, charts.NewLine().SetXAxis(ticks))
	var series []object
	least, most := 0.0, 0.0
	for _, band := range bands {
		series = append(series, band.series()...)
		for i, detail := range band.Details {
			chart.Names[band.Name] = append(chart.Names[band.Name], strings.TrimSuffix(band.Name+": "+detail, ": "))
			if value := report.Float(band.Values[i]); i >= len(ticks)/2 {
				least, most = min(least, value, report.Float(band.Lows[i])), max(most, value, report.Float(band.Highs[i]))
			}
		}
	}
	series[0]["markLine"] = object{
		"silent": true, "symbol": "none", "label": object{"show": false}, "data": []object{{"yAxis": 0}},
		"lineStyle": object{"color": "var(--muted)", "type": "solid"},
	}
	step := roundStep(max(most-least, 0.04) / 4)
	chart.Options["series"] = series
	chart.Options["yAxis"] = []object{{
		"min": step * math.Floor(least/step-0.1), "max": step * math.Ceil(most/step+0.1), "interval": step,
	}}
	return chart
}

// series are the line, and the interval's height stacked on its unseen lower end. go-echarts cannot stack across zero.
func (b Band) series() []object {
	heights := make([]any, len(b.Lows))
	for i, low := range b.Lows {
		if low != nil {
			heights[i] = report.Float(b.Highs[i]) - report.Float(low)
		}
	}
	line := func(data []any, width float64) object {
		return object{
			"type": "line", "name": b.Name, "data": data, "itemStyle": object{"color": b.Colour},
			"lineStyle": object{"width": width},
		}
	}
	all := []object{line(b.Values, 2), line(b.Lows, 0), line(heights, 0)}
	for _, edge := range all[1:] {
		edge["stack"], edge["stackStrategy"], edge["symbol"], edge["silent"] = b.Name, "all", "none", true
	}
	all[2]["areaStyle"] = object{"color": b.Colour, "opacity": 0.14}
	return all
}

// roundStep is the next of 1, 2, 5, 10 and so on.
func roundStep(least float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*unit >= least {
			return factor * unit
		}
	}
	return 10 * unit
}
