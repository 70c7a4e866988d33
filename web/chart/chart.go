// Package chart draws series as options for ECharts. It knows nothing of reports' pages.
package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"footfall/report"
)

// PaletteSize is the number of --series-N colours in the style sheet.
const PaletteSize = 8

// drawing is any go-echarts chart. Its own rendering escapes nothing, so only its data is ever used.
type drawing interface {
	Validate()
	JSON() map[string]any
}

// Chart is the data of the "chart" template. The script adds the theme, the axes' look and the tooltip.
type Chart struct {
	// Label describes the chart to those who cannot see it.
	Label string `json:"-"`
	// Hint stands under the chart, and says what it leaves out.
	Hint string `json:"-"`
	// Class is "tall", "short" or empty.
	Class string `json:"-"`
	// Sketch is nil for a chart that only the script can draw.
	Sketch *Sketch `json:"-"`
	// Options may name colours as "var(--accent)".
	Options map[string]any `json:"options"`
	// Type formats the values in the tooltip and on the value axis.
	Type report.Type `json:"type"`
	// Axes, if set, take the place of Type. OnAxis gives the place among them of each series that is not on the first.
	Axes   []Axis      `json:"axes,omitempty"`
	OnAxis map[int]int `json:"onAxis,omitempty"`
	// Labelled writes each value beside its point.
	Labelled bool `json:"labelled,omitempty"`
	// Outlines is the address of a map's shapes.
	Outlines string `json:"outlines,omitempty"`
	// Titles head the tooltip at each category, in place of its name.
	Titles []string `json:"titles,omitempty"`
	// Names replace a series' name in the tooltip at each category.
	Names map[string][]string `json:"names,omitempty"`
	// Paired lists the series that are the previous period of the one with their name.
	Paired []int `json:"paired,omitempty"`
	// Links make points clickable. A key is "SERIES/INDEX", or "node/INDEX" or "edge/INDEX" in a Sankey.
	Links map[string]string `json:"links,omitempty"`
}

// newChart takes the options out of a go-echarts chart.
func newChart(label string, kind report.Type, chart drawing) *Chart {
	chart.Validate()
	options := chart.JSON()
	for _, themed := range []string{"color", "title", "toolbox", "backgroundColor"} {
		delete(options, themed)
	}
	return &Chart{
		Label: label, Options: options, Type: kind, Names: map[string][]string{}, Links: map[string]string{},
		OnAxis: map[int]int{},
	}
}

// Link makes one point of a series clickable, unless the address is empty.
func (c *Chart) Link(series, index int, address string) {
	if address != "" {
		c.Links[fmt.Sprint(series, "/", index)] = address
	}
}

// Colour returns a colour of the palette, of which the first is the accent.
func Colour(n int) string { return "var(--series-" + strconv.Itoa(n%PaletteSize+1) + ")" }

// OtherColour is that of a folded tail.
const OtherColour = "var(--series-other)"

// ColoursFor gives colours by name and not by rank, so that two values which overtake each other keep theirs.
func ColoursFor(names []string) map[string]string {
	colours := map[string]string{}
	for i, name := range slices.SortedFunc(slices.Values(names), cmp.Compare) {
		colours[name] = Colour(i)
	}
	return colours
}

func (c *Chart) linkSeries(index int, series *Series) {
	if series.Axis > 0 {
		c.OnAxis[index] = series.Axis
	}
	if series.Paired {
		c.Paired = append(c.Paired, index)
	}
	for point, address := range series.Links {
		c.Link(index, point, address)
	}
}
