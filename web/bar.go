package web

import (
	"cmp"
	"strconv"

	"footfall/calendar"
	"footfall/report"
)

var operatorLabels = map[string]string{
	"eq": "is", "ne": "is not", "in": "is one of", "not_in": "is none of", "contains": "contains", "matches": "matches",
	"gt": "is above", "lt": "is below", "set": "is set", "unset": "is not set",
}

// Operators lists what a filter can test, as pairs of code and name.
func (r *Result) Operators() (operators []Pair) {
	for _, operator := range report.Operators {
		operators = append(operators, Pair{operator, r.T(cmp.Or(operatorLabels[operator], operator))})
	}
	return operators
}

func (c *Control) filters() *Block {
	filters := c.List(c.Param.Name)
	for i, filter := range filters {
		option := Option{Label: filter, URL: c.LinkList(c.Param.Name, without(filters, i))}
		if field, operator, value, ok := report.SplitFilter(filter); ok {
			option.Field, option.Operator, option.Label = c.LabelOf(field), c.T(operatorLabels[operator]), c.filterValue(field, value)
		}
		c.Options = append(c.Options, option)
	}
	return &Block{"control-filters", c}
}

// Dates is the data of the date menu.
type Dates struct {
	*Result
	Label          string
	From, To       calendar.Day
	Presets        []Option
	Earlier, Later string
}

// Dates makes the date menu. Its ranges end on the last day with data, so old logs open on something.
func (r *Result) Dates() Dates {
	horizon := calendar.DayOf(r.Now.In(r.Project.Location))
	if !r.Extent.Empty() {
		horizon = min(horizon, r.Extent.Last)
	}
	dates := Dates{Result: r, Label: r.T("Dates"), From: horizon, To: horizon}
	if r.Table != nil {
		dates.From, dates.To = r.Table.Meta.From, r.Table.Meta.To
		dates.Label = r.Days(dates.From, dates.To)
		span := r.SpanOf(r.Table)
		earlier, later := span.Shifted(-len(span.Periods())), span.Shifted(len(span.Periods()))
		if !r.Extent.Empty() && dates.From > r.Extent.First {
			dates.Earlier = r.linkDays(earlier.From, earlier.To)
		}
		if dates.To < horizon {
			dates.Later = r.linkDays(later.From, later.To)
		}
	}
	rolling := r.Get("from") == "" && r.Get("to") == ""
	for _, days := range []int{1, 7, 30, 90, 365} {
		label := r.T("Last %d days", days)
		if days == 1 {
			label = r.T("Latest day")
		}
		count := strconv.Itoa(days)
		dates.Presets = append(dates.Presets, Option{Label: label, URL: r.Link("from", "", "to", "", "days", count), Current: rolling && r.Get("days") == count})
		if r.Intro != nil && rolling && r.Get("days") == count {
			dates.Label = label
		}
	}
	if !r.Extent.Empty() {
		first := max(r.Extent.First, horizon-report.MaxDays+1).String()
		dates.Presets = append(dates.Presets, Option{
			Label: r.T("All time"), URL: r.Link("days", "", "to", "", "from", first), Current: r.Get("from") == first && r.Get("to") == "",
		})
	}
	return dates
}

func (r *Result) linkDays(from, to calendar.Day) string {
	return r.Link("days", "", "from", from.String(), "to", to.String())
}
