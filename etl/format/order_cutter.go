package format

import (
	"footfall/etl/input"
	"footfall/etl/sheet"
)

// orderCutter makes one record of the rows of an order.
type orderCutter struct {
	rows     sheet.Separator
	id, time int // columns
	// total is the column of a total that only an order's first row has, or else -1.
	total int
}

// order returns the length of the first order's rows, and whether another order follows.
func (c orderCutter) order(text string, row func(text string) int) (size int, closed bool) {
	var memory [100]string
	first := ""
	for {
		next := row(text[size:])
		if next == 0 {
			return size, false
		}
		cells, _ := c.rows.Split(memory[:0], text[size:size+next])
		cell := func(i int) string {
			if i < 0 || i >= len(cells) {
				return ""
			}
			return cells[i]
		}
		if size == 0 {
			first = cell(c.id)
		} else if first == "" || cell(c.id) != first && cell(c.id)+cell(c.time) != "" || cell(c.total) != "" ||
			size > input.MaxLine {
			return size, true
		}
		size += next
	}
}

// Record implements input.Cutter.
func (c orderCutter) Record(text string) int {
	if size, closed := c.order(text, c.rows.Record); closed {
		return size
	}
	return 0
}

// Whole implements input.Cutter.
func (c orderCutter) Whole(text string) (end int) {
	for size := c.Record(text); size > 0; size = c.Record(text[end:]) {
		end += size
	}
	return end
}

// Last implements input.Grouper.
func (c orderCutter) Last(text string) int {
	size, _ := c.order(text, func(text string) int { return len(input.First(c.rows, text)) })
	return size
}
