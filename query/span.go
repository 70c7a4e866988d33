package query

import (
	"time"

	"footfall/calendar"
)

// Interval is the length of a period.
type Interval string

// The intervals.
const (
	// Hourly cuts each day into the hours of its clock. Ranges and their comparisons still go by days.
	Hourly  Interval = "hour"
	Daily   Interval = "day"
	Weekly  Interval = "week"
	Monthly Interval = "month"
	Whole   Interval = "none"
)

// MaxDays bounds a range.
const MaxDays = 20 * 366

// Span is a range of days, both included, cut into periods that are known by their start.
type Span struct {
	From, To  calendar.Day
	Interval  Interval
	WeekStart time.Weekday
	// Now is the clock, in the project's zone.
	Now time.Time
	// Horizon is the day of the latest event or order, today at most.
	Horizon calendar.Day
	// DataUntil is set if the data breaks off within that day.
	DataUntil time.Time
	// Until, if set, ends an earlier span at the point that the running one has reached.
	Until time.Time
	// FollowedUntil, if set, is the moment that matches the end of a later span's data. A report that follows users
	// beyond its span stops there, so that the earlier ones get no more time than the later ones have had.
	FollowedUntil time.Time
	// Days and Months are the length of the calendar's week, months or quarter that the span stands for,
	// including any days without data that it lacks. Days is set only by Named.
	Days   calendar.Day
	Months int
}

// Today is the clock's day.
func (s Span) Today() calendar.Day { return calendar.DayOf(s.Now) }

// Grid returns the length of a period, where that is fixed, and the first day of period number 0.
// That day lies before the epoch, so that no number is negative.
func (s Span) Grid() (length, origin calendar.Day) {
	switch s.Interval {
	case Weekly:
		return 7, calendar.Day(s.WeekStart-time.Thursday) - 7
	case Whole:
		length = s.To - s.From + 1
		return length, s.From%length - length
	default:
		return 1, 0
	}
}

// Number returns the number of a day's period. Consecutive periods have consecutive numbers.
func (s Span) Number(day calendar.Day) int {
	if s.Interval == Monthly {
		year, month, _ := day.Time().Date()
		return year*12 + int(month)
	}
	length, origin := s.Grid()
	return int((day - origin) / length)
}

// Start returns the first day of a numbered period.
func (s Span) Start(number int) calendar.Day {
	if s.Interval == Monthly {
		return calendar.DayOf(time.Date(0, time.Month(number), 1, 0, 0, 0, 0, time.UTC))
	}
	length, origin := s.Grid()
	return origin + calendar.Day(number)*length
}

// Shift returns the first day of the period that comes n periods after a day's.
func (s Span) Shift(day calendar.Day, n int) calendar.Day { return s.Start(s.Number(day) + n) }

// Periods lists the span's periods.
func (s Span) Periods() (periods []calendar.Day) {
	for day := s.From; day <= s.To; day = s.Shift(day, 1) {
		periods = append(periods, day)
	}
	return periods
}

// In returns the span with another interval.
func (s Span) In(interval Interval) Span {
	s.Interval = interval
	return s
}

// DataEnd is the moment up to which there is data: now, or else where it ends in the horizon's day.
func (s Span) DataEnd() time.Time {
	switch {
	case s.Horizon >= s.Today():
		return s.Now
	case !s.DataUntil.IsZero() && calendar.DayOf(s.DataUntil) == s.Horizon:
		return s.DataUntil
	}
	return (s.Horizon + 1).Start(s.Now.Location())
}

// Running is the first period that has not ended, or reaches past the data. All before it are complete.
func (s Span) Running() calendar.Day { return s.Shift(calendar.DayOf(s.DataEnd()), 0) }

// Shifted returns the span n periods later, widened to whole periods.
func (s Span) Shifted(n int) Span {
	s.From, s.To = s.Shift(s.From, n), s.Shift(s.To, n+1)-1
	return s
}

// End is the first moment after the span, or that at which it is cut off.
func (s Span) End() time.Time {
	if end := (s.To + 1).Start(s.Now.Location()); s.Until.IsZero() || end.Before(s.Until) {
		return end
	}
	return s.Until
}

// HourNumber numbers the hours of the local clock. One that the clock repeats has one number.
func HourNumber(moment time.Time) int { return 24*int(calendar.DayOf(moment)) + moment.Hour() }

// Hours lists the start of each hour that the span's days have.
func (s Span) Hours() (hours []time.Time) {
	for moment := s.From.Start(s.Now.Location()); calendar.DayOf(moment) <= s.To; moment = moment.Add(15 * time.Minute) {
		if len(hours) == 0 || HourNumber(moment) > HourNumber(hours[len(hours)-1]) {
			hours = append(hours, moment)
		}
	}
	return hours
}
