package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"footfall/report"
)

const mostBars = 10

func init() {
	maps.Copy(Icons, map[string]string{
		"paths":       "M2 4h3c3 0 3 4 6 4h3M2 12h3c3 0 3-4 6-4M5 4h9M11 12h3",
		"visits":      "M6.5 2.5h6v11h-6M2 8h7M6.5 5.5l2.5 2.5-2.5 2.5",
		"pages":       "M4 2h5.5l3 3v9h-8.5zM9.5 2v3h3M6 8.5h4.5M6 11h4.5",
		"hourly":      "M8 2a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM8 4.8v3.4l2.2 1.4",
		"upgrades":    "M4 8l4-4 4 4M4 12.5l4-4 4 4",
		"lifecycle":   "M13 8a5 5 0 0 1-9 3M3 8a5 5 0 0 1 9-3M12.3 2.3v3h-3M3.7 13.7v-3h3",
		"stickiness":  "M3.5 2.5v6a4.5 4.5 0 0 0 9 0v-6h-3v6a1.5 1.5 0 0 1-3 0v-6zM3.5 5.5h3M9.5 5.5h3",
		"favorites":   "M8 2l1.8 3.9 4.2.5-3.1 2.9.8 4.2-3.7-2.1-3.7 2.1.8-4.2-3.1-2.9 4.2-.5z",
		"errors":      "M8 2.5l6 10.5h-12zM8 6.8v2.7M8 11.2v.1",
		"impressions": "M1.5 8c3-5.5 10-5.5 13 0-3 5.5-10 5.5-13 0zM8 6.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6z",
		"rows":        "M2 3h12v10h-12zM2 6.5h12M6.5 6.5v6.5",
		"up":          "M4.5 9.5l3.5-3.5 3.5 3.5",
	})
}

// titled is a block under a heading, for the templates "titled-blocks" and "titled-cards".
type titled struct {
	Title, Help string
	Block       *Block
}

// exclusiveChoice is the control of a choice whose change makes other parameters meaningless.
func (r *Result) exclusiveChoice(name string, dropped ...string) *Block {
	block := r.Control(name)
	control := block.Data.(*Control)
	for i, choice := range control.Param.Choices {
		changes := []string{name, choice}
		for _, other := range dropped {
			changes = append(changes, other, "")
		}
		if !control.Options[i].Current {
			control.Options[i].URL = r.Link(changes...)
		}
	}
	return block
}

// patternsControl lists the patterns that group pages, and takes another.
func (r *Result) patternsControl() *Block {
	param, _ := r.Report.Param("group")
	control, patterns := &Control{Result: r, Param: param}, r.List("group")
	for i, pattern := range patterns {
		control.Options = append(control.Options, Option{Label: pattern, URL: r.LinkList("group", without(patterns, i))})
	}
	return &Block{"control-patterns", control}
}

// groupName joins the cells of a row's breakdown, which come before the column called first.
func (r *Result) groupName(table *report.Table, row []any, first string) string {
	var parts []string
	for i, cell := range row[:table.Index(first)] {
		parts = append(parts, r.Shown(table.Columns[i], cell))
	}
	return strings.Join(parts, " · ")
}

// leaders draws some measures of a table's first rows as bars that lie down, to leave room for long names.
func (r *Result) leaders(table *report.Table, measures ...string) *Block {
	rows := table.Rows[:min(len(table.Rows), mostBars)]
	var names []string
	for _, row := range rows {
		names = append(names, r.RowName(table, row))
	}
	bars := charts.NewBar()
	bars.SetGlobalOptions(
		charts.WithXAxisOpts(opts.XAxis{Type: "value"}),
		charts.WithYAxisOpts(opts.YAxis{Type: "category", Data: names, Inverse: opts.Bool(true)}))
	for n, measure := range measures {
		var lengths []opts.BarData
		for _, row := range rows {
			lengths = append(lengths, opts.BarData{Value: report.Float(row[table.Index(measure)])})
		}
		bars.AddSeries(r.T(table.Columns[table.Index(measure)].Label), lengths, charts.WithItemStyleOpts(opts.ItemStyle{Color: Colour(n)}))
	}
	chart := NewChart(r.T(r.Report.Title), report.Integer, bars)
	chart.Class = "leaders"
	for i, row := range rows {
		if filters := r.filtersOf(table, row); filters != nil && !slices.Contains(r.List("group"), names[i]) {
			for n := range measures {
				chart.Link(n, i, r.LinkFiltered(filters...))
			}
		}
	}
	return chart.Block()
}

// barsOf draws series over named categories, side by side or stacked.
func barsOf(label string, kind report.Type, categories []string, all []*Series, stacked bool) *Chart {
	bars := charts.NewBar().SetXAxis(categories)
	for _, series := range all {
		bars.MultiSeries = append(bars.MultiSeries, stackedBars(series, false)...)
		if !stacked {
			bars.MultiSeries[len(bars.MultiSeries)-1].Stack = ""
		}
	}
	chart := NewChart(label, kind, bars)
	for n, series := range all {
		for i, link := range series.Links {
			chart.Link(n, i, link)
		}
	}
	return chart
}

func largestFirst(all []*Series) []*Series {
	slices.SortStableFunc(all, func(a, b *Series) int { return cmp.Compare(b.total, a.total) })
	return all
}

// sumOf adds up a column of whole numbers over the rows that keep accepts. It is nil without a table.
func sumOf(table *report.Table, column string, keep func(row []any) bool) any {
	if table == nil {
		return nil
	}
	sum, at := int64(0), table.Index(column)
	for _, row := range table.Rows {
		if keep == nil || keep(row) {
			sum += row[at].(int64)
		}
	}
	return sum
}

// ratioOf divides two results of sumOf.
func ratioOf(part, whole any) any { return report.Ratio(report.Float(part), report.Float(whole)) }

// comparedFigure makes a figure of what a function finds in the result and in its comparison.
func (r *Result) comparedFigure(column report.Column, find func(*report.Table) any) Figure {
	var before any
	if r.Table.Previous != nil {
		before = find(r.Table.Previous)
	}
	return r.NewFigure(column, find(r.Table), before)
}
