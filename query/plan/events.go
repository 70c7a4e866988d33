package plan

import (
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/query"
)

// Detail says what a reader needs of the events, so that the planner can pick the smallest table that has it.
type Detail int

// The details. Each has the columns of the one before.
const (
	// UserDays has day and user. A row comes once or more, however many events stand behind it.
	UserDays Detail = iota
	// UserHours adds hour.
	UserHours
	// EachEvent has one row for each event, and adds time, seq, precedence and event.
	EachEvent
	// WholeEvents has every column.
	WholeEvents
)

// Events is SQL for some columns, and then the breakdown's aliases, of the range's events that a selector
// chooses and the filters keep. uses lists the fields that the columns read.
func (p *Plan) Events(detail Detail, selector query.EventSelector, columns string, uses ...query.Field) string {
	filters := selector.Where(p.Filters...).Conditions()
	fields := slices.Concat(filters.Fields(), p.By, uses)
	selection, condition := p.SQL("SELECT $columns $by_values", Parts{"columns": columns}), p.Where(filters)
	switch {
	case detail == UserDays && !slices.ContainsFunc(fields, variesByEvent):
		return selection + " FROM user_days WHERE " + p.rangeSQL() + " AND " + condition
	case detail <= UserHours && fields.AllDimensions() && p.Until.IsZero():
		return p.divided(p.sessions, selection+" FROM user_hours", selection+" FROM events", condition)
	case detail <= EachEvent && slices.ContainsFunc(filters, narrowsNames) && !slices.ContainsFunc(fields, onlyInEvents):
		return p.divided(p.index, selection+" FROM events_by_name", selection+" FROM events", p.rangeSQL()+" AND "+condition)
	}
	return selection + " FROM events WHERE " + p.rangeSQL() + " AND " + condition
}

func variesByEvent(f query.Field) bool {
	return f.Origin == query.Property || f.Origin == query.Column && f.Type != query.Segment
}

func narrowsNames(f query.Filter) bool { return f.Field == query.EventField && !f.Negated }

// onlyInEvents is true for the fields that events_by_name lacks.
func onlyInEvents(f query.Field) bool {
	return slices.Contains([]string{"user", "account", "session", "ip", "id", "referrer"}, f.Name)
}

// builds knows the days for which tables that are built by day are up to date.
type builds interface {
	Divide(from, to calendar.Day) (built, changed string)
}

// divided joins a select from a table that is built by day with one that gives the same from the events
// of the days that have changed since.
func (p *Plan) divided(tables builds, fromBuilt, fromEvents, condition string) string {
	built, changed := tables.Divide(p.From, p.To)
	var selects []string
	if built != "" {
		selects = append(selects, fromBuilt+" WHERE "+built+" AND "+condition)
	}
	if changed != "" {
		selects = append(selects, fromEvents+" WHERE "+changed+" AND "+condition)
	}
	if selects == nil {
		return fromEvents + " WHERE 0"
	}
	return strings.Join(selects, " UNION ALL ")
}

// PropertiesSQL is an event's properties as a JSON object, or empty. Sorting hides where each is stored.
const PropertiesSQL = "if(empty(props), '', toJSONString(mapSort((name, text) -> name, props)))"
