package query

import (
	"time"

	"footfall/calendar"
)

// Against says which earlier days a span is compared with.
type Against string

// The choices. Periods of a month are always compared with whole months.
const (
	// Adjacent is as many periods before, whatever the calendar says.
	Adjacent Against = ""
	// PeriodBefore is like Adjacent, but sets whole months against whole months.
	PeriodBefore Against = "period"
	// SameWeekdays goes back by the fewest whole weeks that leave no overlap.
	SameWeekdays Against = "weekdays"
	// YearBefore goes back by 52 weeks.
	YearBefore Against = "year"
)

// Previous returns the span to compare with. If this one is still running, that one is cut off at the same
// point, and with toHorizon also where this one's data ends.
func (s Span) Previous(against Against, toHorizon bool) Span {
	if against == Adjacent && s.Days > 0 {
		against = PeriodBefore
	}
	before, matching := s.earlier(against)
	end := s.Now
	if toHorizon && s.From <= s.Horizon {
		end = s.DataEnd()
	}
	switch day := calendar.DayOf(end); {
	case day > s.To:
		before.FollowedUntil = end.AddDate(0, 0, int(before.To-s.To))
	case day >= s.From:
		before.Until = matching(end)
		before.FollowedUntil = before.Until
	}
	if against == Adjacent {
		before.FollowedUntil = time.Time{}
	}
	return before
}

// earlier returns the whole of the span to compare with, and the way from a moment of this one to its match there.
func (s Span) earlier(against Against) (before Span, matching func(time.Time) time.Time) {
	months, days := s.In(Monthly), max(s.To-s.From+1, s.Days)
	switch {
	case against == Adjacent:
		before = s.Shifted(s.Number(s.From) - s.Number(s.To) - 1)
	case s.Interval == Monthly || s.Months > 0 && (against == PeriodBefore || s.Interval == Whole):
		back := max(months.Number(s.To)-months.Number(s.From)+1, s.Months)
		if against == YearBefore {
			back = 12
		}
		return s.monthsEarlier(back)
	case against == YearBefore:
		before = s.Moved(-52 * 7)
	case against == SameWeekdays:
		before = s.Moved(-(days + 6) / 7 * 7)
	default:
		before = s.Moved(-days)
	}
	return before, func(moment time.Time) time.Time {
		return sameTimeOn(calendar.DayOf(moment)+before.From-s.From, moment)
	}
}

// monthsEarlier matches days by their number in the month. What a shorter month lacks falls on its end.
func (s Span) monthsEarlier(back int) (before Span, matching func(time.Time) time.Time) {
	months := s.In(Monthly)
	matching = func(moment time.Time) time.Time {
		day := calendar.DayOf(moment)
		match, next := months.Shift(day, -back)+day-months.Shift(day, 0), months.Shift(day, 1-back)
		if match >= next {
			return next.Start(moment.Location())
		}
		return sameTimeOn(match, moment)
	}
	before = s
	before.From, before.To = months.Shift(s.From, -back), calendar.DayOf(matching((s.To+1).Time()))-1
	return before, matching
}

func sameTimeOn(day calendar.Day, moment time.Time) time.Time {
	location := moment.Location()
	if moment.Equal(calendar.DayOf(moment).Start(location)) { // not every day begins at midnight
		return day.Start(location)
	}
	year, month, date := day.Time().Date()
	return time.Date(year, month, date, moment.Hour(), moment.Minute(), moment.Second(), moment.Nanosecond(), location)
}

// Moved returns the span some days later.
func (s Span) Moved(days calendar.Day) Span {
	s.From, s.To = s.From+days, s.To+days
	for _, moment := range []*time.Time{&s.Until, &s.FollowedUntil} {
		if !moment.IsZero() {
			*moment = sameTimeOn(calendar.DayOf(*moment)+days, *moment)
		}
	}
	return s
}

// Covering returns the span for the days of an earlier one, up to its cut-off. A single period sheds the days after
// a cut-off between two days, which lets it be read from the tables of days.
func (s Span) Covering(from, to calendar.Day, until time.Time) Span {
	s.From, s.To, s.Until = from, to, until
	if day := calendar.DayOf(until); !until.IsZero() && s.Interval == Whole && from < day &&
		until.Equal(day.Start(until.Location())) {
		s.To, s.Until = min(to, day-1), time.Time{}
	}
	return s
}
