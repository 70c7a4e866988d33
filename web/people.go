package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/calendar"
	"footfall/report"
	"footfall/store/segments"
)

func init() {
	Icons["people"] = "M6 3a2.3 2.3 0 1 0 0 4.6 2.3 2.3 0 0 0 0-4.6zM1.5 13c.3-2.2 2-3.3 4.5-3.3s4.2 1.1 4.5 3.3M10.5 3.2a2.3 2.3 0 0 1 0 4.2M12.3 10c1.3.5 2 1.5 2.2 3"
	RegisterView(View{
		Report:   "people",
		Hidden:   []string{"of", "query", "count", "at", "until", "q"},
		Omitted:  []string{"os_version", "region", "device_brand", "device_model", "browser"},
		Empty:    "Nobody matches.",
		Controls: peopleHead,
	})
}

// PeopleHead says who is listed.
type PeopleHead struct {
	*Result
	Total int64
	// Source is the report that showed the number, and Facts say which number it was.
	Source Option
	Facts  []Option
}

func peopleHead(_ context.Context, r *Result) (*Block, error) {
	if r.Table == nil || r.Extent.Empty() {
		return nil, nil
	}
	return &Block{"people-head", newPeopleHead(r)}, nil
}

func newPeopleHead(r *Result) PeopleHead {
	head := PeopleHead{Result: r, Total: r.Table.Meta.Extra[report.PeopleTotal].(int64)}
	if of := report.Find(r.Get("of")); of != nil {
		values, _ := url.ParseQuery(r.Get("query"))
		source := &Result{Page: r.Page, Report: of, View: views[of.Name], State: values, Values: values, EventNames: r.EventNames}
		head.Source = Option{Label: r.T(of.Title), URL: withQuery(r.ProjectURL("/"+of.Name), values)}
		head.Facts = source.describeCount(r.Table.Meta, r.Get("count"), r.List("at"))
	}
	return head
}

// words says in a panel's caption what the page says above the list.
func (h PeopleHead) words() []string {
	words := []string{h.T("People: %s", h.Count(h.Total))}
	for _, fact := range h.Facts {
		words = append(words, strings.TrimSpace(fact.Field+" "+fact.Label))
	}
	return words
}

var keyLabels = map[string]string{
	"period": "Period", "day": "Day", "cohort": "Cohort", "step": "Step", "source": "From", "target": "To", "active_days": "Active days",
	"from_version": "From version", "to_version": "To version", "message": "Message", "position": "Position", "currency": "Currency",
	"milestone": "Milestone", "after": "Straight after",
}

// describeCount puts one of the result's numbers into words.
func (r *Result) describeCount(meta report.Meta, count string, keys []string) []Option {
	facts, dated := []Option{{Label: r.T(r.Report.People.Counts[count])}}, false
	if words := r.commerceDays(meta, count); words != "" {
		facts, dated = append(facts, Option{Label: words}), true
	}
	for _, key := range keys {
		name, operator, value, _ := report.SplitFilter(key)
		fact := Option{Field: r.LabelOf(strings.TrimPrefix(name, "by_")), Label: r.Shown(report.Column{Name: name}, value)}
		if label := keyLabels[name]; label != "" {
			fact.Field = r.T(label)
		}
		number, _ := strconv.Atoi(value)
		switch day, err := calendar.ParseDay(value); {
		case r.Report.Group == report.Commerce && r.describeCommerceKey(&fact, name, value):
			if fact.Label == "" {
				continue
			}
		case name == "cause" && value == string(report.WhyRest):
			fact = Option{Label: r.T("Everyone else")}
		case name == "mask" || name == "cause" || operator == "unset" && name != "target" || name == "period" && count == "size":
			continue
		case operator == "unset":
			fact.Label = r.T("Exit")
		case name == "kpi":
			fact = Option{Label: r.T(r.View.ChoiceLabel(name, value))}
		case name == "period" && count == "retained":
			fact = Option{Label: r.T(periodNames[meta.Interval], number)}
		case name == "step" && number >= 1 && number <= len(r.funnelSteps()):
			fact.Field, fact.Label = fact.Field+" "+value, r.stepName(r.funnelSteps()[number-1])
			if count != "users" {
				fact.Field = r.T("After step %d", number)
			}
		case err == nil && keyLabels[name] != "":
			dated, fact.Label = true, r.Period(meta, day)
			if name == "day" && meta.Interval != report.Daily {
				fact.Field = r.T("Period")
			}
			if r.Report.Name == "hourly" {
				fact.Label = r.Day(day)
			}
		}
		facts = append(facts, fact)
	}
	if r.Report.Name == "why" && strings.HasSuffix(count, "before") {
		meta = r.baselineOf(meta)
	}
	if !dated {
		facts = append(facts, Option{Label: r.Days(meta.From, meta.To)})
	}
	if !meta.Until.IsZero() {
		facts = append(facts, Option{Label: r.T("Until %s", r.Moment(meta.Until))})
	}
	for _, words := range r.filterWords(r.List("filter")) {
		facts = append(facts, Option{Label: words})
	}
	return facts
}

