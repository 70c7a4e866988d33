package plan

import (
	"fmt"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
)

// Reports about users look at one event per user and period, so that the parts of a breakdown add up
// to the whole. This file picks that event.

// eventKey is one key for an event, and the same for the rows that stand for it.
const eventKey = "cityHash64(user, reinterpretAsInt64(time), seq)"

// userAnd is one key for a user and a day, which a set finds several times faster than a pair.
func userAnd(day string) string { return "bitXor(user, toUInt16(" + day + "))" }

// Earliest is SQL for each user's earliest selected event in each period, where the filters hold. Its
// columns are period, user, the event's first_day and first_precedence, and the breakdown's aliases.
func (p *Plan) Earliest(selector query.EventSelector) string {
	onUsers := p.Filters.OnUsers()
	parts := Parts{"matches": p.Where(onUsers), "has_event": p.HasEvent(), "is_first": "1", "having": ""}
	fromViews := selector.All() && p.By.AllDimensions() && p.CountsUsers()
	if fromViews && (p.Interval == query.Daily || len(p.By)+len(onUsers) > 0) {
		// Picking each user's first day, and then reading it, is much quicker than carrying text through a grouping.
		if p.Interval != query.Daily && p.From < p.To {
			parts["is_first"] = p.SQL("$key IN (SELECT $first FROM user_days WHERE $range GROUP BY $period, user)",
				Parts{"key": userAnd("day"), "first": userAnd("min(day)")})
		}
		return p.SQL(`
			SELECT $period AS period, user, day AS first_day, precedence AS first_precedence $by_values
			FROM user_days FINAL WHERE $range AND $matches AND $has_event AND $is_first`, parts)
	}
	columns := "day, user, precedence, " + parts["matches"] + " AS matches"
	switch {
	case fromViews:
		parts["rows"] = p.SQL("SELECT day, user, precedence FROM user_days WHERE $range", nil)
	case selector.All():
		parts["rows"] = p.Filtered(onUsers).openings(columns, "1", "1")
	default:
		parts["rows"] = p.Filtered(nil).GroupedBy().
			Events(EachEvent, p.active(selector), columns+p.keys(), append(onUsers.Fields(), p.By...)...)
	}
	parts["firsts"] = p.EachBy(func(f query.Field, alias string) string {
		if f.Type.Numeric() && !f.IsProperty() { // a tuple keeps argMax from passing over a null
			return "argMax(tuple(key_" + alias + "), precedence).1 AS " + alias
		}
		return p.elements(f, "argMax(key_"+alias+", precedence)") + " AS " + alias
	})
	if len(onUsers) > 0 {
		parts["having"] = "HAVING argMax(matches, precedence)"
	}
	return p.SQL(`
		SELECT $period AS period, user, min(day) AS first_day, max(precedence) AS first_precedence $firsts
		FROM ($rows) WHERE user != 0 AND $has_event GROUP BY period, user $having`, parts)
}

// DailyFirsts is SQL for user, day, whether the filters on dimensions hold as matches, and the breakdown, of some of
// each user's events. Of a day's rows, the first by ms and seq stands for the earliest event. Picking that in Go
// is several times quicker than grouping.
func (p *Plan) DailyFirsts() string {
	onUsers := p.Filtered(p.Filters.OnUsers())
	parts := Parts{"matches": onUsers.SQL("toUInt8($filters != 0) AS matches", nil)}
	if p.By.AllDimensions() && p.CountsUsers() {
		return p.SQL(`
			SELECT user, day, toInt64(0) AS ms, toUInt64(0) AS seq, $matches $by_values
			FROM user_days FINAL WHERE $range`, parts)
	}
	parts["groups"] = p.groups()
	parts["openings"] = onUsers.openings("user, day, time, seq, "+parts["matches"], p.who()+" != 0", "1")
	return p.SQL("SELECT user, day, reinterpretAsInt64(time) AS ms, seq, matches $groups FROM ($openings)", parts)
}

// NeedsNoEarliest reports whether ActiveDays already tells who counts on a day: there is no breakdown, no filter looks
// at the earliest event, and whatever passes the others is activity.
func (p *Plan) NeedsNoEarliest() bool {
	return len(p.By) == 0 && !slices.ContainsFunc(p.Filters.OnUsers().Fields(), query.Field.VariesByEvent) &&
		!p.findsPassive(p.Filters)
}

// Newcomers is Earliest, kept to the period in which each user's first such event ever lies.
func (p *Plan) Newcomers(selector query.EventSelector) string {
	parts := Parts{"has_event": p.HasEvent(), "is_new": p.canBeNew(), "not_known": p.unitCanBeNew()}
	if p.CountsUsers() {
		parts["not_known"] = p.SQL("user NOT IN (SELECT user FROM first_events FINAL WHERE NOT ($is_new))", parts)
	}
	if !selector.All() || !p.CountsUsers() {
		parts["ever"] = p.firstEver(selector)
		return p.SQL(`
			SELECT $period AS period, user, day AS first_day, first_precedence $by
			FROM (SELECT first_day AS day, user, first_precedence $by FROM ($ever))
			WHERE day >= $from AND $has_event AND $not_known`, parts)
	}
	return p.Filtered(p.Filters.OnUsers()).firstEvents(
		p.SQL("$period AS period, user, day AS first_day, precedence AS first_precedence", nil),
		p.SQL("$is_new AND $has_event", parts))
}

