package chart

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"footfall/report"
)

// MaxAxes is how many value axes fit a chart.
const MaxAxes = 3

// Axis says how the values along one axis are written.
type Axis struct {
	Type     report.Type `json:"type"`
	Currency string      `json:"currency,omitempty"`
	// Name stands above it, where a chart has several.
	Name string `json:"name,omitempty"`
}

// AxisOf is the axis for a column's values.
func AxisOf(column report.Column) Axis { return Axis{Type: column.Type, Currency: column.Currency} }

// Donut draws the first value of each series as a share of their sum.
func Donut(label string, kind report.Type, all []*Series) *Chart {
	slices, links := make([]opts.PieData, len(all)), make([]string, len(all))
	for i, series := range all {
		slices[i] = opts.PieData{Name: series.Name, Value: series.Values[0], ItemStyle: &opts.ItemStyle{Color: series.Colour}}
		links[i] = series.Links[0]
	}
	pie := charts.NewPie().AddSeries(label, slices, charts.WithPieChartOpts(opts.PieChart{Radius: []string{"48%", "76%"}}))
	chart := newChart(label, kind, pie)
	chart.Sketch = sketchOfFirsts(label, all)
	chart.linkSeries(0, &Series{Links: links})
	return chart
}
