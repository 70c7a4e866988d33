package views

import (
	"context"
	"net/url"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/report/people"
	"footfall/web"
)

// activityDays is how far back a unit's chart goes.
const activityDays = 90

// unitCard is the data of what stands above a unit's timeline.
type unitCard struct {
	*web.Result
	All        web.Option
	Totals     []web.Figure
	Properties []web.Pair
	Panels     []web.Panel
}

func unitView() web.View {
	return web.View{
		Under: "/people", Paged: true,
		Hidden: []string{"field", "id", "to"},
		Empty:  "Nothing happened up to this day.",
		Intro: func(_ context.Context, r *web.Result) (*web.Block, error) {
			if r.Get("field")+r.Get("id") != "" {
				return nil, nil
			}
			return web.NewBlock("unit-intro", r), nil
		},
		Controls: unitHead,
		Table:    unitTimelineOf,
	}
}

func unitHead(_ context.Context, r *web.Result) (*web.Block, error) {
	if r.Table == nil {
		return nil, nil
	}
	unit := r.Table.Meta.Extra["unit"].(*people.Unit)
	r.Title = unit.ID
	own := url.Values{"filter": {web.FilterFor(unit.Field, unit.ID)}}
	if r.LeftOut != "" { // the figures and the timeline have everybody
		own.Set(report.Everyone.Name, "true")
	}
	first, last := calendar.DayOf(unit.FirstTime), r.Table.Meta.To
	from := min(max(first, last-activityDays+1), last-6)
	activity := r.NewPanel(r.T("Activity over time"), "trends", "chart",
		web.Changed(own, "measure", "events", "measure2", "users", "from", from.String(), "to", last.String(),
			"compare", "none"))
	members := r.NewPanel(r.T("Members"), "people", "table", web.Changed(own, "columns", "none"))
	activity.Class, members.Class = "half", "half"
	return web.NewBlock("unit", unitCard{
		Result: r, Properties: sortedPairs(unit.Properties), Panels: []web.Panel{activity, members},
		All: web.Option{
			Label: r.UnitLabel(unit.UnitName),
			URL:   web.WithQuery(r.ProjectURL("/people"), url.Values{report.CountBy.Name: {unit.Field}}),
		},
		Totals: []web.Figure{
			{Label: r.T("First seen"), Value: r.Day(first)},
			{Label: r.T("Last seen"), Value: r.Day(unit.LastDay)},
			{Label: r.T("Active days"), Value: r.Count(unit.ActiveDays)},
			{Label: r.T("Members"), Value: r.Count(unit.Members), URL: members.URL},
		},
	}), nil
}

type unitEventRow struct {
	Time       time.Time `column:"time"`
	User       web.Datum `column:"user"`
	Event      string    `column:"event"`
	Page       string    `column:"page"`
	Item       string    `column:"item"`
	Value      any       `column:"value"`
	Properties string    `column:"properties"`
}

// unitTimelineOf has a section for each day, since the sessions of colleagues overlap.
func unitTimelineOf(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid, err := r.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	var days []visit
	for _, row := range web.RowsOf[unitEventRow](r.Table) {
		if title := r.Period(report.Meta{}, calendar.DayOf(row.Time)); days == nil || days[len(days)-1].Title != title {
			days = append(days, visit{Title: title})
		}
		last := &days[len(days)-1]
		last.Steps = append(last.Steps, row.step(r))
	}
	return web.NewBlock("timeline", timeline{grid, days}), nil
}

// step leaves out the unit's own id, which every event has.
func (row unitEventRow) step(r *web.Result) timelineStep {
	step := timelineRow{
		Time: row.Time, Event: row.Event, Page: row.Page, Item: row.Item, Value: row.Value, Properties: row.Properties,
	}.step(r)
	step.Who = web.Option{Label: row.User.Value().(string), URL: r.People().Of(row.User)}
	step.Properties = slices.DeleteFunc(step.Properties, func(property web.Pair) bool {
		return query.PropertyPrefix+property.Name == r.Get("field")
	})
	return step
}
