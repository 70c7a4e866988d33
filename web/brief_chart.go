package web

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"footfall/mail"
	"footfall/report"
	"footfall/web/chart"
)

// The size of a chart's picture, which is twice that at which it is shown.
const pictureWidth, pictureHeight = 1104, 200

// BriefChart is a chart along an axis. Its words are text around a picture, since mail programs run no scripts and
// show no SVG.
type BriefChart struct {
	*chart.Sketch
	// Name says which days it covers, and Scale what its edges stand for.
	Name, Scale string
	// Line is the chart in characters, if one series over time tells its story.
	Line  string
	image mail.Image
}

// First names the left end of the axis.
func (c *BriefChart) First() string { return c.Categories[0] }

// Last names the right end of the axis.
func (c *BriefChart) Last() string { return c.Categories[len(c.Categories)-1] }

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func (p *BriefPanel) addChart(from *ScopedPanel, drawn *chart.Chart, segment string) {
	if drawn == nil || drawn.Sketch == nil || len(drawn.Sketch.Drawn()) == 0 || len(drawn.Sketch.Categories) == 0 {
		return
	}
	sketch, column := drawn.Sketch, report.Column{Type: drawn.Type}
	if len(drawn.Axes) > 0 {
		column = report.Column{Type: drawn.Axes[0].Type, Currency: drawn.Axes[0].Currency}
	}
	if !sketch.Ordered {
		groups := sketch.Drawn()[:1]
		if from.IsBrokenDown() || from.Sides != nil && segment == "" {
			groups = sketch.Drawn()[:min(len(sketch.Drawn()), briefGroups)]
		}
		for _, series := range groups {
			p.Lists = append(p.Lists, BriefList{joined(segment, series.Name), ranksOf(from, drawn, series, column)})
		}
		return
	}
	low, high := sketch.Range()
	c := &BriefChart{
		Sketch: sketch, Name: joined(segment, from.DaysCovered(from.Table.Meta)),
		Scale: from.T("Scale: %[1]s to %[2]s", from.FormatIn(column, low), from.FormatIn(column, high)),
	}
	if sketch.Running {
		c.Name = joined(c.Name, from.T("so far"))
	}
	if drawn.Titles != nil && !sketch.Bars && from.Sides == nil && !from.IsBrokenDown() {
		const points = 14
		c.Line = sketch.Sparkline(points)
	}
	p.Charts = append(p.Charts, c)
}

// ranksOf writes one series of a chart as rows, beside its comparison.
func ranksOf(from *ScopedPanel, drawn *chart.Chart, series *chart.Series, column report.Column) (rows []Rank) {
	names := drawn.Sketch.Categories
	if len(drawn.Titles) == len(names) {
		names = drawn.Titles
	}
	earlier := drawn.Sketch.Before(series)
	count, largest := min(len(names), len(series.Values)), math.SmallestNonzeroFloat64
	if !from.View.ChartsWholeRange { // a funnel needs all its steps
		count = min(count, briefRows)
	}
	for i := range count {
		largest = max(largest, series.At(i))
	}
	for i := range count {
		value := Cell{Text: from.FormatIn(column, series.Values[i])}
		if earlier != nil && i < len(earlier.Values) {
			value.Change = from.ChangeOf(column, series.Values[i], earlier.Values[i])
		}
		if value.Change != nil {
			value.Change.Tone = "flat" // a chart does not say whether more is better
		}
		length := 100 * (max(series.At(i), 0) / largest)
		rows = append(rows, Rank{Name: Cell{Text: names[i]}, Value: value, Length: length})
	}
	return rows
}

func (b *Brief) draw(c *BriefChart) (err error) {
	c.image.Name = fmt.Sprintf("chart-%d.png", len(b.images)+1)
	c.image.PNG, err = c.PNG(pictureWidth, pictureHeight)
	b.images = append(b.images, c.image)
	return err
}

// Picture is the address of a chart's picture.
func (b *Brief) Picture(c *BriefChart) template.URL {
	if b.IsPreview {
		return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(c.image.PNG))
	}
	return template.URL("cid:" + c.image.Name)
}
