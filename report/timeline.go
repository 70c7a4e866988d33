package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/identity"
	"footfall/store/schema"
)

func init() {
	Register(Report{
		Name: "timeline", Title: "Timeline", Group: Users, Position: 85,
		Summary: "One person's sessions, events and orders, latest first.",
		Params: []Param{
			{Name: "user", Label: "User", Kind: TextParam, Help: "The user's id, or an anonymous id that was linked to it."},
			{Name: "buyer", Label: "Buyer", Kind: TextParam, Help: "A buyer's account, in place of user."},
			{Name: "to", Label: "Up to", Kind: DateParam, Help: "Leave out what came after this day."},
		},
		Run: timeline,
	})
}

// Person is what the timeline's Meta.Extra holds under "person".
type Person struct {
	ID         string            `json:"id"`
	Traits     map[string]string `json:"traits"`
	FirstTime  time.Time         `json:"first_time,omitzero"`
	FirstEvent string            `json:"first_event"`
	// First holds the page, referrer and dimensions of the first event.
	First      map[string]string `json:"first"`
	LastDay    calendar.Day      `json:"last_day,omitzero"`
	ActiveDays int               `json:"active_days"`
	Events     uint64            `json:"events"`
	Orders     uint64            `json:"orders"`

	// events and visits are the conditions for the person's events and sessions. Naming their days lets the sorting key find them.
	events, visits string
	// orders is the condition for all their orders, and bought for those in business tables. The others are events.
	orders, bought string
}

func readPerson(ctx context.Context, q *Query) (*Person, error) {
	switch {
	case q.Given("user") && q.Given("buyer"):
		return nil, Invalid("buyer", "cannot be given together with user")
	case q.Given("buyer"):
		return readBuyer(ctx, q)
	case !q.Given("user"):
		return nil, Invalid("user", "is needed")
	}
	key, err := identity.UserOf(ctx, q.Project, q.Text("user"))
	if err != nil {
		return nil, err
	}
	var days []uint16
	err = q.Project.DB.Scan(ctx, fmt.Sprint(`SELECT arraySort(groupUniqArray(toUInt16(word * 64 + bit)))
		FROM day_masks ARRAY JOIN bitPositionsToArray(bits) AS bit WHERE user = `, key), nil, &days)
	if err != nil {
		return nil, err
	}
	if len(days) == 0 {
		return nil, Invalid("user", "nobody has the id %q", q.Text("user"))
	}
	p := &Person{First: map[string]string{}, events: fmt.Sprintf("user = %d AND day IN (%s)", key, dayList(days))}
	p.visits, p.bought = p.events, "user = 0 AND buyer IN (SELECT xxh3(account) FROM events WHERE "+p.events+" AND account != '')"
	p.orders = fmt.Sprintf("user = %d OR %s", key, p.bought)
	return p, p.readEvents(ctx, q, days)
}

func dayList(days []uint16) string {
	quoted := make([]string, len(days))
	for i, day := range days {
		quoted[i] = "'" + calendar.Day(day).String() + "'"
	}
	return strings.Join(quoted, ", ")
}

// readEvents fills in what the events say, given their days in order.
func (p *Person) readEvents(ctx context.Context, q *Query, days []uint16) error {
	p.ActiveDays, p.LastDay = len(days), calendar.Day(days[len(days)-1])
	var user uint64
	var first []string
	for _, name := range slices.Concat([]string{"page", "referrer"}, schema.Dimensions) {
		first = append(first, fmt.Sprintf("'%s', CAST(%[1]s AS String)", name))
	}
	err := q.Project.DB.Scan(ctx, q.SQL(`
		SELECT user, user_id, time, CAST(event AS String), mapFilter((name, text) -> text != '', map($first)),
			assumeNotNull((SELECT count() FROM events WHERE $events)), assumeNotNull((SELECT count() FROM order_facts WHERE $orders))
		FROM events WHERE day = $day AND $events ORDER BY time, seq LIMIT 1`,
		Parts{"first": strings.Join(first, ", "), "events": p.events, "orders": p.orders, "day": calendar.Day(days[0]).SQL()}),
		nil, &user, &p.ID, &p.FirstTime, &p.FirstEvent, &p.First, &p.Events, &p.Orders)
	if err != nil {
		return err
	}
	p.FirstTime = p.FirstTime.In(q.Project.Location)
	p.Traits, err = identity.Traits(ctx, q.Project, user)
	return err
}

var timelineColumns = []Column{
	timeColumn,
	{Name: "kind", Label: "Kind", Type: Text, Help: "event, or order for a row of the business tables."},
	{Name: "event", Label: "Event", Type: Text},
	{Name: "page", Label: "Page", Type: Text},
	{Name: "item", Label: "Item", Type: Text},
	{Name: "value", Label: "Value", Type: Number},
	{Name: "properties", Label: "Properties", Type: Text, Help: "The free properties, as a JSON object."},
	{Name: "context", Label: "Context", Type: Text, Help: "The device, version and city."},
	{Name: "session_start", Label: "Session", Type: Time, Help: "When the event's session began."},
	{Name: "session_seconds", Label: "Duration", Type: Seconds},
	{Name: "session_events", Label: "Events", Type: Integer},
}

func timeline(ctx context.Context, q *Query) (*Table, error) {
	person, err := readPerson(ctx, q)
	if err != nil {
		return nil, err
	}
	until := "1"
	if person.Events > 0 {
		q.From = calendar.DayOf(person.FirstTime)
	}
	if q.Given("to") {
		until = "day <= " + q.To.SQL()
	} else {
		q.To = max(q.To, person.LastDay)
	}
	q.From = min(q.From, q.To)
	sessions, err := q.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	parts := Parts{"events": person.events + " AND " + until, "orders": person.bought + " AND " + until, "page": "1"}
	if !q.Given("sort") { // whole rows are read only for the days of the page
		parts["page"] = fmt.Sprintf("day IN (SELECT day FROM events WHERE %s ORDER BY day DESC LIMIT %d)", parts["events"], q.Int("offset")+q.Int("limit")+1)
	}
	parts["sessions"] = sessions.manifest.Current(q.From, q.To) + " AND " + person.visits
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"output_format_json_escape_forward_slashes": 0})
	table, err := q.SelectPage(ctx, timelineColumns, q.SQL(`
		SELECT time, 'event', toString(event), toString(page), item, value, properties, context,
			if(size > 0, began, NULL), if(size > 0, ms / 1000, NULL), nullIf(size, 0), seq
		FROM (
			SELECT time, seq, user, session, precedence AS place, event, page, item, value, if(empty(props), '', toJSONString(props)) AS properties,
				arrayStringConcat(arrayDistinct(arrayFilter(part -> part != '', CAST([platform, os, browser, device_model, version, city] AS Array(String)))), ' · ') AS context
			FROM events WHERE $events AND $page
		) AS done ASOF LEFT JOIN (
			SELECT user AS visitor, session AS visit, precedence AS start, time AS began, duration_ms AS ms, length(events) AS size FROM session_rows WHERE $sessions
		) AS visits ON user = visitor AND session = visit AND place <= start
		UNION ALL
		SELECT time, 'order', 'order', '', order_id, amount,
			toJSONString(mapFilter((name, text) -> text != '', CAST(map('payment_way', payment_way, 'province', province) AS Map(String, String)))),
			'', NULL, NULL, NULL, xxh3(order_id) FROM order_facts WHERE $orders`, parts), "time DESC, seq DESC")
	if err == nil {
		table.Meta.Extra = map[string]any{"person": person}
	}
	return sessions.finish(table, err)
}
