package web

import (
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
)

// timeAxis is the periods along which a result is drawn: days, weeks or months, or the hours of some days.
type timeAxis struct {
	Ticks, Titles []string
	// Days has the first day of each period.
	Days []calendar.Day
	// Running says that the last period has not ended, and Late that the data begins within the first.
	Running, Late bool
	hours         []time.Time
}

func (c Charts) timeAxis() (axis timeAxis) {
	meta, span := c.Table.Meta, c.SpanOf(c.Table)
	if span.Interval == query.Hourly {
		return c.hourAxis(span)
	}
	axis.Days = c.Periods()
	for _, period := range axis.Days {
		axis.Ticks, axis.Titles = append(axis.Ticks, c.Tick(meta, period)), append(axis.Titles, c.Period(meta, period))
	}
	axis.Running = axis.Days[len(axis.Days)-1] >= span.Running()
	axis.Late = len(axis.Days) > 1 && axis.Days[0] < c.Extent.First && c.Extent.First < axis.Days[1]
	return axis
}

// hourAxis ends with the data, unless the whole range lies after that.
func (c Charts) hourAxis(span query.Span) (axis timeAxis) {
	end := span.DataEnd()
	for _, hour := range span.Hours() {
		if !hour.Before(end) && span.From <= span.Horizon && axis.hours != nil {
			break
		}
		axis.hours, axis.Days = append(axis.hours, hour), append(axis.Days, calendar.DayOf(hour))
		tick := hour.Format("15:04")
		if span.To > span.From {
			tick = c.ShortDay(calendar.DayOf(hour)) + " " + tick
		}
		axis.Ticks, axis.Titles = append(axis.Ticks, tick), append(axis.Titles, c.Hour(hour))
		axis.Running = query.HourNumber(hour) >= query.HourNumber(end)
	}
	return axis
}

// periodOffset counts the periods from the start of a table to a cell that names one. Hours go by the clock, so that
// 9:00 is compared with 9:00.
func periodOffset(span query.Span, cell any) int {
	if hour, isHour := cell.(time.Time); isHour {
		return query.HourNumber(hour) - 24*int(span.From)
	}
	return span.Number(cell.(calendar.Day)) - span.Number(span.From)
}

func isPeriod(column report.Column) bool {
	return column.Type == report.Date || column.Type == report.Time && column.Key && column.Name == "period"
}

// placeIn finds where on the result's axis a row of a table stands.
func (c Charts) placeIn(table *report.Table) func(row []any) (n int, shown bool) {
	span, axis := c.SpanOf(table), c.timeAxis()
	period, places := slices.IndexFunc(table.Columns, isPeriod), map[int]int{}
	for n := range axis.Days {
		if axis.hours == nil {
			places[n] = n
		} else {
			places[periodOffset(c.SpanOf(c.Table), axis.hours[n])] = n
		}
	}
	return func(row []any) (int, bool) {
		n, shown := places[periodOffset(span, row[period])]
		return n, shown
	}
}
