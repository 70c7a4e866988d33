package web

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/report"
	"footfall/store/schema"
)

func init() {
	RegisterView(View{
		Report: "timeline", Unlisted: true, Paged: true,
		Hidden: []string{"user", "buyer", "to"},
		Empty:  "Nothing happened up to this day.",
		Intro: func(_ context.Context, r *Result) (*Block, error) {
			if r.Get("user")+r.Get("buyer") != "" {
				return nil, nil
			}
			return &Block{"timeline-intro", r}, nil
		},
		Controls: personHead,
		Table:    timelineOf,
	})
}

// Person is the data of the card above a timeline, and of its slot person-actions.
type Person struct {
	*Result
	ID                 string
	Totals             []Figure
	FirstEvent, Traits []Pair
}

func personHead(_ context.Context, r *Result) (*Block, error) {
	if r.Table == nil {
		return nil, nil
	}
	found := r.Table.Meta.Extra["person"].(*report.Person)
	r.Title = found.ID
	if found.Events == 0 {
		r.Notes = append(r.Notes, r.T("No event names this buyer's account, so only their orders are known."))
		return &Block{"person", Person{Result: r, ID: found.ID, Totals: []Figure{{Label: r.T("Orders"), Value: r.Count(found.Orders)}}}}, nil
	}
	person := Person{Result: r, ID: found.ID, Traits: sortedPairs(found.Traits), Totals: []Figure{
		{Label: r.T("First seen"), Value: r.Day(calendar.DayOf(found.FirstTime))}, {Label: r.T("Last seen"), Value: r.Day(found.LastDay)},
		{Label: r.T("Active days"), Value: r.Count(found.ActiveDays)}, {Label: r.T("Events"), Value: r.Count(found.Events)},
	}}
	if r.Extent.HasOrders {
		person.Totals = append(person.Totals, Figure{Label: r.T("Orders"), Value: r.Count(found.Orders)})
	}
	person.FirstEvent = []Pair{{r.T("Event"), r.EventNames.Of(found.FirstEvent)}}
	for _, field := range schema.Fields {
		if value := found.First[field.Name]; value != "" {
			person.FirstEvent = append(person.FirstEvent, Pair{r.T(field.Label), value})
		}
	}
	return &Block{"person", person}, nil
}

func sortedPairs(values map[string]string) (pairs []Pair) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, Pair{name, values[name]})
	}
	return pairs
}

// visit is a run of a timeline's rows in one session.
type visit struct {
	Title, Summary string
	Steps          []timelineStep
}

type timelineStep struct {
	Clock, Name, Help, Subject, Value string
	IsOrder                           bool
	Properties                        []Pair
}

// timelineOf keeps an order in the session around it.
func timelineOf(ctx context.Context, r *Result) (*Block, error) {
	table, err := r.plainTable(ctx, rowsPerPage)
	if err != nil {
		return nil, err
	}
	var visits []visit
	var began time.Time
	for _, row := range r.Table.Rows {
		cell := func(name string) any { return row[r.Table.Index(name)] }
		at := cell("time").(time.Time)
		start, inSession := cell("session_start").(time.Time)
		switch {
		case inSession && !start.Equal(began):
			title, summary := r.Period(report.Meta{}, calendar.DayOf(start)), r.T("1 event")
			if size := cell("session_events"); size != int64(1) {
				title += " " + start.Format("15:04")
				summary = r.T("%[1]s events in %[2]s", r.Count(size), r.Format(report.Seconds, cell("session_seconds")))
			}
			if device := cell("context").(string); device != "" {
				summary += " · " + device
			}
			began, visits = start, append(visits, visit{Title: title, Summary: summary})
		case !inSession && (began.IsZero() || at.Before(began)):
			began, visits = time.Time{}, append(visits, visit{Title: r.Period(report.Meta{}, calendar.DayOf(at))})
		}
		last := &visits[len(visits)-1]
		last.Steps = append(last.Steps, r.timelineStep(cell))
	}
	return &Block{"timeline", struct {
		*Result
		Grid   any
		Visits []visit
	}{Result: r, Grid: table.Data, Visits: visits}}, nil
}

func (r *Result) timelineStep(cell func(string) any) timelineStep {
	event := cell("event").(string)
	step := timelineStep{
		Clock: cell("time").(time.Time).Format(time.TimeOnly), Name: r.EventNames.Of(event), Help: r.EventNames[event].Description,
		Subject: cell("page").(string), IsOrder: cell("kind") == "order",
	}
	if item := cell("item").(string); item != "" && step.Subject != "" {
		step.Subject += " · " + item
	} else {
		step.Subject = cmp.Or(item, step.Subject)
	}
	kind := report.Number
	if step.IsOrder {
		step.Name, step.Help, kind = r.T("Order placed"), "", report.Money
	}
	if value := cell("value"); value != nil {
		step.Value = r.Format(kind, value)
	}
	var properties map[string]string
	if json.Unmarshal([]byte(cell("properties").(string)), &properties) == nil {
		step.Properties = sortedPairs(properties)
	}
	return step
}
