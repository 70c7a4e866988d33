package views

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/report"
	"footfall/report/people"
	"footfall/store/schema"
	"footfall/web"
)

// personCard is the data of the card above a timeline.
type personCard struct {
	*web.Result
	ID                 string
	Totals             []web.Figure
	FirstEvent, Traits []web.Pair
}

func timelineView() web.View {
	return web.View{
		Under: "/people", Paged: true,
		Hidden: []string{"user", "buyer", "to"},
		Empty:  "Nothing happened up to this day.",
		Intro: func(_ context.Context, r *web.Result) (*web.Block, error) {
			if r.Get("user")+r.Get("buyer") != "" {
				return nil, nil
			}
			return web.NewBlock("timeline-intro", r), nil
		},
		Controls: personHead,
		Table:    timelineOf,
	}
}

func personHead(_ context.Context, r *web.Result) (*web.Block, error) {
	if r.Table == nil {
		return nil, nil
	}
	found := r.Table.Meta.Extra["person"].(*people.Person)
	r.Title = found.ID
	if found.Events == 0 {
		r.Notes = append(r.Notes, r.T("No event names this buyer's account, so only their orders are known."))
		return web.NewBlock("person", personCard{
			Result: r, ID: found.ID, Totals: []web.Figure{{Label: r.T("Orders"), Value: r.Count(found.Orders)}},
		}), nil
	}
	person := personCard{Result: r, ID: found.ID, Traits: sortedPairs(found.Traits), Totals: []web.Figure{
		{Label: r.T("First seen"), Value: r.Day(calendar.DayOf(found.FirstTime))}, {
			Label: r.T("Last seen"), Value: r.Day(found.LastDay),
		},
		{Label: r.T("Active days"), Value: r.Count(found.ActiveDays)}, {
			Label: r.T("Events"), Value: r.Count(found.Events),
		},
	}}
	if r.Extent.HasOrders {
		person.Totals = append(person.Totals, web.Figure{Label: r.T("Orders"), Value: r.Count(found.Orders)})
	}
	person.FirstEvent = []web.Pair{{Name: r.T("Event"), Value: r.EventNames.Of(found.FirstEvent)}}
	for _, field := range schema.Fields {
		if value := found.First[field.Name]; value != "" {
			person.FirstEvent = append(person.FirstEvent, web.Pair{Name: r.T(field.Label), Value: value})
		}
	}
	return web.NewBlock("person", person), nil
}

func sortedPairs(values map[string]string) (pairs []web.Pair) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, web.Pair{Name: name, Value: values[name]})
	}
	return pairs
}

// timeline is the data of the template of that name.
type timeline struct {
	Grid   *web.Grid
	Visits []visit
}

// visit is a run of a timeline's rows in one session.
type visit struct {
	Title, Summary string
	Steps          []timelineStep
}

type timelineStep struct {
	Clock, Name, Help, Subject, Value string
	IsOrder                           bool
	Properties                        []web.Pair
	// Who is set where several people share the timeline.
	Who web.Option
}

type timelineRow struct {
	Time           time.Time `column:"time"`
	Kind           string    `column:"kind"`
	Event          string    `column:"event"`
	Page           string    `column:"page"`
	Item           string    `column:"item"`
	Value          any       `column:"value"`
	Properties     string    `column:"properties"`
	Device         string    `column:"context"`
	SessionStart   time.Time `column:"session_start"`
	SessionSeconds any       `column:"session_seconds"`
	SessionEvents  int64     `column:"session_events"`
}

// timelineOf keeps an order in the session around it.
func timelineOf(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid, err := r.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	var visits []visit
	var began time.Time
	for _, row := range web.RowsOf[timelineRow](r.Table) {
		switch inSession := !row.SessionStart.IsZero(); {
		case inSession && !row.SessionStart.Equal(began):
			began, visits = row.SessionStart, append(visits, row.session(r))
		case !inSession && (began.IsZero() || row.Time.Before(began)):
			began, visits = time.Time{}, append(visits, visit{Title: r.Period(report.Meta{}, calendar.DayOf(row.Time))})
		}
		last := &visits[len(visits)-1]
		last.Steps = append(last.Steps, row.step(r))
	}
	return web.NewBlock("timeline", timeline{grid, visits}), nil
}

func (row timelineRow) session(r *web.Result) visit {
	session := visit{Title: r.Period(report.Meta{}, calendar.DayOf(row.SessionStart)), Summary: r.T("1 event")}
	if row.SessionEvents != 1 {
		length := r.Format(report.Seconds, row.SessionSeconds)
		session.Title += " " + row.SessionStart.Format("15:04")
		session.Summary = r.T("%[1]s events in %[2]s", r.Count(row.SessionEvents), length)
	}
	if row.Device != "" {
		session.Summary += " · " + row.Device
	}
	return session
}

func (row timelineRow) step(r *web.Result) timelineStep {
	step := timelineStep{
		Clock: row.Time.Format(time.TimeOnly), Subject: cmp.Or(row.Item, row.Page), IsOrder: row.Kind == "order",
		Name: r.EventNames.Of(row.Event), Help: r.EventNames[row.Event].Description,
	}
	if row.Item != "" && row.Page != "" {
		step.Subject = row.Page + " · " + row.Item
	}
	kind := report.Number
	if step.IsOrder {
		step.Name, step.Help, kind = r.T("Order placed"), "", report.Money
	}
	if row.Value != nil {
		step.Value = r.Format(kind, row.Value)
	}
	var properties map[string]string
	if json.Unmarshal([]byte(row.Properties), &properties) == nil {
		step.Properties = sortedPairs(properties)
	}
	return step
}
