package report

import (
	"fmt"
	"time"

	"footfall/calendar"
)

// Interval is the length of a period.
type Interval string

// The intervals.
const (
	Daily   Interval = "day"
	Weekly  Interval = "week"
	Monthly Interval = "month"
	Whole   Interval = "none"
)

// Span is a range of days, both included, cut into periods that are known by their start.
type Span struct {
	From, To  calendar.Day
	Interval  Interval
	WeekStart time.Weekday
}

// length is a period's number of days, where that is fixed.
func (s Span) length() calendar.Day {
	switch s.Interval {
	case Weekly:
		return 7
	case Whole:
		return s.To - s.From + 1
	default:
		return 1
	}
}

// origin is the first day of period number 0. It lies before the epoch, so that no number is negative.
func (s Span) origin() calendar.Day {
	switch s.Interval {
	case Weekly:
		return calendar.Day(s.WeekStart-time.Thursday) - 7
	case Whole:
		return s.From%s.length() - s.length()
	default:
		return 0
	}
}

// Number returns the number of a day's period. Consecutive periods have consecutive numbers.
func (s Span) Number(day calendar.Day) int {
	if s.Interval == Monthly {
		year, month, _ := day.Time().Date()
		return year*12 + int(month)
	}
	return int((day - s.origin()) / s.length())
}

// NumberSQL is Number for a date in SQL.
func (s Span) NumberSQL(day string) string {
	if s.Interval == Monthly {
		return "toInt32(toRelativeMonthNum(" + day + "))"
	}
	return fmt.Sprintf("toInt32(intDiv(toInt32(%s) + %d, %d))", day, -s.origin(), s.length())
}

// Start returns the first day of a numbered period.
func (s Span) Start(number int) calendar.Day {
	if s.Interval == Monthly {
		return calendar.DayOf(time.Date(0, time.Month(number), 1, 0, 0, 0, 0, time.UTC))
	}
	return s.origin() + calendar.Day(number)*s.length()
}

// Shift returns the first day of the period that comes n periods after a day's.
func (s Span) Shift(day calendar.Day, n int) calendar.Day { return s.Start(s.Number(day) + n) }

// PeriodSQL gives the first day of the period of a date in SQL.
func (s Span) PeriodSQL(day string) string {
	switch s.Interval {
	case Daily:
		return day
	case Monthly:
		return "toStartOfMonth(" + day + ")"
	default:
		return fmt.Sprintf("(%s - toInt32((toInt32(%[1]s) + %d) %% %d))", day, -s.origin(), s.length())
	}
}

// Periods lists the span's periods.
func (s Span) Periods() (periods []calendar.Day) {
	for day := s.From; day <= s.To; day = s.Shift(day, 1) {
		periods = append(periods, day)
	}
	return periods
}

// Shifted returns the span n periods later.
func (s Span) Shifted(n int) Span {
	s.From, s.To = s.Shift(s.From, n), s.Shift(s.To, n+1)-1
	return s
}

func (s Span) widened() Span { return s.Shifted(0) }

func (s Span) before() Span { return s.Shifted(s.Number(s.From) - s.Number(s.To) - 1) }

// End is the first moment after the query's range, or that at which a comparison is cut off.
func (q *Query) End() time.Time {
	if end := (q.To + 1).Start(q.Project.Location); q.cutoff.IsZero() || end.Before(q.cutoff) {
		return end
	}
	return q.cutoff
}
