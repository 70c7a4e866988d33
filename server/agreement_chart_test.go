package server_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"footfall/query"
)

// chartChecks says how each report's chart follows from its download.
var chartChecks = map[string]func(chartCheck){
	"active": overTime("active_users"), "trends": overTime("value"), "visits": overTime("sessions"),
	"orders": overTime("amount"), "lifecycle": overTime(""), "cube": chartCheck.cube,
	"products": leaders, "repurchase": leaders, "pages": leaders, "errors": leaders, "impressions": leaders,
	"funnel": steps("Reached"), "stickiness": chartCheck.stickiness, "retention": chartCheck.retention,
	"hourly": chartCheck.hourly, "paths": flow("sessions"), "upgrades": flow("users"),
	"shop-funnel": steps("Users"), "favorites": chartCheck.favorites,
}

type chartCheck struct {
	*agreement
	t          *testing.T
	charts     []drawnChart
	file       download
	brokenDown bool
}

type fileRows = []map[string]any

// points has a number for each place on an axis.
type points = map[int]float64

// sumsAt adds up a column for each place that its rows have.
func sumsAt(rows fileRows, column string, place func(row map[string]any) int) points {
	sums := points{}
	for _, row := range rows {
		sums[place(row)] += sumOf(fileRows{row}, column)
	}
	return sums
}

// numberIn places rows by a column that counts from 1.
func numberIn(column string) func(map[string]any) int {
	return func(row map[string]any) int { return int(row[column].(float64)) - 1 }
}

func where(rows fileRows, column string, value any) fileRows {
	return slices.DeleteFunc(slices.Clone(rows), func(row map[string]any) bool { return row[column] != value })
}

func ratios(parts, wholes points) points {
	rates := points{}
	for n, whole := range wholes {
		if whole > 0 {
			rates[n] = parts[n] / whole
		}
	}
	return rates
}

// shows checks that some series add up to the wanted points, as far as the axis goes.
func (c chartCheck) shows(what string, want points, lines ...points) {
	c.t.Helper()
	for n, value := range want {
		drawn := 0.0
		for _, line := range lines {
			drawn += max(line[n], -line[n])
		}
		if n < len(c.charts[0].Options.Series[0].Data) {
			c.same(c.t, "chart of "+c.file.Meta.Report, value, drawn, what, n)
		}
	}
}

// showsBoth checks the first chart's main series and its comparison, or under a breakdown their sums.
func (c chartCheck) showsBoth(name string, pointsOf func(fileRows) points) {
	c.t.Helper()
	solid, paired := c.charts[0].lines()
	if c.brokenDown {
		c.shows("groups", pointsOf(c.file.current), slices.Collect(maps.Values(solid))...)
		c.shows("groups before", pointsOf(c.file.previous), slices.Collect(maps.Values(paired))...)
		return
	}
	c.shows(name, pointsOf(c.file.current), solid[cmp.Or(name, c.charts[0].Options.Series[0].Name)])
	c.shows("before", pointsOf(c.file.previous), solid["Previous period"])
}

// showsEachGroup is for rates, which do not add up over a breakdown.
func (c chartCheck) showsEachGroup(pointsOf func(fileRows) points) {
	c.t.Helper()
	solid, paired := c.charts[0].lines()
	for name := range solid {
		c.shows(name, pointsOf(where(c.file.current, "os", strings.ToLower(name))), solid[name])
		c.shows(name+" before", pointsOf(where(c.file.previous, "os", strings.ToLower(name))), paired[name])
	}
}

func (c chartCheck) byPeriod(rows fileRows, column string) points {
	span := query.Span{Interval: c.file.Meta.Interval, WeekStart: time.Monday}
	return sumsAt(rows, column, func(row map[string]any) int {
		from := cmp.Or[any](row["range_from"], c.file.Meta.From.String())
		return periodsBetween(c.t, span, from, cmp.Or(row["period"], row["day"]))
	})
}

