package query

import (
	"strings"

	"footfall/calendar"
)

// RangeNames lists the ranges that follow the calendar.
var RangeNames = []string{"this_week", "last_week", "this_month", "last_month", "this_quarter", "last_quarter"}

// Named returns the span for one of RangeNames. The last week is the latest that is complete, and this week the one
// after it, as far as it has data.
func (s Span) Named(name string) Span {
	which, unit, _ := strings.Cut(name, "_")
	grid, length := s.In(Monthly), 1
	switch unit {
	case "week":
		grid = s.In(Weekly)
	case "quarter":
		length = 3
	}
	first := grid.Running()
	first = grid.Shift(first, -int(first.Time().Month()-1)%length)
	if which == "last" {
		first = grid.Shift(first, -length)
	}
	next := grid.Shift(first, length)
	s.From, s.To, s.Days = first, max(min(next-1, s.Horizon), first), next-first
	if unit != "week" {
		s.Months = length
	}
	return s
}

// WholeMonths counts the calendar months that some days make up. It is 0 unless they begin and end with one.
func WholeMonths(from, to calendar.Day) int {
	months := Span{Interval: Monthly}
	if months.Shift(from, 0) != from || months.Shift(to, 1) != to+1 {
		return 0
	}
	return months.Number(to) - months.Number(from) + 1
}
