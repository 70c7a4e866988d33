package chart

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"math"
	"slices"

	"footfall/report"
)

// Sketch is what a chart shows, for places that run no script, such as a mail.
type Sketch struct {
	Categories []string
	Series     []*Series
	// Ordered says that the categories form an axis, as periods do. Bars are then drawn stacked.
	Ordered, Bars bool
	// Late and Running say that the first and the last period have only a part of their data.
	Late, Running bool
}

func (s *Sketch) isPartial(index int) bool {
	return s.Late && index == 0 || s.Running && index == len(s.Categories)-1
}

// Before returns a series' comparison, or nil. One that is not paired by name belongs to the first series.
func (s *Sketch) Before(series *Series) *Series {
	for _, other := range s.Series {
		if other.Previous && (other.Paired && other.Name == series.Name || !other.Paired && series == s.Drawn()[0]) {
			return other
		}
	}
	return nil
}

// sketchOfFirsts makes a category of each series' first value.
func sketchOfFirsts(name string, all []*Series) *Sketch {
	whole, now, before := &Sketch{Series: all}, &Series{Name: name}, &Series{Previous: true}
	sketch := &Sketch{Series: []*Series{now, before}}
	for _, series := range whole.Drawn() {
		var earlier any
		if pair := whole.Before(series); pair != nil && len(pair.Values) > 0 {
			earlier = pair.Values[0]
		}
		sketch.Categories = append(sketch.Categories, series.Name)
		now.Values, before.Values = append(now.Values, series.Values[0]), append(before.Values, earlier)
	}
	return sketch
}

// inks are the light theme's colours, as in 00-base.css.
var inks = map[string]uint32{
	Colour(0): 0x5a5ee0, Colour(1): 0x12a594, Colour(2): 0xeb9420, Colour(3): 0xdf4f8b,
	Colour(4): 0x2d9de5, Colour(5): 0x7aa82c, Colour(6): 0xa45bd6, Colour(7): 0xb5643c,
}

const otherInk, gridInk = 0xb0b4c2, 0xe6e7ec

// Ink is the series' colour as 0xRRGGBB.
func (s *Series) Ink() uint32 { return cmp.Or(inks[s.Colour], otherInk) }

// Drawn lists the series of the first axis that are no comparison.
func (s *Sketch) Drawn() []*Series {
	return slices.DeleteFunc(slices.Clone(s.Series), func(series *Series) bool {
		return series.Previous || series.Axis > 0 || !slices.ContainsFunc(series.Values, func(v any) bool { return v != nil })
	})
}

// Range returns the values at the picture's lower and upper edge. It always holds zero.
func (s *Sketch) Range() (low, high float64) {
	drawn := s.Drawn()
	for i := range s.Categories {
		var below, above float64
		for _, series := range drawn {
			if value := series.At(i); s.Bars {
				below, above = below+min(value, 0), above+max(value, 0)
			} else {
				below, above = min(below, value), max(above, value)
			}
		}
		low, high = min(low, below), max(high, above)
	}
	return low, high
}

// At is the value of a category, or 0 if it has none.
func (s *Series) At(index int) float64 {
	if index >= len(s.Values) {
		return 0
	}
	return report.Float(s.Values[index])
}

// Sparkline writes the first series' last values as block characters, from the lowest to the highest. It is empty if
// they are all equal. A partial period is left out, since it would pass for a fall.
func (s *Sketch) Sparkline(most int) string {
	blocks, first := []rune("▁▂▃▄▅▆▇"), s.Drawn()[0]
	var values []float64
	for i := max(len(first.Values)-most, 0); i < len(first.Values); i++ {
		if !s.isPartial(i) {
			values = append(values, first.At(i))
		}
	}
	if values == nil {
		return ""
	}
	low, high := slices.Min(values), slices.Max(values)
	if low == high {
		return ""
	}
	var line []rune
	for _, value := range values {
		line = append(line, blocks[int(math.Round((value-low)/(high-low)*float64(len(blocks)-1)))])
	}
	return string(line)
}

// canvas maps categories and values to pixels.
type canvas struct {
	*image.RGBA
	low, high float64
	count     int
	isPartial func(index int) bool
}