func overTime(first string) func(chartCheck) {
	return func(c chartCheck) {
		if len(c.charts) == 0 || len(c.charts[0].Titles) < 2 {
			return
		}
		if first != "" {
			c.showsBoth("", func(rows fileRows) points { return c.byPeriod(rows, first) })
		}
		solid, _ := c.charts[0].lines()
		for _, column := range c.file.Columns {
			rows := c.file.current
			if column.Name == "dormant" { // the missing may yet come
				rows = where(rows, "complete", true)
			}
			if line, drawn := solid[column.Label]; drawn {
				c.shows(column.Name, c.byPeriod(rows, column.Name), line)
			}
		}
	}
}

func (c chartCheck) cube() {
	if len(c.charts) > 0 && len(c.charts[0].Titles) > 1 {
		c.brokenDown = true // by the dimension that the page opens with
		c.showsBoth("", func(rows fileRows) points { return c.byPeriod(rows, "users") })
	}
}

// leaders checks bars for the first rows, whose comparison is that of the first series.
func leaders(c chartCheck) {
	if len(c.charts) == 0 || len(c.charts[0].Titles) > 0 {
		return
	}
	solid, _ := c.charts[0].lines()
	for _, column := range c.file.Columns {
		for n, row := range c.file.current {
			if bars, drawn := solid[column.Label]; drawn {
				c.shows(column.Name, points{n: sumOf(fileRows{row}, column.Name)}, bars)
			}
			if c.file.previous != nil && column.Label == c.charts[0].Options.Series[0].Name {
				before := sumOf(counterpart(c.t, c.file, row), column.Name)
				c.shows("before", points{n: before}, solid[c.charts[0].Options.Series[1].Name])
			}
		}
	}
}

// favorites relies on there being one item, so that each row is one of its fans.
func (c chartCheck) favorites() {
	solid, _ := c.charts[0].lines()
	var bars []points
	for _, fans := range solid["Favourite of"] { // one for each group of a breakdown
		bars = append(bars, points{0: fans})
	}
	c.shows("fans", points{0: float64(len(c.file.current))}, bars...)
}

func steps(name string) func(chartCheck) {
	return func(c chartCheck) {
		if c.brokenDown {
			c.showsEachGroup(func(rows fileRows) points { return sumsAt(rows, "rate_from_first", numberIn("step")) })
		} else {
			c.showsBoth(name, func(rows fileRows) points { return sumsAt(rows, "users", numberIn("step")) })
		}
	}
}

func (c chartCheck) stickiness() {
	c.showsBoth("", func(rows fileRows) points { return sumsAt(rows, "users", numberIn("active_days")) })
}

func (c chartCheck) retention() {
	if len(c.charts) == 0 {
		return
	}
	average := func(rows fileRows) points {
		rows, period := where(rows, "complete", true), numberIn("period")
		rates := ratios(sumsAt(rows, "retained", period), sumsAt(rows, "size", period))
		delete(rates, -1) // the curve leaves out period 0, in which everyone is there
		return rates
	}
	if c.brokenDown {
		c.showsEachGroup(average)
	} else {
		c.showsBoth("Weighted average", average)
	}
}

// hourly checks the latest day, which the first rows have.
func (c chartCheck) hourly() {
	hours := points{}
	for hour := range 24 {
		hours[hour] = sumOf(where(c.file.current, "day", c.file.Meta.Horizon.String()), fmt.Sprintf("hour%02d", hour))
	}
	solid, _ := c.charts[0].lines()
	c.shows("hours", hours, solid[c.charts[0].Options.Series[0].Name])
}

// flow checks that the last chart's links carry all that the rows count.
func flow(column string) func(chartCheck) {
	return func(c chartCheck) {
		drawn := 0.0
		for _, link := range c.charts[len(c.charts)-1].Options.Series[0].Links {
			drawn += link.Value
		}
		c.same(c.t, "chart of "+c.file.Meta.Report, sumOf(c.file.current, column), drawn)
	}
}
