package report

import (
	"context"
	"fmt"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/store/derive"
)

// isNewField is no column, so Sessions.Rows supplies it.
var isNewField = Field{Name: "is_new", Label: "New user", Type: Boolean, SQL: "is_new", Dimension: true}

// SessionFields are what reports about sessions can filter and break down by.
var SessionFields = EventFields.With(isNewField)

// Sessions writes SQL about one published state of the sessions.
type Sessions struct {
	// AsOf is set when the sessions lag behind the events. It belongs in the result's Meta.
	AsOf time.Time

	q        *Query
	manifest *derive.SessionManifest
}

// Sessions makes the sessions of the query's range as fresh as it can.
func (q *Query) Sessions(ctx context.Context) (*Sessions, error) {
	manifest, asOf, err := derive.Sessions(ctx, q.Project, q.From, q.To)
	return &Sessions{AsOf: asOf, q: q, manifest: manifest}, err
}

// A session's key is computed alike from its row and, through Events, from each of its events.
const (
	rowSessionKey   = "if(session != 0, cityHash64(user, session), cityHash64(user, precedence))"
	eventSessionKey = "if(session != 0, cityHash64(user, session), cityHash64(user, began))"
)

// Rows is SQL for some columns of the sessions that start in the range and pass the filters, followed
// by the breakdown's aliases, which look at each session's first event.
func (s *Sessions) Rows(columns string) string {
	q := s.q
	onDimensions, onEvents := SplitFilters(q.Filters)
	parts := Parts{
		"columns": columns, "current": s.manifest.Current(q.From, q.To), "matches": AllOf(onDimensions),
		"has_event": s.hasEvent(onEvents), "with": "", "join": "",
	}
	if !q.usesOnly(func(f Field) bool { return f.Name != isNewField.Name }) {
		parts["with"] = "WITH toBool(user IN (SELECT user FROM (" + q.FirstDays() + "))) AS is_new"
	}
	var values, fromEvents strings.Builder
	for i, field := range q.By {
		if !field.Dimension {
			fmt.Fprintf(&fromEvents, ", %s AS first%d", field.SQL, i)
			field.SQL = fmt.Sprint("first", i)
		}
		fmt.Fprintf(&values, ", %s AS by%d", field.SQL, i)
	}
	parts["values"], parts["from_events"] = values.String(), fromEvents.String()
	if fromEvents.Len() > 0 {
		parts["join"] = q.SQL(`LEFT ANY JOIN (
			SELECT cityHash64(user, time, seq) AS first_key $from_events FROM events
			WHERE $range AND first_key IN (SELECT cityHash64(user, time, seq) FROM session_rows WHERE $current)
		) AS firsts ON cityHash64(user, time, seq) = first_key`, parts)
	}
	return q.SQL("$with SELECT $columns $values FROM session_rows $join WHERE $current AND $range AND $matches AND $has_event", parts)
}

func (s *Sessions) hasEvent(filters []Filter) string {
	if onlyOnName(filters) {
		return anyName("events", filters)
	}
	_, last := s.manifest.Reach(s.q.From, s.q.To)
	return rowSessionKey + " IN (SELECT " + eventSessionKey + " FROM " + s.events(s.q.From, last, "1") + " AND " + AllOf(filters) + ")"
}

// events is a FROM clause with its WHERE, for the events of some days and users, in which
// eventSessionKey is valid. An event without a session id belongs to the latest start before it.
func (s *Sessions) events(from, to calendar.Day, users string) string {
	first, _ := s.manifest.Reach(from, to)
	return fmt.Sprintf(`events ASOF LEFT JOIN (
			SELECT user AS starter, precedence AS began FROM session_rows WHERE %s AND session = 0 AND %s
		) AS starts ON user = starter AND precedence <= began
		WHERE day BETWEEN %s AND %s AND batch <= %d AND %[2]s`,
		s.manifest.Current(first, to), users, from.SQL(), to.SQL(), s.manifest.Through)
}

// matching is a FROM clause with its WHERE, for the range's events that match filters, and the key of their
// session. A session that lies within one day stands for its own events, if only their names matter.
func (s *Sessions) matching(filters []Filter) (from, key string) {
	q := s.q
	parts := Parts{
		"events": s.events(q.From, q.To, "1"), "matches": AllOf(filters), "event_key": eventSessionKey, "row_key": rowSessionKey,
		"current": s.manifest.Current(q.From, q.To), "has_event": anyName("events", filters),
	}
	if len(q.By) > 0 || !q.cutoff.IsZero() || !onlyOnName(filters) {
		return q.SQL("$events AND $range AND $matches", parts), eventSessionKey
	}
	first, _ := s.manifest.Reach(q.From, q.To)
	parts["events"] = s.events(q.From, q.To, "user IN (SELECT user FROM session_rows WHERE "+s.manifest.Current(first, q.To)+" AND last_day > day)")
	return q.SQL(`(
		SELECT day, user, $row_key AS visit FROM session_rows WHERE $current AND last_day = day AND $has_event
		UNION ALL SELECT day, user, $event_key FROM $events AND $matches
	) WHERE 1`, parts), "visit"
}

// finish notes on a result how fresh its sessions are.
func (s *Sessions) finish(table *Table, err error) (*Table, error) {
	if err == nil {
		table.Meta.AsOf = s.AsOf
	}
	return table, err
}
