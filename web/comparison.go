package web

import (
	"cmp"

	"footfall/query"
	"footfall/report"
)

// Against is the page's choice of earlier days. Unlike the API, pages compare days with the same weekdays, once the
// data has any weekday twice.
func (s *State) Against() query.Against {
	usual := query.SameWeekdays
	if s.Extent.Last-s.Extent.First < 7 {
		usual = query.PeriodBefore
	}
	return cmp.Or(query.Against(s.Get(report.Against.Name)), usual)
}

// Compares reports whether the page's comparison is switched on.
func (s *State) Compares() bool { return s.Get("compare") != "" && s.Get("compare") != "none" }

// askAgainst passes the page's choice on to a report that compares, as one with a baseline always does.
func (s *State) askAgainst() {
	if s.Report.Takes(report.Against.Name) && (s.Compares() || s.Report.Takes("baseline")) {
		s.Values.Set(report.Against.Name, string(s.Against()))
	}
}

// Comparison is the data of the switch that compares, and of the menu beside it.
type Comparison struct {
	// URL turns the switch.
	URL string
	On  bool
	// Label says which days the page is compared with.
	Label   string
	Choices []Option
}

// Comparison makes the switch and its menu. off is the value of compare that turns it off.
func (b Bar) Comparison(off string) Comparison {
	if !b.Compares() {
		return Comparison{URL: b.Link("compare", "previous")}
	}
	comparison := Comparison{URL: b.Link("compare", off, report.Against.Name, ""), On: true}
	comparison.Choices = b.againstChoices()
	for _, choice := range comparison.Choices {
		if choice.Current {
			comparison.Label = choice.Label
		}
	}
	switch {
	case b.Earlier != nil:
		comparison.Label = b.T("vs %s", b.earlierDays())
	case b.Table == nil || b.Table.Report == nil:
	case b.Table.Meta.From > b.Table.Meta.Horizon:
		comparison.Label = b.T("No data to compare")
	default:
		comparison.Label = b.T("Not enough earlier data")
	}
	return comparison
}

// earlierDays leaves out the year if the range beside it has named that.
func (b Bar) earlierDays() string {
	from, to := b.Earlier.From, b.Earlier.LastDay()
	switch {
	case from.Time().Year() != b.Table.Meta.From.Time().Year():
		return b.Days(from, to)
	case from == to:
		return b.ShortDay(from)
	}
	return b.ShortDay(from) + " – " + b.ShortDay(to)
}

func (b Bar) againstChoices() []Option {
	choice := func(label string, against query.Against) Option {
		return Option{Label: label, URL: b.Link(report.Against.Name, string(against)), Current: b.Against() == against}
	}
	period := choice(b.T("The period before"), query.PeriodBefore)
	year := choice(b.T("A year before"), query.YearBefore)
	if interval := query.Interval(b.Get("interval")); b.Table != nil && b.Table.Report != nil &&
		(interval == query.Weekly || interval == query.Monthly) { // both choices give the same periods
		period.URL, period.Current = b.Link(report.Against.Name, string(query.SameWeekdays)), !year.Current
		return []Option{period, year}
	}
	return []Option{choice(b.T("The same weekdays before"), query.SameWeekdays), period, year}
}

// DaysCovered names a table's days, as far as it is not cut off.
func (p *Page) DaysCovered(meta report.Meta) string {
	return p.Days(meta.From, meta.LastDay())
}
