package web

import (
	"cmp"
	"slices"
	"strconv"

	"footfall/calendar"
	"footfall/query"
)

// Bar makes the controls that every report shares, and that depend on its answer.
type Bar struct{ *Result }

// Bar returns the shared controls of this result.
func (r *Result) Bar() Bar { return Bar{r} }

// Dates is the data of the date menu.
type Dates struct {
	*State
	Label          string
	From, To       calendar.Day
	Presets        []Option
	Earlier, Later string
}

// Dates makes the date menu. Its ranges end on the last day with data, so old logs open on something.
func (b Bar) Dates() Dates {
	horizon := b.Today()
	if !b.Extent.Empty() {
		horizon = min(horizon, b.Extent.Last)
	}
	dates := Dates{State: &b.State, Label: b.T("Dates"), From: horizon, To: horizon, Presets: b.presets(horizon)}
	if b.Table == nil {
		if i := slices.IndexFunc(dates.Presets, func(preset Option) bool { return preset.Current }); i >= 0 {
			dates.Label = dates.Presets[i].Label
		}
		return dates
	}
	span := b.SpanOf(b.Table)
	dates.From, dates.To, dates.Label = span.From, span.To, b.Days(span.From, span.To)
	if months := query.WholeMonths(span.From, span.To); months > 0 && span.Interval != query.Weekly {
		span = span.In(query.Monthly)
	}
	if !b.Extent.Empty() && dates.From > b.Extent.First {
		dates.Earlier = b.linkSpan(span.Shifted(-len(span.Periods())))
	}
	if dates.To < horizon {
		dates.Later = b.linkSpan(span.Shifted(len(span.Periods())))
	}
	return dates
}

func (b Bar) presets(horizon calendar.Day) (presets []Option) {
	rolling := b.Get("from") == "" && b.Get("to") == ""
	named := b.Get("range")
	for _, days := range []int{1, 7, 30, 90, 365} {
		label, count := b.T("Last %d days", days), strconv.Itoa(days)
		if days == 1 {
			label = b.T("Latest day")
		}
		presets = append(presets, Option{
			Label: label, URL: b.linkDates("days", count), Current: rolling && named == "" && b.Get("days") == count,
		})
	}
	if !b.Extent.Empty() {
		first := max(b.Extent.First, horizon-query.MaxDays+1).String()
		presets = append(presets, Option{
			Label: b.T("All time"), URL: b.linkDates("from", first),
			Current: b.Get("from") == first && b.Get("to") == "",
		})
	}
	for _, name := range query.RangeNames {
		presets = append(presets, Option{
			Label: b.T(b.View.ChoiceLabel("range", name)), URL: b.linkDates("range", name),
			Current: rolling && named == name,
		})
	}
	return presets
}

func (b Bar) linkSpan(span query.Span) string {
	return b.linkDates("from", span.From.String(), "to", span.To.String())
}

// linkDates replaces every parameter of the range.
func (b Bar) linkDates(pairs ...string) string {
	return b.Link(append([]string{"from", "", "to", "", "days", "", "range", ""}, pairs...)...)
}

// LeftOutSwitch includes the segment which is left out by default. It is nil where it would change nothing.
func (b Bar) LeftOutSwitch() *Option {
	included, _ := strconv.ParseBool(b.Get("everyone"))
	switch {
	case b.LeftOut == "" || !b.Shows("everyone"):
		return nil
	case included:
		return &Option{Label: b.T("%s included", b.LeftOut), URL: b.Link("everyone", "")}
	case b.Table != nil && b.Table.Meta.LeftOut == "" && b.Table.Report != nil:
		return nil
	}
	address := b.Link("everyone", "true")
	if b.View.EveryoneURL != nil {
		address = cmp.Or(b.View.EveryoneURL(&b.State), address)
	}
	return &Option{Label: b.T("%s left out", b.LeftOut), URL: address, Current: true}
}
