package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"footfall/calendar"
	"footfall/query"
	"footfall/store/segments"
)

// MaxConditions bounds a segment's rule, with the filters of its actions.
const MaxConditions = 50

// members is a segment, with SQL for its users, some of them perhaps twice.
type members struct {
	*segments.Segment
	users string
	// A segment of another unit has SQL for their keys, and for each of those that has events, once. Its users are
	// whoever has one of these events.
	unit           query.Unit
	keys, existing string
}

// Segments lists the project's segments, and reads them once.
func (r *request) Segments(ctx context.Context) (_ segments.List, err error) {
	if r.segments == nil {
		r.segments, err = segments.Of(r.Project).All(ctx)
	}
	return r.segments, err
}

// Segment returns a segment that a parsed filter names.
func (r *request) Segment(name string) *segments.Segment { return r.members[name].Segment }

func (p *Plan) readMembers(ctx context.Context, names []string) error {
	segments, err := p.Segments(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		segment := segments.Named(name)
		if segment == nil {
			return query.Problemf("there is no segment called %q; it may have been deleted", name)
		}
		found, err := p.membersOf(ctx, segment)
		if problem, ok := errors.AsType[query.Problem](err); ok {
			return query.Problemf("segment %q: %v", name, problem)
		} else if err != nil {
			return err
		}
		p.members[name] = found
	}
	return nil
}

// inSegments is the condition that the row at hand belongs to a member of one of some segments.
// A buyer is in a segment of users if a member's events name them.
func (p *Plan) inSegments(f query.Filter) string {
	var selections, tests []string
	for _, name := range f.Comparisons[0].Operands {
		switch m := p.members[name]; {
		case m.keys != "" && f.Field.Computation != nil:
			tests = append(tests, p.unitKey(m.unit)+" IN ("+m.keys+")")
		case p.source.Anonymous:
			selections = append(selections, m.users)
		case m.Buyers != "":
			selections = append(selections, m.KeysSQL())
		default:
			selections = append(selections, p.buyers.BuyersSQL(m.users))
		}
	}
	key := "xxh3(buyer_id)"
	if p.source.Anonymous {
		key = "user"
	}
	if selections != nil {
		tests = append(tests, key+" IN ("+strings.Join(selections, " UNION ALL ")+")")
	}
	return "(" + strings.Join(tests, " OR ") + ")"
}

// CountSegment counts the members that a segment has now. A faulty rule is a query.Problem.
func (p *Plan) CountSegment(ctx context.Context, segment segments.Segment) (count int64, err error) {
	members := segment.KeysSQL()
	if segment.Buyers == "" {
		found, err := p.membersOf(ctx, &segment)
		if err != nil {
			return 0, err
		}
		members = cmp.Or(found.existing, p.seeing(true).everyone()+"user IN ("+found.users+")")
	}
	err = p.Scan(ctx, "SELECT toInt64(count()) FROM ("+members+")", &count)
	return count, err
}

// CountMembers counts the people in a segment that a parsed filter names, whatever its unit.
func (p *Plan) CountMembers(ctx context.Context, name string) (count int64, err error) {
	m := p.members[name]
	if m.ID != 0 && m.keys == "" {
		return p.CountSegment(ctx, *m.Segment)
	}
	err = p.Scan(ctx, "SELECT toInt64(uniqExact(user)) FROM ("+m.users+")", &count)
	return count, err
}

// forRules returns a plan about events, whatever the report is about.
func (p *Plan) forRules() *Plan {
	span := query.Span{Interval: query.Whole, Now: p.Now, Horizon: p.Horizon}
	return &Plan{request: p.request, source: Events, Query: query.Query{Span: span}}
}

// ruleFields has no segments, so that none can contain itself.
var ruleFields = FieldSet{Listed: query.EventFields, Source: Events, Properties: true, UserProperties: true}

