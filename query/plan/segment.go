package plan

import (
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
		users, err := p.membersSQL(ctx, *segment)
		if problem, ok := errors.AsType[query.Problem](err); ok {
			return query.Problemf("segment %q: %v", name, problem)
		} else if err != nil {
			return err
		}
		p.members[name] = members{segment, users}
	}
	return nil
}

// inSegments is the condition that the row at hand belongs to a member of one of some segments.
// A buyer is in a segment of users if a member's events name them.
func (p *Plan) inSegments(names []string) string {
	var selections []string
	for _, name := range names {
		switch m := p.members[name]; {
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
	return "(" + key + " IN (" + strings.Join(selections, " UNION ALL ") + "))"
}

// CountSegment counts the members that a segment has now. A faulty rule is a query.Problem.
func (p *Plan) CountSegment(ctx context.Context, segment segments.Segment) (count int64, err error) {
	members := segment.KeysSQL()
	if segment.Buyers == "" {
		if members, err = p.membersSQL(ctx, segment); err != nil {
			return 0, err
		}
		members = p.seeing(true).everyone() + "user IN (" + members + ")"
	}
	err = p.Scan(ctx, "SELECT toInt64(count()) FROM ("+members+")", &count)
	return count, err
}

// ruleFields has no segments, so that none can contain itself.
var ruleFields = FieldSet{Listed: query.EventFields, Source: Events, Properties: true, UserProperties: true}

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
	// A rule is about events, whatever the report is about.
	p = &Plan{request: p.request, source: Events, Query: query.Query{Span: query.Span{Now: p.Now, Horizon: p.Horizon}}}
	conditions, err := p.ParseFilters(ctx, ruleFields, rule.Traits)
	if err != nil {
		return "", err
	}
	if onEvents := conditions.OnEvents(); onEvents != nil {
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
	if rule.Any {
		conditions = query.Filters{}.WithAnyOf(conditions)
	}
	return p.seeing(needsPassive).everyone() + p.Where(conditions), nil
}

func (p *Plan) did(ctx context.Context, action segments.Action) (_ query.Filter, isPassive bool, _ error) {
	if action.Times < 1 || action.Days < 0 || action.Days > query.MaxDays {
		return query.Filter{}, false, query.Problemf("needs at least 1 time, and at most %d days", query.MaxDays)
	}
	filters, err := p.ParseFilters(ctx, ruleFields, action.Filters)
	selector, detail, days := query.Events().Where(filters...), EachEvent, p.AllTime()
	if err == nil && action.Event != "" {
		selector.Names = []string{action.Event}
		err = p.StoreNames(ctx, selector.Names)
	}
	if action.Times == 1 {
		detail = UserDays
	} else {
		selector = p.active(selector)
	}
	if action.Days > 0 {
		days = p.Days(p.Horizon-calendar.Day(action.Days)+1, p.Horizon)
	}
	did := query.Holds(fmt.Sprintf("user IN (SELECT user FROM (%s) GROUP BY user HAVING count() >= %d)",
		days.Events(detail, selector, "user"), action.Times))
	did.Negated = action.Not
	return did, p.namesPassive(selector.Conditions()), err
}
