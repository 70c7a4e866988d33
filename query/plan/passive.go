package plan

import (
	"slices"
	"strings"

	"footfall/query"
	"footfall/store/schema"
)

// Passive events are in no view and no session, and counts of events have them like any other. This file keeps them
// out wherever single events stand for activity, unless the question asks for them. A project that has none gets
// the SQL that it would get without this file.

// seeing returns the plan that does or does not take passive events for activity.
func (p *Plan) seeing(passive bool) *Plan { return p.With(func(p *Plan) { p.seesPassive = passive }) }

// andActive ends a condition on events that stand for activity.
func (p *Plan) andActive() string {
	if !p.Extent.HasPassive || p.seesPassive {
		return ""
	}
	return " AND NOT passive"
}

// active narrows a selector to activity, unless it names a passive event.
func (p *Plan) active(selector query.EventSelector) query.EventSelector {
	if !p.Extent.HasPassive || p.namesPassive(selector.Conditions()) {
		return selector
	}
	return selector.Where(query.Holds("NOT passive"))
}

// namesPassive reports whether some filters ask for a passive event by its name, or by a part of it.
func (p *Plan) namesPassive(filters query.Filters) bool {
	return p.Extent.HasPassive && asksFor(filters, false, isPassiveName)
}

// findsPassive is namesPassive for filters that only choose among active users and their sessions. There a
// property of a passive event, such as a flag's variant, is enough.
func (p *Plan) findsPassive(filters query.Filters) bool {
	return p.Extent.HasPassive && asksFor(filters, false, func(f query.Filter) bool {
		return slices.ContainsFunc(f.Field.Inputs(), isEventProperty) || isPassiveName(f)
	})
}

func isEventProperty(f query.Field) bool { return f.Origin == query.Property }

func isPassiveName(f query.Filter) bool {
	return f.Field == query.EventField && slices.ContainsFunc(f.Comparisons, func(c query.Comparison) bool {
		return c.Relation == query.Contains || c.Relation == query.Matches ||
			c.Relation == query.Equals && slices.ContainsFunc(c.Operands, schema.IsPassive)
	})
}

// asksFor reports whether a filter passes a test, of those that say what an event has and not what it lacks.
func asksFor(filters query.Filters, negated bool, test func(query.Filter) bool) bool {
	return slices.ContainsFunc(filters, func(f query.Filter) bool {
		if f.AnyOf != nil {
			return asksFor(f.AnyOf, negated != f.Negated, test)
		}
		return negated == f.Negated && test(f)
	})
}

// onlyPassive is a FROM clause with its WHERE, for the events of the users who have no activity at all.
const onlyPassive = "events WHERE passive AND user != 0 AND user NOT IN (SELECT user FROM first_events)"

// everyone selects the users whose first event meets the condition that follows. Those who have only passive
// events are among them if the plan sees these.
func (p *Plan) everyone() string {
	if !p.Extent.HasPassive || !p.seesPassive {
		return "SELECT user FROM first_events FINAL WHERE "
	}
	return p.SQL(`
		SELECT user FROM (
			SELECT $columns FROM first_events FINAL
			UNION ALL SELECT $columns FROM $only_passive ORDER BY user, time, seq LIMIT 1 BY user
		) WHERE `, Parts{"columns": "user, " + strings.Join(schema.Dimensions, ", "), "only_passive": onlyPassive})
}