// firstEver is Earliest for a single period that has no beginning.
func (p *Plan) firstEver(selector query.EventSelector) string {
	return p.Days(0, p.To).Per(query.Whole).Filtered(p.Filters.OnUsers()).Earliest(selector)
}

// firstEvents is SQL for some columns, and then the breakdown's aliases, of the users' first events ever that
// lie in the range, meet a condition on first_events and pass the filters.
func (p *Plan) firstEvents(columns, condition string) string {
	parts := Parts{"columns": columns, "firsts": "first_events FINAL WHERE " + p.rangeSQL() + " AND " + condition}
	if p.Fields().AllDimensions() {
		return p.SQL("SELECT $columns $by_values FROM $firsts AND $filters", parts)
	}
	parts["key"], parts["groups"] = eventKey, p.groups()
	parts["openings"] = p.openings("user, day, hour, precedence, not_new",
		p.SQL("$filters AND $key IN (SELECT $key FROM $firsts)", parts), "1")
	return p.SQL("SELECT $columns $groups FROM (SELECT * FROM ($openings) LIMIT 1 BY user)", parts)
}

// ByFirstEvent is SQL for the users, up to the end of the range, whose first event ever passes the filters on
// dimensions. Its columns are user, the day that they were new on or else null, and the breakdown's aliases.
func (p *Plan) ByFirstEvent() string {
	ever := p.With(func(ever *Plan) { ever.From, ever.Until, ever.Filters = 0, time.Time{}, p.Filters.OnUsers() })
	if !p.CountsUsers() {
		return p.SQL("SELECT user, if($can_be_new, toNullable(first_day), NULL) AS new_on $by FROM ($ever)",
			Parts{"ever": ever.firstEver(query.Events()), "can_be_new": p.unitCanBeNew()})
	}
	return ever.firstEvents("user, if("+p.canBeNew()+", day, NULL) AS new_on", "1")
}

// FirstDays is SQL for the day and user of everyone who is new in the range, whatever the filters.
func (p *Plan) FirstDays() string {
	if !p.CountsUsers() {
		return "SELECT first_day AS day, user FROM (" + p.Filtered(nil).GroupedBy().Newcomers(query.Events()) + ")"
	}
	return p.SQL("SELECT day, user FROM first_events FINAL WHERE $range AND $is_new", Parts{"is_new": p.canBeNew()})
}

// canBeNew is the condition on a first event that leaves out users who were there before the data begins.
func (p *Plan) canBeNew() string {
	if p.Extent.HasKnownUsers {
		return "NOT not_new AND user NOT IN (SELECT user FROM known_users)"
	}
	return "NOT not_new"
}

// HasEvent is the condition that a row's user has, in the row's period, an event that passes all the
// filters on anything but dimensions.
func (p *Plan) HasEvent() string {
	if len(p.Filters.OnEvents()) == 0 {
		return "1"
	}
	return p.SQL("$key IN (SELECT $key FROM ($days))",
		Parts{"key": userAnd(p.SQL("$period", nil)), "days": p.DaysWithEvent()})
}

// DaysWithEvent is SQL for the day and user of the events that pass all the filters on anything but dimensions.
func (p *Plan) DaysWithEvent() string {
	filters := p.Filters.OnEvents()
	return p.Filtered(filters).seeing(p.findsPassive(filters)).ActiveDays(query.Events())
}

// ActiveDays is SQL for the day and user, once or more, of the selected events that pass the filters.
func (p *Plan) ActiveDays(selector query.EventSelector) string {
	return p.GroupedBy().Events(UserDays, selector, "day, user")
}

// PeriodMasks is SQL for user, word and bits, where bit n of a word says that the user has a selected event
// in period number 64 * word + n. It covers at least the days from the range's first to last, whatever the
// filters. A user's word may come in several rows.
func (p *Plan) PeriodMasks(selector query.EventSelector, last calendar.Day) string {
	if selector.All() && p.Interval == query.Daily && p.CountsUsers() {
		return fmt.Sprintf(`
			SELECT user, word, bits FROM day_masks WHERE word BETWEEN %d AND %d AND (word > %[1]d OR bits >= %[3]d)
			SETTINGS optimize_move_to_prewhere = 0`, p.From/64, last/64, uint64(1)<<(p.From&63))
	}
	return p.PeriodMasksUntil(selector, last, time.Time{})
}

// PeriodMasksUntil is like PeriodMasks, but has nothing after the last day, nor from until on if that is set.
func (p *Plan) PeriodMasksUntil(selector query.EventSelector, last calendar.Day, until time.Time) string {
	later := p.With(func(later *Plan) { later.To, later.Until, later.Filters = last, until, nil })
	masks := p.SQL(`
		SELECT user, intDiv($number, 64) AS word, bitShiftLeft(toUInt64(1), toUInt8($number % 64)) AS bits FROM ($days)`,
		Parts{"number": p.NumberSQL("day"), "days": later.ActiveDays(selector)})
	if p.CountsUsers() {
		return masks
	}
	// A unit's rows are many, and lie apart.
	return "SELECT user, word, groupBitOr(bits) AS bits FROM (" + masks + ") GROUP BY user, word"
}
