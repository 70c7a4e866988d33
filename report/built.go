package report

import (
	"encoding/json"
	"slices"
	"strconv"

	"footfall/store/derive"
)

// builtOrEvents joins a select from a table that is built by day with one that gives the same from the events
// of the days that have changed since. Each select gets the range and its own condition.
func (q *Query) builtOrEvents(fromBuilt, fromEvents, onBuilt, onEvents string) string {
	built, changed := q.built.Divide(q.From, q.To)
	sql := fromBuilt + " WHERE " + built + " AND " + onBuilt
	if changed != "" {
		sql += " UNION ALL " + fromEvents + " WHERE " + changed + " AND " + onEvents
	}
	return sql
}

// listedEvents is SQL for columns made of day, hour, user and the dimensions, for the range's events that match
// filters. Equal rows come once or more, which is how user_hours can stand in for the events.
func (q *Query) listedEvents(columns string, filters []Filter) string {
	fromEvents := "SELECT " + columns + " FROM events"
	onDimensions, onEvents := SplitFilters(filters)
	if !q.cutoff.IsZero() || !onlyOnName(onEvents) {
		return fromEvents + " WHERE " + q.rangeSQL() + " AND " + AllOf(filters)
	}
	return q.builtOrEvents("SELECT "+columns+" FROM user_hours", fromEvents, AllOf(onDimensions)+" AND "+q.hourHasEvent(onEvents), AllOf(filters))
}

// hourHasEvent is the condition that a row of user_hours has a name that passes filters on the name.
func (q *Query) hourHasEvent(filters []Filter) string {
	if len(filters) == 0 {
		return "1"
	}
	names, _ := json.Marshal(append([]string{}, q.built.Names...))
	sql := q.SQL(`bitAnd(event_bits, arraySum(arrayMap((event, bit) -> if($matches, bitShiftLeft(toUInt64(1), bit), 0),
		JSONExtract($names, 'Array(String)'), range($count)))) != 0`,
		Parts{"names": q.Bind(string(names)), "count": strconv.Itoa(len(q.built.Names)), "matches": AllOf(filters)})
	if len(q.built.Names) < derive.EventBits {
		return sql
	}
	return "(" + sql + " OR " + anyName("other_events", filters) + ")"
}

func onlyOnName(filters []Filter) bool {
	return !slices.ContainsFunc(filters, func(f Filter) bool { return f.Field.Name != "event" })
}

// anyName is the condition that a name in an array passes filters on the name.
func anyName(array string, filters []Filter) string {
	if len(filters) == 0 {
		return "1"
	}
	return "arrayExists(event -> " + AllOf(filters) + ", " + array + ")"
}
