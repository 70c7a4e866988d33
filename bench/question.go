package main

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/bench/traffic"
	"footfall/calendar"
)

// picker stands where a report's name would for the suggestions of a field's values.
const picker = "picker"

// maxSuggestions is the length of a picker's list.
const maxSuggestions = 50

var funnelEvents = []string{"view_item", "add_to_cart", "checkout", "pay"}

// question is one report with a range, filters and a breakdown, which all three engines answer.
// Its exported methods serve the rivals' templates.
type question struct {
	Report   string
	From, To calendar.Day
	// By is the breakdown, or the property whose values a picker suggests.
	By breakdown
	// Field and Value are a filter on a dimension.
	Field, Value string
	filters      []filter

	// Unit is the property that is counted in place of users.
	Unit string

	// Trends take the Measure of the property Of, over the events of one name or all.
	Measure, Of, Event string
}

// breakdown is a dimension or a property. Without a name there is none.
type breakdown struct {
	traffic.Property
	field string
}

// byDimension relies on generated sessions keeping their dimensions.
func byDimension(name string) breakdown {
	return breakdown{traffic.Property{Name: name, Type: traffic.Text, Scope: traffic.PerSession}, name}
}

func byProperty(p traffic.Property) breakdown { return breakdown{p, p.Field()} }

// unit is the scope of the events that the rivals have to look at together.
func (q question) unit() traffic.Scope {
	if q.Unit != "" { // it has several users
		return traffic.Trait + 1
	}
	switch q.Report {
	case "visits", "paths":
		return traffic.PerSession
	case "active", "retention", "cube", "funnel":
		return traffic.PerUser
	}
	return traffic.PerEvent
}

// Steady reports whether all the events of a unit are in one row of the breakdown, so that any will do for the first.
func (q question) Steady() bool { return q.By.Name == "" || q.By.Scope >= q.unit() }

// Direct reports whether active users are simply the distinct users of the events that pass.
func (q question) Direct() bool { return q.Report == "active" && q.Field == "" && q.Steady() }

// Where lists the filters that the rivals can apply as they read.
func (q question) Where() []filter {
	return slices.DeleteFunc(slices.Clone(q.filters), q.needsWholeUnit)
}

// Some lists the other filters, which one event of a unit has to pass.
func (q question) Some() []filter {
	return slices.DeleteFunc(slices.Clone(q.filters), func(f filter) bool { return !q.needsWholeUnit(f) })
}

func (q question) needsWholeUnit(f filter) bool {
	return f.Scope < q.unit() && q.Report != "funnel" && !q.Direct()
}

// Daily reports whether a trend has a row for each day. A long breakdown covers the whole range.
func (q question) Daily() bool { return len(q.By.Values) <= 200 }

// Quantile is the level of a measure such as p90.
func (q question) Quantile() string { return "0." + q.Measure[1:] }

// mayBeSampled reports whether Footfall is free to suggest other values than the most common.
func (q question) mayBeSampled() bool {
	return q.Report == picker && (q.By.Values == nil || len(q.By.Values) > maxSuggestions)
}

// choices are the parameters that tell the question from others about its report.
func (q question) choices() url.Values {
	values := url.Values{}
	add := func(name, value string) {
		if value != "" {
			values.Add(name, value)
		}
	}
	if q.Report == picker {
		add("for", q.By.field)
		for _, typed := range q.filters {
			add("q", typed.operands[0])
		}
		return values
	}
	if q.Unit != "" {
		add("unit", "prop."+q.Unit)
	}
	add("by", q.By.field)
	add("event", q.Event)
	add("measure", q.Measure)
	if q.Of != "" {
		add("field", "prop."+q.Of)
	}
	if !q.Daily() && q.Report == "trends" {
		add("interval", "none")
	}
	if q.Field != "" {
		add("filter", q.Field+":eq:"+q.Value)
	}
	for _, f := range q.filters {
		if f.Step == "" {
			add("filter", f.String())
		} else {
			add("filter"+strconv.Itoa(1+slices.Index(funnelEvents, f.Step)), f.String())
		}
	}
	return values
}

// address is the question's place under reportPath.
func (q question) address() string {
	path := cmp.Or(map[string]string{picker: "trends/values"}[q.Report], q.Report)
	fixed := map[string]string{
		"retention": "&periods=29", "hourly": "&kpi=active_users", "funnel": "&" + funnelSteps,
	}[q.Report]
	return fmt.Sprintf("%s?from=%s&to=%s&limit=250000%s&%s", path, q.From, q.To, fixed, q.choices().Encode())
}

func (q question) String() string {
	choices, _ := url.QueryUnescape(strings.ReplaceAll(q.choices().Encode(), "&", " "))
	return strings.TrimSpace(q.Report + " " + choices)
}