// membersSQL selects the members of a segment, whose unit a plan from forRules has.
func (p *Plan) membersSQL(ctx context.Context, segment segments.Segment) (string, error) {
	rule := segment.Rule
	if rule == nil {
		return segment.MembersSQL(), nil
	}
	size := len(rule.Traits)
	for _, action := range rule.Actions {
		size += 1 + len(action.Filters)
	}
	if size == 0 || size > MaxConditions {
		return "", query.Problemf("needs 1 to %d conditions", MaxConditions)
	}
	defer func(filters query.Filters, metrics []*query.Metric) { // a segment is judged by its size alone
		p.DefinedFilters, p.DefinedMetrics = filters, metrics
	}(p.DefinedFilters, p.DefinedMetrics)
	conditions, err := p.ParseFilters(ctx, ruleFields, rule.Traits)
	if err != nil {
		return "", err
	}
	_, onEvents := conditions.Partition(func(f query.Field) bool { return f.Dimension || p.DescribesUnit(f) })
	if onEvents != nil {
		return "", query.Problemf("%s belongs to an event, not to a user", onEvents[0].Field.Name)
	}
	needsPassive := false
	for _, action := range rule.Actions {
		did, isPassive, err := p.did(ctx, action)
		if err != nil {
			return "", err
		}
		conditions, needsPassive = append(conditions, did), needsPassive || isPassive && !action.Not
	}
	if !p.CountsUsers() {
		return p.seeing(needsPassive).unitsWhere(conditions, rule.Any), nil
	}
	if rule.Any {
		conditions = query.Filters{}.WithAnyOf(conditions)
	}
	return p.seeing(needsPassive).everyone() + p.Where(conditions), nil
}

func (p *Plan) did(ctx context.Context, action segments.Action) (did query.Filter, isPassive bool, _ error) {
	if action.Times < 1 && action.Metric == "" || action.Days < 0 || action.Days > query.MaxDays {
		return query.Filter{}, false, query.Problemf("needs at least 1 time, and at most %d days", query.MaxDays)
	}
	filters, err := p.ParseFilters(ctx, ruleFields, action.Filters)
	if err != nil {
		return did, false, err
	}
	days := p.AllTime()
	if action.Days > 0 {
		days = p.Days(p.Horizon-calendar.Day(action.Days)+1, p.Horizon)
	}
	if action.Metric != "" {
		did, err = days.Filtered(filters).reaching(ctx, action.Metric, action.AtLeast)
	} else {
		var users string
		users, isPassive, err = days.doing(ctx, action, filters)
		did = query.Holds("user IN (" + users + ")")
	}
	did.Negated = did.Negated != action.Not
	return did, isPassive, err
}

// doing selects the users who did an action's event often enough.
func (p *Plan) doing(
	ctx context.Context, action segments.Action, filters query.Filters,
) (_ string, isPassive bool, err error) {
	selector, detail := query.Events(), UserDays
	if action.Event != "" {
		selector, err = p.Select(ctx, action.Event)
	}
	if selector = selector.Where(filters...); action.Times > 1 {
		selector, detail = p.active(selector), EachEvent
	}
	return fmt.Sprintf("SELECT user FROM (%s) GROUP BY user HAVING count() >= %d",
		p.Events(detail, selector, "user"), action.Times), p.namesPassive(selector.Conditions()), err
}

// reaching is the filter that a user's own events bring a saved metric to some amount or above.
func (p *Plan) reaching(ctx context.Context, name string, least float64) (query.Filter, error) {
	figure, err := p.SavedMetric(ctx, name)
	if err != nil {
		return query.Filter{}, err
	}
	metrics := query.MetricsOf(figure.Formula)
	amounts, err := p.GroupedBy(query.Field{Name: query.Users.Name, Source: p.who()}).Amounts(ctx, metrics, Measuring{})
	users := fmt.Sprintf("SELECT %s FROM (%s) WHERE ", Alias(0), amounts)
	reached := fmt.Sprintf("ifNull(toFloat64(%s) >= %v, 0)", FormulaSQL(figure.Formula, metrics), least)
	if figure.WithoutEvents() >= least { // those who have no row reach it too
		return query.Holds("user IN (" + users + "NOT " + reached + ")").Not(), err
	}
	return query.Holds("user IN (" + users + reached + ")"), err
}
