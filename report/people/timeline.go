package people

import (
	"context"
	"fmt"

	"footfall/calendar"
	"footfall/query/plan"
	"footfall/report"
)

// Timeline lists what one person did.
var Timeline = report.Report{
	Name: "timeline", Title: "Timeline",
	Summary: "One person's sessions, events and orders, latest first.",
	Params: []report.Param{
		{Name: "user", Label: "User", Kind: report.TextParam,
			Help: "The user's id, or an anonymous id that was linked to it."},
		{Name: "buyer", Label: "Buyer", Kind: report.TextParam, Help: "A buyer's account, in place of user."},
		{Name: "to", Label: "Up to", Kind: report.DateParam, Help: "Leave out what came after this day."},
	},
	Run: timeline,
}

var timelineColumns = []report.Column{
	report.TimeColumn,
	{Name: "kind", Label: "Kind", Type: report.Text, Help: "event, or order for a row of the business tables."},
	{Name: "event", Label: "Event", Type: report.Text},
	{Name: "page", Label: "Page", Type: report.Text},
	{Name: "item", Label: "Item", Type: report.Text},
	{Name: "value", Label: "Value", Type: report.Number},
	report.PropertiesColumn,
	{Name: "context", Label: "Context", Type: report.Text, Help: "The device, version and city."},
	{Name: "session_start", Label: "Session", Type: report.Time, Help: "When the event's session began."},
	{Name: "session_seconds", Label: "Duration", Type: report.Seconds},
	{Name: "session_events", Label: "Events", Type: report.Integer},
}

const timelineSQL = `
	SELECT time, 'event', toString(event), toString(page), item, value, properties, context,
		if((size > 0 AND (NOT passive OR dateDiff('millisecond', began, time) <= ms)) AS within, began, NULL),
		if(within, ms / 1000, NULL), if(within, size, NULL), seq
	FROM (
		SELECT time, seq, user, session, precedence AS place, passive, event, page, item, value,
			$properties AS properties,
			arrayStringConcat(arrayDistinct(arrayFilter(part -> part != '',
				CAST([platform, os, browser, device_model, version, city] AS Array(String)))), ' · ') AS context
		FROM events WHERE $events AND $page
	) AS done ASOF LEFT JOIN (
		SELECT user AS visitor, session AS visit, precedence AS start, time AS began, duration_ms AS ms,
			length(events) AS size
		FROM ($sessions) WHERE $visits
	) AS visits ON user = visitor AND session = visit AND place <= start
	UNION ALL
	SELECT time, 'order', 'order', '', order_id, amount,
		toJSONString(mapFilter((name, text) -> text != '',
			CAST(map('payment_way', payment_way, 'province', province) AS Map(String, String)))),
		'', NULL, NULL, NULL, xxh3(order_id)
	FROM $orders WHERE $bought`

// timeline widens the plan's range to the person's history.
func timeline(ctx context.Context, q *report.Query) (*report.Table, error) {
	person, err := readPerson(ctx, q)
	if err != nil {
		return nil, err
	}
	p, until := q.Plan, "1"
	if person.Events > 0 {
		p.From = calendar.DayOf(person.FirstTime)
	}
	if q.Given("to") {
		until = "day <= " + p.To.SQL()
	} else {
		p.To = max(p.To, person.LastDay)
	}
	p.From = min(p.From, p.To)
	sessions, err := p.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	parts := plan.Parts{
		"events": person.events + " AND " + until, "properties": plan.PropertiesSQL, "page": "1",
		"sessions": sessions.All(), "visits": person.visits, "orders": p.Rows(plan.Orders), "bought": person.bought +
			" AND " + until,
	}
	if !q.Given("sort") { // whole rows are read only for the days of the page
		parts["page"] = fmt.Sprintf("day IN (SELECT day FROM events WHERE %s ORDER BY day DESC LIMIT %d)", parts["events"],
			q.PageEnd())
	}
	table, err := q.SelectPage(ctx, timelineColumns, p.SQL(timelineSQL, parts), "time DESC, seq DESC")
	if err == nil {
		table.Meta.Extra = map[string]any{"person": person}
	}
	return table, err
}
