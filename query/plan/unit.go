package plan

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/store"
	"footfall/store/schema"
)

// A plan that counts another unit than users gives rows in which the column user holds the unit's key, so that
// reports need not know. Conditions and breakdowns are worked out one level below, on the stored event, where user
// still is the person. No view knows such a unit, so all its rows come from unitEvents.

// CountedBy returns the plan that counts the values of a field, or with the name visit sessions, in place of users.
func (p *Plan) CountedBy(ctx context.Context, name string) (*Plan, error) {
	counting := p.With(func(p *Plan) { p.Unit, p.among, p.visits = query.Unit{}, nil, nil })
	switch name {
	case "", query.Users.Name:
		return counting, nil
	case query.Sessions.Name:
		visits, err := counting.forRules().AllTime().Sessions(ctx)
		counting.Unit, counting.visits = query.Sessions, visits
		return counting, err
	}
	field, err := p.Field(ctx, ruleFields, name)
	if err == nil && field.Type == query.List {
		err = query.Problemf("%s is a list, and so cannot be a unit: an event would belong to several", name)
	}
	counting.Unit = query.Unit(field)
	return counting, err
}

// Narrowed takes the filters that say whose events count out of a plan with a unit, and applies them to every event
// that it reads. A workspace is then neither new nor active by what a left-out colleague did.
func (p *Plan) Narrowed() *Plan {
	if p.CountsUsers() {
		return p
	}
	among, others := p.Filters.Partition(func(f query.Field) bool {
		return f.Type == query.Segment || !f.VariesByEvent() || p.DescribesUnit(f)
	})
	return p.With(func(p *Plan) { p.among, p.Filters = p.among.With(among...), others })
}

// DescribesUnit reports whether a field follows from the unit, as a column of a lookup table on it does.
func (p *Plan) DescribesUnit(f query.Field) bool {
	return !p.CountsUsers() && (f.Name == p.Unit.Name || f.On != nil && p.DescribesUnit(*f.On) ||
		len(f.Inputs().Without(p.Unit.Name)) == 0)
}

// unitCanBeNew is the condition on a unit's key, called user, that none of its events have expired.
func (p *Plan) unitCanBeNew() string {
	if !p.Extent.HasKnownUsers || !p.Project.RemembersUnit(p.Unit.Name) {
		return "1"
	}
	return "user NOT IN (" + store.KnownUnitsSQL(p.Unit.Name) + ")"
}

// who is SQL for the key of the user or unit of a stored event.
func (p *Plan) who() string {
	if p.CountsUsers() {
		return "user"
	}
	return p.unitKey(p.Unit)
}

// unitKey is schema.Key of a unit's value, so that a unit which is a person has that person's key.
func (p *Plan) unitKey(unit query.Unit) string {
	if unit == query.Sessions {
		return eventSessionKey
	}
	return "CAST(xxh3(" + p.unitText(unit) + ") AS UInt64)"
}

func (p *Plan) unitText(unit query.Unit) string {
	field := query.Field(unit)
	if field.IsStoredAsText() {
		return p.key(field)
	}
	return TextSQL(p.key(field))
}

// counted lists the filters that leave out the events without a unit, and those of the people who do not count.
func (p *Plan) counted() query.Filters {
	switch {
	case p.CountsUsers():
		return nil
	case p.visits != nil:
		return p.among.With(query.Holds("user != 0"))
	}
	return p.among.With(HasValue(query.Field(p.Unit)))
}

// HasValue keeps the rows in which a field is set.
func HasValue(field query.Field) query.Filter {
	return query.Filter{Field: field, Comparisons: []query.Comparison{{Relation: query.IsSet}}}
}

// unitEvents makes a selection from the range's events that have a unit and pass some filters. It reads some fields.
// With firsts, only the earliest event of each unit, day and combination of the filters' values need be among them.
func (p *Plan) unitEvents(selection string, filters query.Filters, and string, fields query.Fields, firsts bool) string {
	selection, filters = selection+", "+p.who()+" AS unit", filters.With(p.counted()...)
	condition, fields := p.Where(filters)+and, slices.Concat(fields, filters.Fields())
	var rows string
	switch {
	case p.visits != nil:
		rows = selection + " FROM " + p.visits.seeing(p.seesPassive || and == "").events(p.From, p.To, "1") +
			" AND " + p.rangeSQL() + " AND " + condition
	case firsts && p.allSteady(filters.Fields()):
		rows = p.byName(selection, "is_opening AND "+condition, p.andCarriers(filters), "", fields)
	default:
		rows = p.byName(selection, condition, p.andCarriers(filters), "", fields)
	}
	return "SELECT * EXCEPT unit REPLACE (unit AS user) FROM (" + rows + ")"
}

// unitsWhere selects the units that meet conditions on their keys and on their first events.
func (p *Plan) unitsWhere(conditions query.Filters, anyOne bool) string {
	parts, tests, all := Parts{"order": "precedence"}, query.Filters{}, p.AllTime()
	if p.Extent.HasPassive && p.seesPassive {
		parts["order"] = "(NOT passive, precedence)"
	}
	columns := p.SQL("SELECT user, $order AS place", parts)
	for i, condition := range conditions {
		if condition.Field.Name == "" && condition.AnyOf == nil { // it looks at the key
			tests = append(tests, condition)
			continue
		}
		columns += ", " + p.Where(conditions[i:i+1]) + " AS " + Alias(i)
		tests = append(tests, query.Holds("argMax("+Alias(i)+", place)"))
	}
	if anyOne {
		tests = query.Filters{}.WithAnyOf(tests)
	}
	return "SELECT user FROM (" + all.unitEvents(columns, nil, p.andActive(), conditions.Fields(), true) +
		") GROUP BY user HAVING " + p.Where(tests)
}

// UnitKey gives the key of the unit with a value, which may be written in any way that equals it.
func (p *Plan) UnitKey(ctx context.Context, value string) (uint64, error) {
	field := query.Field(p.Unit)
	if field.Type != query.Number && field.Type != query.Boolean {
		return schema.Key(value), nil
	}
	reader, written := p.asValue(query.Field{Type: field.Type})
	var key uint64
	err := p.Scan(ctx, "SELECT "+reader.unitKey(query.Unit(written))+" FROM (SELECT "+p.Bind(value)+" AS value)", &key)
	return key, err
}

// maskDays is how many days the bits of one number hold.
const maskDays = 64

// UnitsByDay is SQL for each day's period, and its numbers of active and of new units. One pass over history with a
// small group for each unit gives both. It is empty for a plan that this does not suit.
func (p *Plan) UnitsByDay() string {
	if p.CountsUsers() || len(p.By)+len(p.Filters) > 0 || p.To-p.From >= maskDays {
		return ""
	}
	return p.SQL(`
		SELECT $from + toUInt8(bit) AS period, toInt64(count()), toInt64(countIf(period = first_day AND can_be_new))
		FROM (
			SELECT min(day) AS first_day, $can_be_new AS can_be_new,
				groupBitOr(bitShiftLeft(toUInt64(day >= $from), toUInt8(day - $from) % 64)) AS bits
			FROM ($days) GROUP BY user
		) ARRAY JOIN bitPositionsToArray(bits) AS bit GROUP BY period`,
		Parts{"days": p.Days(0, p.To).ActiveDays(query.Events()), "can_be_new": p.unitCanBeNew()})
}