// Query is what the form that saves these people sends.
func (h PeopleHead) Query() string { return h.Values.Encode() }

// SuggestedName is a first name for a segment of these people.
func (h PeopleHead) SuggestedName() string {
	var parts []string
	for _, fact := range h.Facts[:min(len(h.Facts), 2)] {
		parts = append(parts, strings.ReplaceAll(fact.Label, ",", ""))
	}
	name := []rune(strings.Join(parts, " · "))
	return string(name[:min(len(name), segments.MaxNameLength)])
}

// Shown is Format for a cell of a column, with the readable names of events.
func (r *Result) Shown(column report.Column, cell any) string {
	isEvent := strings.TrimPrefix(column.Name, "by_") == "event" ||
		r.Get("over") == "events" && slices.Contains([]string{"source", "target"}, column.Name)
	if event, isText := cell.(string); isEvent && isText {
		cell = r.EventNames.Of(event)
	}
	return r.Format(column.Type, cell)
}

// filterValue is a filter's value, with the readable names of events.
func (r *Result) filterValue(field, value string) string {
	if field != "event" {
		return value
	}
	events := strings.Split(value, ",")
	return cmp.Or(r.EventNames[value].Label, strings.Join(r.namesOf(events), ","))
}

func (r *Result) namesOf(events []string) (names []string) {
	for _, event := range events {
		names = append(names, r.EventNames.Of(event))
	}
	return names
}

// readNames reads what the project calls its events, and the segment that it leaves out.
func (r *Result) readNames(ctx context.Context) (err error) {
	if r.EventNames, err = r.Project.EventNames().All(ctx); err != nil || r.Project.LeftOut == 0 {
		return err
	}
	segments, err := segments.Of(r.Project).All(ctx)
	if segment := segments.WithID(r.Project.LeftOut); segment != nil {
		r.LeftOut = segment.Name
	}
	return err
}

// LeftOutSwitch is the control that includes the segment which is left out by default. It is nil where it would change nothing.
func (r *Result) LeftOutSwitch() *Option {
	included, _ := strconv.ParseBool(r.Get("everyone"))
	switch {
	case r.LeftOut == "" || !r.Shows("everyone"):
		return nil
	case included:
		return &Option{Label: r.T("%s included", r.LeftOut), URL: r.Link("everyone", "")}
	case r.Table != nil && r.Table.Meta.LeftOut == "" && r.Table.Report != nil:
		return nil
	case r.Report.Name == "people" && r.Get("of") != "":
		return &Option{Label: r.T("%s left out", r.LeftOut), URL: r.Link("query", r.Get("query")+"&everyone=true"), Current: true}
	}
	return &Option{Label: r.T("%s left out", r.LeftOut), URL: r.Link("everyone", "true"), Current: true}
}
