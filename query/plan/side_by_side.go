package plan

import (
	"context"
	"fmt"
	"slices"

	"footfall/query"
	"footfall/store/segments"
)

// ParseSegment reads one of the segments that stand side by side: a saved one, everyone, or some conditions.
func (p *Plan) ParseSegment(ctx context.Context, set FieldSet, text string) (query.Case, error) {
	saved, err := p.Segments(ctx)
	conditions := query.SplitConditions(text)
	switch segment := saved.Named(text); {
	case err != nil:
		return query.Case{}, err
	case segment != nil:
		text, conditions = segment.Name, []string{query.SegmentField.Name + ":eq:" + query.Escape(segment.Name)}
	case text == query.Everyone:
	case conditions == nil:
		return query.Case{}, query.Problemf("there is no segment called %q; name a saved one, or write field:op:value", text)
	}
	filters, err := p.ParseFilters(ctx, set, conditions)
	return query.Case{Value: text, When: filters}, err
}

// OfPeople makes conditions describe people. Those on events then ask whether a user ever had one event that passes
// all the positive ones, and never had one that a negative one would drop. Rows from the shop are judged as they are.
func (p *Plan) OfPeople(conditions query.Filters) query.Filters {
	if !p.source.FromLogs() {
		return conditions
	}
	filters, onEvents := conditions.OnUsers(), query.Filters{}
	for _, condition := range conditions.OnEvents() {
		if condition.IsNegative() {
			filters = append(filters, p.everDid(condition.Not()).Not())
		} else {
			onEvents = append(onEvents, condition)
		}
	}
	if len(onEvents) > 0 {
		filters = append(filters, p.everDid(onEvents...))
	}
	return filters
}

// everDid is a filter on a segment that nobody has saved.
func (p *Plan) everDid(filters ...query.Filter) query.Filter {
	name := fmt.Sprint("unsaved,", len(p.members)) // no saved name has a comma
	all := p.forRules().AllTime()
	events := all.seeing(all.findsPassive(filters)).Events(UserDays, query.Events().Where(filters...), "user")
	p.members[name] = members{&segments.Segment{}, "SELECT user FROM (" + events + ") WHERE user != 0"}
	return query.Is(query.SegmentField, name)
}

// SideBySide returns the plan with some segments as the first field of its breakdown. That field is a list, since a
// row may belong to several.
func (p *Plan) SideBySide(segments []query.Case) *Plan {
	var choices query.Filters
	for _, segment := range segments {
		if len(segment.When) == 0 {
			choices = nil
			break
		}
		choices = append(choices, query.AllOf(segment.When))
	}
	field := query.Computation{Cases: segments}.Field(query.SegmentField.Name, query.SegmentField.Label, query.List)
	return p.Filtered(p.Filters.WithAnyOf(choices)).GroupedBy(slices.Concat(query.Fields{field}, p.By)...)
}
