package plan

import (
	"slices"

	"footfall/query"
)

// Many properties come with a few kinds of event only, which lie together in events_by_name.

// mostCarriers is the number of names beyond which listing them saves nothing.
const mostCarriers = 50

// isSparse reports whether a filter is on a property that most events lack.
func (p *Plan) isSparse(f query.Filter) bool {
	return f.Field.Origin == query.Property && p.properties[f.Field.Source].Coverage < 0.5
}

// choosesFew reports whether the events that pass some filters are likely to lie together by name.
func (p *Plan) choosesFew(filters query.Filters) bool {
	return asksFor(filters, false, func(f query.Filter) bool { return f.Field == query.EventField || p.isSparse(f) })
}

// andCarriers ends a condition on built events with the names that the filters imply. The catalogue was made from
// the same builds, so no event that passes has another name.
func (p *Plan) andCarriers(filters query.Filters) (sql string) {
	for _, f := range filters {
		carriers := p.properties[f.Field.Source].Events
		passesEmpty := f.Negated || slices.ContainsFunc(f.Comparisons, query.Comparison.MatchesEmpty)
		if !passesEmpty && p.isSparse(f) && len(carriers) > 0 && len(carriers) <= mostCarriers {
			sql += " AND " + p.oneOf("event", carriers)
		}
	}
	return sql
}
