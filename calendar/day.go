// Package calendar turns moments into the days and hours of a time zone.
package calendar

import (
	"fmt"
	"time"
)

// Day is a calendar date, counted from 1970-01-01. Local days are decided in Go alone, because the
// engine's time zone data may differ from Go's.
type Day int32

// SecondsPerDay is the length of a day on the local clock.
const SecondsPerDay = 24 * 60 * 60

// DayOf returns the date that t's clock shows, in t's own location.
func DayOf(t time.Time) Day {
	_, offset := t.Zone()
	return Day((t.Unix() + int64(offset)) / SecondsPerDay)
}

// DaysOf is DayOf for each of some times.
func DaysOf(times []time.Time) (days []Day) {
	for _, t := range times {
		days = append(days, DayOf(t))
	}
	return days
}

// ParseDay reads a date like 2025-03-01.
func ParseDay(text string) (Day, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil || t.Year() < 1980 || t.Year() > 2099 {
		return 0, fmt.Errorf("%q is not a date like 2025-03-01, between 1980 and 2099", text)
	}
	return DayOf(t), nil
}

// Time is the day's midnight in UTC, which is how the driver passes dates.
func (d Day) Time() time.Time { return time.Unix(int64(d)*SecondsPerDay, 0).UTC() }

// Start is the day's first moment in a location.
func (d Day) Start(location *time.Location) time.Time {
	year, month, day := d.Time().Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, location)
	if DayOf(start) < d { // the clocks skipped midnight
		_, start = start.ZoneBounds()
	}
	return start
}

// SQL is the day as a ClickHouse constant.
func (d Day) SQL() string { return "toDate('" + max(d, 0).String() + "')" }

func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// MarshalText implements encoding.TextMarshaler.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Day) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDay(string(text))
	return err
}
