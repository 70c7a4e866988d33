package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"footfall/query"
	"footfall/store/segments"
)

// Side is one of the segments that stand side by side.
type Side struct {
	// OnRows are judged as a report's filters are, and OnHistory by all that a user ever did.
	OnRows, OnHistory query.Filters
}

// ParseSide reads a segment in any of its forms. A condition looks at users' history if it is about single events,
// or if the report's own rows do not have its field.
func (p *Plan) ParseSide(ctx context.Context, set FieldSet, text string) (side Side, _ error) {
	conditions := query.ConditionsOf(text)
	if len(conditions) > MaxConditions {
		return side, query.Problemf("needs 1 to %d conditions", MaxConditions)
	}
	isOnRows, err := p.judgedOnRows(ctx, set)
	if err != nil {
		return side, err
	}
	for _, condition := range conditions {
		own, unknown := p.ParseFilters(ctx, set, []string{condition})
		if _, others := own.Partition(isOnRows); unknown == nil && others == nil {
			side.OnRows = append(side.OnRows, own...)
			continue
		}
		if own, err = p.forRules().ParseFilters(ctx, EventFields, []string{condition}); err != nil {
			return side, cmp.Or(unknown, err)
		}
		side.OnHistory = append(side.OnHistory, own...)
	}
	return side, nil
}

// judgedOnRows tells the fields by which a set's rows describe their user or their order. Orders from business tables
// have no values in the dimensions of events.
func (p *Plan) judgedOnRows(ctx context.Context, set FieldSet) (func(query.Field) bool, error) {
	if set.Source != nil && set.Source.FromLogs() {
		return func(f query.Field) bool { return f.Dimension }, nil
	}
	shop, err := p.Project.Shop(ctx)
	ofEvents := func(f query.Field) bool { return slices.Contains(query.EventFields, f) }
	return func(f query.Field) bool { return shop.FromEvents() || !slices.ContainsFunc(f.Inputs(), ofEvents) }, err
}

// EverDid turns conditions on events into filters on users. These had an event that passes all the positive ones, and
// never one that a negative one would drop. A second condition on the event's name is about another event.
func (p *Plan) EverDid(conditions query.Filters) (filters query.Filters) {
	var oneEvent query.Filters
	namesEvent := func(f query.Filter) bool { return f.Fields().Has(query.EventField.Name) }
	for _, condition := range conditions {
		switch {
		case condition.IsNegative():
			filters = append(filters, p.everDid(condition.Not()).Not())
		case namesEvent(condition) && slices.ContainsFunc(oneEvent, namesEvent):
			filters, oneEvent = append(filters, p.everDid(oneEvent...)), query.Filters{condition}
		default:
			oneEvent = append(oneEvent, condition)
		}
	}
	if len(oneEvent) > 0 {
		filters = append(filters, p.everDid(oneEvent...))
	}
	return filters
}

// everDid is a filter on a segment that nobody has saved.
func (p *Plan) everDid(filters ...query.Filter) query.Filter {
	name := fmt.Sprint("unsaved,", len(p.members)) // no saved name has a comma
	all := p.forRules().AllTime()
	all.Unit, all.visits = p.Unit, p.visits
	events := all.seeing(all.findsPassive(filters)).Events(UserDays, query.Events().Where(filters...), "user")
	p.members[name] = all.membersWith(&segments.Segment{}, "SELECT user FROM ("+events+") WHERE user != 0")
	return p.onUnitsOf(query.Is(query.SegmentField, name))
}