const margin, stroke = 4.0, 2.0

// PNG draws an ordered sketch without any text, which stays in the page around it and so needs no font.
func (s *Sketch) PNG(width, height int) ([]byte, error) {
	c := canvas{RGBA: image.NewRGBA(image.Rect(0, 0, width, height)), count: len(s.Categories), isPartial: s.isPartial}
	if c.low, c.high = s.Range(); c.high == c.low {
		c.high++
	}
	c.fill(0, 0, float64(width), float64(height), 0xffffff)
	for _, level := range []float64{c.high, c.high / 2, 0} {
		c.fill(0, c.y(level)-1, float64(width), c.y(level)+1, gridInk)
	}
	if s.Bars {
		c.stack(s.Drawn())
	} else {
		for _, series := range slices.Backward(s.Drawn()) {
			c.line(series)
		}
	}
	var file bytes.Buffer
	err := png.Encode(&file, c.RGBA)
	return file.Bytes(), err
}

func (c canvas) y(value float64) float64 {
	return margin + (c.high-value)/(c.high-c.low)*(float64(c.Rect.Dy())-2*margin)
}

func paint(ink uint32) *image.Uniform {
	return image.NewUniform(color.NRGBA{uint8(ink >> 16), uint8(ink >> 8), uint8(ink), 255})
}

// inkAt is halfway to white in a partial period.
func (c canvas) inkAt(series *Series, indexes ...int) uint32 {
	if slices.ContainsFunc(indexes, c.isPartial) {
		return series.Ink()>>1 | 0x808080
	}
	return series.Ink()
}

func (c canvas) fill(left, top, right, bottom float64, ink uint32) {
	draw.Draw(c.RGBA, image.Rect(int(left), int(top), int(right), int(bottom)), paint(ink), image.Point{}, draw.Src)
}

func (c canvas) stack(all []*Series) {
	slot := float64(c.Rect.Dx()) / float64(c.count)
	for i := range c.count {
		ends := map[bool]float64{} // of the stacks above and below zero
		for _, series := range all {
			value := series.At(i)
			from := ends[value < 0]
			ends[value < 0] += value
			c.fill((float64(i)+0.15)*slot, c.y(from), (float64(i)+0.85)*slot, c.y(from+value), c.inkAt(series, i))
		}
	}
}

// line leaves a gap where a value is missing.
func (c canvas) line(series *Series) {
	masks := map[uint32]*image.Alpha{}
	x := func(i int) float64 {
		return margin + float64(i)*(float64(c.Rect.Dx())-2*margin)/float64(max(c.count-1, 1))
	}
	for i, value := range series.Values {
		from := i
		if i > 0 && series.Values[i-1] != nil {
			from--
		}
		if value == nil {
			continue
		}
		ink := c.inkAt(series, from, i)
		if masks[ink] == nil {
			masks[ink] = image.NewAlpha(c.Rect)
		}
		segment(masks[ink], x(from), c.y(series.At(from)), x(i), c.y(series.At(i)))
	}
	for _, ink := range slices.Backward(slices.Sorted(maps.Keys(masks))) { // the pale one first
		draw.DrawMask(c.RGBA, c.Rect, paint(ink), image.Point{}, masks[ink], image.Point{}, draw.Over)
	}
}

// segment covers each pixel by how near it is to the line, which smooths the edges.
func segment(mask *image.Alpha, x0, y0, x1, y1 float64) {
	dx, dy := x1-x0, y1-y0
	for x := math.Floor(x0 - margin); x <= x1+margin; x++ {
		for y := math.Floor(min(y0, y1) - margin); y <= max(y0, y1)+margin; y++ {
			along := min(max(((x-x0)*dx+(y-y0)*dy)/max(dx*dx+dy*dy, 1e-9), 0), 1)
			cover := min(max(stroke+0.5-math.Hypot(x-x0-along*dx, y-y0-along*dy), 0), 1)
			mask.SetAlpha(int(x), int(y), color.Alpha{max(mask.AlphaAt(int(x), int(y)).A, uint8(255*cover))})
		}
	}
}
