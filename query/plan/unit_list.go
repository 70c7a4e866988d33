package plan

import (
	"context"
	"fmt"
	"slices"

	"footfall/query"
)

// UnitProperties lists the lookup columns that describe the plan's unit.
func (p *Plan) UnitProperties(ctx context.Context) (fields query.Fields, _ error) {
	offers, err := p.offerLookups(ctx, EventFields)
	if err != nil {
		return nil, err
	}
	for _, offer := range offers {
		if offer.Name == p.Unit.Name || !p.DescribesUnit(offer.Field) {
			continue
		}
		field, err := p.Field(ctx, EventFields, offer.Name)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// Units is Users for a plan with a unit. The text must be part of the id or of one of some fields.
func (p *Plan) Units(text string, searched query.Fields) string {
	inSegment := asksFor(p.among, false, func(f query.Filter) bool { return f.Field.Type == query.Segment })
	all := p.AllTime().Per(query.Whole).GroupedBy().seeing(text != "" || inSegment)
	sql := "SELECT user FROM (" + all.Earliest(query.Events()) + ")"
	if text == "" {
		return sql
	}
	found := p.contains(p.unitText(p.Unit), text)
	for _, field := range searched {
		found += " OR " + p.contains(p.Value(field), text)
	}
	return sql + " WHERE user IN (" + all.unitEvents("SELECT user", nil, " AND ("+found+")", searched, true) + ")"
}

// DescribeUnits is SQL for the units whose key, called user, meets a condition. Its columns are id, first_time,
// last_day, active_days, members, the value of each field in the earliest event under a breakdown's alias, and user.
// Whatever the plan's filters, every event counts, and passive ones only for a unit that has no others.
func (p *Plan) DescribeUnits(fields query.Fields, condition string) string {
	all := p.AllTime().With(func(all *Plan) { all.among, all.By, all.seesPassive = nil, fields, true })
	values := all.EachBy(func(f query.Field, alias string) string { return p.Value(f) + " AS own_" + alias })
	columns := "SELECT user, user AS person, day, time, precedence, passive, " + p.unitText(p.Unit) + " AS own_id"
	return p.SQL(`
		SELECT CAST(any(own_id) AS String) AS id, argMax(time, (NOT passive, precedence)) AS first_time,
			argMax(day, (NOT passive, day)) AS last_day, uniqExactIf(day, NOT passive) AS active_days,
			uniqExactIf(person, person != 0) AS members $firsts, user
		FROM ($rows) WHERE $condition GROUP BY user`, Parts{
		"rows": all.unitEvents(columns+values, nil, "", fields, true), "condition": condition,
		"firsts": all.EachBy(func(_ query.Field, alias string) string {
			return "argMax(tuple(own_" + alias + "), (NOT passive, precedence)).1 AS " + alias
		}),
	})
}

// EventsOfUnit is SQL for some columns of the range's events of the unit with a key, in which user still is the
// person. Whole rows are slow to read, so only the days of the latest so many are.
func (p *Plan) EventsOfUnit(columns string, key uint64, latest int) string {
	own := fmt.Sprint(p.who(), " = ", key)
	days := p.byName("SELECT day", own, "", "", query.Fields{query.Field(p.Unit)})
	return fmt.Sprintf("SELECT %s FROM events WHERE day IN (SELECT day FROM (%s) ORDER BY day DESC LIMIT %d) AND %s",
		columns, days, latest, own)
}

// IsUnitID reports whether a field holds the ids of the plan's unit, of a named one or of an SDK's groups.
func (p *Plan) IsUnitID(f query.Field) bool {
	return f.Name != "" && (f.Name == p.Unit.Name || p.Project.Units.Declares(f.Name))
}

// NamesUnits reports whether a lookup column tells most units or accounts apart, as a company's name does.
func (p *Plan) NamesUnits(ctx context.Context, f query.Field) (names bool, err error) {
	isID := func(on query.Field) bool { return p.IsUnitID(on) || query.IsPersonal(on.Name) && !f.IsLookupByUser() }
	if f.On == nil || !f.IsFreeText() || !slices.ContainsFunc(append(f.On.Inputs(), *f.On), isID) {
		return false, nil
	}
	err = p.Scan(ctx, "SELECT toBool(2 * uniqExact(value) > count()) FROM "+p.cells(f), &names)
	return names, err
}
