package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
)

// PeopleCount is one number of a report, whose people are listed.
type PeopleCount struct {
	// State is that of the report which showed the number.
	*State
	Meta   report.Meta
	Column string
}

// Key is the value that one column has in the rows that are counted. It is empty for a null.
type Key struct{ Column, Value string }

// Number is the value of a key that is a whole number, and else 0.
func (k Key) Number() int {
	number, _ := strconv.Atoi(k.Value)
	return number
}

var keyLabels = map[string]string{
	"period": "Period", "day": "Day", "cohort": "Cohort", "step": "Step", "source": "From", "target": "To",
	"active_days": "Active days", "from_version": "From version", "to_version": "To version", "message": "Message",
	"position": "Position", "currency": "Currency", "milestone": "Milestone", "after": "Straight after",
}

// Facts put the number into words: what it counts, in which rows, on which days and under which filters.
func (c PeopleCount) Facts(keys []string) []Option {
	facts, dated := []Option{{Label: c.T(c.Report.People.Counts[c.Column])}}, false
	for _, text := range keys {
		name, _, value, _ := query.SplitFilter(text)
		fact, isDate := c.describe(Key{name, value})
		if c.View.DescribeKey != nil {
			c.View.DescribeKey(c, Key{name, value}, &fact)
		}
		if fact.Label != "" {
			facts = append(facts, fact)
		}
		dated = dated || isDate
	}
	namesSide := func(key string) bool { return strings.HasPrefix(key, report.SegmentColumn.Name+":") }
	if sides := c.List(report.Segments.Name); len(sides) == 1 && !slices.ContainsFunc(keys, namesSide) {
		fact, _ := c.describe(Key{report.SegmentColumn.Name, sides[0]})
		facts = append(facts, fact)
	}
	facts = append(facts, c.describeDays(dated)...)
	for _, phrase := range c.Names().Conditions(c.Conditions("filter")) {
		facts = append(facts, Option{Label: phrase})
	}
	return facts
}

func (c PeopleCount) describe(key Key) (fact Option, isDate bool) {
	label := keyLabels[key.Column]
	fact.Field = cmp.Or(c.T(label), c.Names().Field(strings.TrimPrefix(key.Column, "by_")))
	switch day, err := calendar.ParseDay(key.Value); {
	case err == nil && label != "":
		if key.Column == "day" && c.Meta.Interval != query.Daily {
			fact.Field = c.T("Period")
		}
		fact.Label = c.Period(c.Meta, day)
		return fact, true
	case key.Column == "period" && c.Meta.Interval == query.Hourly:
		hour, _ := time.Parse(time.RFC3339, key.Value)
		fact.Label = c.Hour(hour)
		return fact, true
	case key.Value != "":
		fact.Label = c.Names().Cell(report.Column{Name: key.Column}, key.Value)
	}
	return fact, false
}

// describeDays leaves out the range if a key has named the days.
func (c PeopleCount) describeDays(dated bool) (facts []Option) {
	meta := c.Meta
	if c.View.CountedDays != nil {
		meta = c.View.CountedDays(c)
	}
	if meta.From == 0 {
		facts = append(facts, Option{Label: c.T("Until %s", c.Day(meta.To))})
	} else if !dated || meta.From != c.Meta.From {
		facts = append(facts, Option{Label: c.Days(meta.From, meta.To)})
	}
	if !meta.Until.IsZero() {
		facts = append(facts, Option{Label: c.T("Until %s", c.Moment(meta.Until))})
	}
	return facts
}
