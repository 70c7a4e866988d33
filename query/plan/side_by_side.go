package plan

import (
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
	ofEvents := set.Source != nil && set.Source.FromLogs()
	for _, condition := range conditions {
		own, err := p.ParseFilters(ctx, set, []string{condition})
		if err == nil && (!ofEvents || own.OnEvents() == nil) {
			side.OnRows = append(side.OnRows, own...)
			continue
		}
		if err != nil {
			var foreign error
			if own, foreign = p.forRules().ParseFilters(ctx, EventFields, []string{condition}); foreign != nil {
				return side, err
			}
		}
		side.OnHistory = append(side.OnHistory, own...)
	}
	return side, nil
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
