// Package value reads times and numbers as people and programs write them.
package value

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read a date like 03/04/2025. It is empty while unknown.
type DateOrder string

// The two orders in which the year comes last.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// The ways in which a time can be unreadable.
var (
	ErrTime      = errors.New("the time is unreadable")
	ErrDateOrder = errors.New("day and month could be swapped: say which comes first with --date-order dmy or --date-order mdy")
)

// Times reads the times of one file. It is not safe for concurrent use.
type Times struct {
	// Location is the zone of times that name none.
	Location *time.Location
	Order    DateOrder
	// Seen is the order of the latest date that could be read in one way only.
	Seen DateOrder
	// Epoch, if set, is the day from which a workbook counts its dates.
	Epoch time.Time

	from, until, offset int64 // the wall-clock seconds in which the zone's offset is known to hold
}

// Parse reads a date, a date with a time of day, or a Unix time in the unit that its size suggests.
func (p *Times) Parse(text string) (time.Time, error) {
	s := scanner{text}
	first, digits := s.number()
	switch {
	case digits > 0 && s.rest == "":
		return p.whole(text, first)
	case digits > 4 && (s.rest[0] == '.' || s.rest[0] == ',') && digits != 8:
		return p.fractional(first, s)
	case digits == 8:
		return p.at(int(first/10000), int(first/100%100), int(first%100), s.rest)
	case digits > 0 && digits <= 4 && s.dateSeparator():
		if second, width := s.number(); width > 0 && width <= 2 && s.dateSeparator() {
			if third, width := s.number(); width > 0 && width <= 4 {
				return p.numeric([3]int{int(first), int(second), int(third)}, digits, width, s.rest)
			}
		}
	}
	return p.worded(text)
}

func (p *Times) whole(text string, number int64) (time.Time, error) {
	switch size := len(text); {
	case size > 19 || number < 0:
		return time.Time{}, ErrTime
	case size == 5 && !p.Epoch.IsZero():
		return p.serial(number, 0), nil
	case size == 8 || (size == 12 || size == 14 || size == 17) && (text[:2] == "19" || text[:2] == "20"):
		date, _ := strconv.Atoi(text[:8])
		return p.at(date/10000, date/100%100, date%100, text[8:])
	}
	return unix(number, 0), nil
}

func (p *Times) fractional(number int64, s scanner) (time.Time, error) {
	nanos := s.fraction()
	switch {
	case s.rest != "":
		return time.Time{}, ErrTime
	case number < 100_000 && !p.Epoch.IsZero():
		return p.serial(number, nanos), nil
	}
	return unix(number, nanos), nil
}

func unix(number, nanos int64) time.Time {
	switch {
	case number < 1e11:
		return time.Unix(number, nanos)
	case number < 1e14:
		return time.UnixMilli(number)
	case number < 1e17:
		return time.UnixMicro(number)
	}
	return time.Unix(0, number)
}

// serial reads a workbook's count of days, whose fraction is given in billionths.
func (p *Times) serial(days, fraction int64) time.Time {
	millis := (fraction*86400 + 500_000) / 1e6
	return time.Unix(p.local(p.Epoch.Unix()+days*86400+millis/1000), millis%1000*1e6)
}

func (p *Times) numeric(parts [3]int, firstWidth, lastWidth int, clock string) (time.Time, error) {
	if firstWidth == 4 {
		return p.at(parts[0], parts[1], parts[2], strings.TrimPrefix(clock, "日"))
	}
	day, month, year := parts[0], parts[1], parts[2]
	if lastWidth == 2 {
		year = fullYear(year)
	} else if lastWidth != 4 {
		return time.Time{}, ErrTime
	}
	order := p.Order
	if order == "" && day != month {
		switch {
		case day > 12:
			order = DayFirst
		case month > 12:
			order = MonthFirst
		default:
			return time.Time{}, ErrDateOrder
		}
	}
	if order == MonthFirst {
		day, month = month, day
	}
	t, err := p.at(year, month, day, clock)
	if err == nil && day > 12 {
		p.Seen = order
	}
	return t, err
}

// at joins a date and the text that follows it.
func (p *Times) at(year, month, day int, text string) (time.Time, error) {
	clock, ok := readClock(text)
	if !ok || month < 1 || month > 12 || day < 1 || day > 28 && day > daysIn(year, month) {
		return time.Time{}, ErrTime
	}
	wall := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix() + clock.seconds
	if clock.zoned {
		return time.Unix(wall-clock.offset, clock.nanos), nil
	}
	return time.Unix(p.local(wall), clock.nanos), nil
}

func daysIn(year, month int) int {
	return time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// local turns seconds on the wall clock into Unix seconds.
func (p *Times) local(wall int64) int64 {
	if wall >= p.from && wall < p.until {
		return wall - p.offset
	}
	t := time.Date(1970, 1, 1, 0, 0, int(wall), 0, p.Location)
	_, offset := t.Zone()
	if skipped := wall - t.Unix() - int64(offset); skipped > 0 { // a time that the clocks jumped over stays in its day
		return t.Unix() + skipped
	}
	from, until := t.ZoneBounds()
	p.from, p.until, p.offset = from.Unix()+2*86400, until.Unix()-2*86400, int64(offset)
	if until.IsZero() {
		p.until = 1 << 62
	}
	return t.Unix()
}
