package plan

import (
	"slices"

	"footfall/calendar"
	"footfall/query"
	"footfall/store"
	"footfall/store/property"
)

// Detail says what a reader needs of the events, so that the planner can pick the smallest table that has it.
type Detail int

// The details. Each has the columns of the one before.
const (
	// UserDays has day and user. A row comes once or more, however many events stand behind it.
	UserDays Detail = iota
	// UserHours adds hour.
	UserHours
	// EachEvent has one row for each event, and adds time, seq, precedence, event and is_opening.
	EachEvent
	// WholeEvents has every column, and keeps a user's events of one day together and in order.
	WholeEvents
)

// Events is SQL for some columns, and then the breakdown's aliases, of the range's events that a selector
// chooses and the filters keep. uses lists the fields that the columns read. Up to UserHours the rows stand for
// activity, and so leave out passive events unless these are named, or told apart by name.
func (p *Plan) Events(detail Detail, selector query.EventSelector, columns string, uses ...query.Field) string {
	filters := selector.Where(p.Filters...).Conditions()
	fields := slices.Concat(filters.Fields(), p.By, uses)
	selection, condition := p.SQL("SELECT $columns $by_values", Parts{"columns": columns}), p.Where(filters)
	active := p.seeing(p.seesPassive || p.namesPassive(filters) || slices.Concat(p.By, uses).Has(query.EventField.Name)).
		andActive()
	switch {
	case !p.CountsUsers() && detail <= UserHours:
		return p.unitEvents(selection, filters, active, fields, detail == UserDays && p.allSteady(fields))
	case !p.CountsUsers():
		return p.unitEvents(selection, filters, "", fields, false)
	case detail == UserDays && !slices.ContainsFunc(fields, query.Field.VariesByEvent):
		return selection + " FROM user_days WHERE " + p.rangeSQL() + " AND " + condition
	case detail <= UserHours && fields.AllDimensions() && p.Until.IsZero():
		where := " WHERE " + condition
		return p.builtOrChanged(p.sessions.Divide, selection+" FROM user_hours"+where, selection+" FROM events"+where+active)
	case detail == UserDays && p.allSteady(fields):
		return p.byName(selection, "is_opening AND "+condition+active, "", "", fields)
	case detail <= UserHours && p.choosesFew(filters):
		return p.byName(selection, condition+active, p.andCarriers(filters), "", fields)
	case detail <= UserHours: // here a user's repeats follow each other, which makes them cheap to drop
		condition += active
	case detail == EachEvent:
		return p.byName(selection, condition, p.andCarriers(filters), "", fields)
	}
	return selection + " FROM " + p.eventsTable() + " WHERE " + p.rangeSQL() + " AND " + condition
}

func (p *Plan) eventsTable() string {
	if p.agreesWith == nil {
		return "events"
	}
	return "(SELECT * REPLACE (" + p.agreesWith.FormerUser + " AS user), precedence, is_opening, props FROM events) AS events"
}

// byName reads the range's events from events_by_name, as far as that is built and has some fields.
// andBuilt and andUnbuilt end the condition for those that come from there, and from events.
func (p *Plan) byName(selection, condition, andBuilt, andUnbuilt string, fields query.Fields) string {
	if !p.Until.IsZero() {
		condition += " AND time < " + TimeSQL(p.Until)
	}
	fromEvents := selection + " FROM " + p.eventsTable() + " WHERE " + condition + andUnbuilt
	built := p.catalog.Manifest
	if slices.ContainsFunc(fields.Inputs(), onlyInEvents) || p.agreesWith != nil && p.agreesWith.Through < built.Through {
		return fromEvents + " AND " + p.rangeSQL()
	}
	if renames := p.renames(); len(renames) > 0 {
		// The alias hides the column throughout this select, and costs nothing where that reads no user.
		andBuilt += " AND (true OR (" + store.RenamedUserSQL(renames) + " AS user) = 0)"
	}
	return p.builtOrChanged(built.Divide, selection+" FROM events_by_name WHERE "+condition+andBuilt, fromEvents)
}

// renames lists the sign-ins that are to be applied to events_by_name.
func (p *Plan) renames() []uint64 {
	renames := p.catalog.Manifest.Renames
	if p.agreesWith != nil {
		known, _ := slices.BinarySearch(renames, p.agreesWith.Through+1)
		return renames[:known]
	}
	return renames
}

// openings is SQL for some columns, and then the breakdown's keys, of some of the range's events that meet a
// condition. Among them are all that begin a user's day or a session, or a unit's day.
func (p *Plan) openings(columns, condition, unbuilt string) string {
	if !p.CountsUsers() {
		return p.unitEvents("SELECT "+columns+p.keys(), nil, " AND "+condition+p.andActive(), p.Fields(), true)
	}
	return p.byName("SELECT "+columns+p.keys(), "is_opening AND "+condition+p.andActive(), "", " AND "+unbuilt, p.Fields())
}

// allSteady reports whether the opening events show every combination of some fields' values that a user had
// on a day or in a session.
func (p *Plan) allSteady(fields query.Fields) bool {
	return !slices.ContainsFunc(fields.Inputs(), func(f query.Field) bool {
		isSteady := f.Origin == query.Property && p.catalog.Manifest.IsSteady(p.column(f), p.From, p.To)
		return f.VariesByEvent() && !f.Dimension && !isSteady
	})
}

func onlyInEvents(f query.Field) bool {
	return f.Origin == query.Column && property.IsLeftOut(f.Source)
}

// divider shares out a range of days between built rows and events.
type divider func(from, to calendar.Day) (built, changed string)

// builtOrChanged joins a select from a table that is built by day with one that gives the same from the events
// that have changed since. Both end in their WHERE clause.
func (p *Plan) builtOrChanged(divide divider, fromBuilt, fromEvents string) string {
	switch built, changed := divide(p.From, p.To); {
	case changed == "":
		return fromBuilt + " AND " + built
	case built == "":
		return fromEvents + " AND " + changed
	default:
		return fromBuilt + " AND " + built + " UNION ALL " + fromEvents + " AND " + changed
	}
}

// PropertiesSQL is an event's properties as a JSON object, or empty. Sorting hides where each is stored.
const PropertiesSQL = "if(empty(props), '', toJSONString(mapSort((name, text) -> name, props)))"
