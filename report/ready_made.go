package report

import "context"

func init() {
	registerSummary(Report{
		Name: "errors", Title: "Errors", Group: Behaviour, Position: 90,
		Summary: "How often each error occurs in each version, and to how many users.",
		Params:  Shared(),
	}, eventSummary{
		event: "error", label: "Errors",
		keys: []Column{{Name: "message", Label: "Message", Type: Text, Key: true}, {Name: "version", Label: "App version", Type: Text, Key: true}},
		sql:  [2]string{firstProperty("msg", "errorBrief", "message", "error"), "version"},
	})
	registerSummary(Report{
		Name: "impressions", Title: "Impressions", Group: Behaviour, Position: 100,
		Summary: "How often each item was shown in each position, and to how many users.",
		Params:  Shared(),
	}, eventSummary{
		event: Impression, label: "Impressions",
		keys: []Column{{Name: "item", Label: "Item", Type: Text, Key: true}, {Name: "position", Label: "Position", Type: Text, Key: true}},
		sql:  [2]string{"item", firstProperty("pos_id", "position")},
	})
}

// firstProperty reads the first of some properties that an event has, since formats name them differently.
func firstProperty(names ...string) string {
	sql := "coalesce("
	for _, name := range names {
		sql += "nullIf(props['" + name + "'], ''), "
	}
	return sql + "'')"
}

// eventSummary counts one event by two keys.
type eventSummary struct {
	event, label string
	keys         []Column
	sql          [2]string
}

func registerSummary(r Report, s eventSummary) {
	r.Run, r.People = s.run, People{Counts: map[string]string{"users": "Users"}, Find: s.people}
	Register(r)
}

func (s eventSummary) events(q *Query) string {
	return q.SQL("SELECT user, time, $first AS key0, $second AS key1 $by_values FROM events WHERE $range AND event = '$event' AND $filters",
		Parts{"first": s.sql[0], "second": s.sql[1], "event": s.event})
}

func (s eventSummary) people(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	return c.usersOf(ctx, q, s.events(q), c.is(q, s.keys[0].Name, "key0")+" AND "+c.is(q, s.keys[1].Name, "key1"))
}

func (s eventSummary) run(ctx context.Context, q *Query) (*Table, error) {
	columns := q.Columns(s.keys,
		Column{Name: "events", Label: s.label, Type: Integer, Help: "Number of events."},
		Column{Name: "users", Label: "Users", Type: Integer, Help: "Distinct users with such an event."},
		Column{Name: "first_time", Label: "First seen", Type: Time},
		Column{Name: "last_time", Label: "Last seen", Type: Time})
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT key0, key1 $by, count() AS total, uniqExactIf(user, user != 0), min(time), max(time) FROM ($events) GROUP BY key0, key1 $by`,
		Parts{"events": s.events(q)}), q.SQL("total DESC, key0, key1 $by", nil))
}
