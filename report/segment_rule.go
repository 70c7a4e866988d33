package report

import (
	"context"
	"fmt"
	"strings"

	"footfall/calendar"
	"footfall/store/segments"
)

// MaxConditions bounds a rule, with the filters of its actions.
const MaxConditions = 50

// CountSegment counts the members that a segment has now. A faulty rule gives a *ParamError.
func CountSegment(ctx context.Context, request Request, segment segments.Segment) (int64, error) {
	table, err := (&Report{Params: pagingParams, Run: func(ctx context.Context, q *Query) (*Table, error) {
		if segment.Buyers != "" {
			return q.Select(ctx, []Column{{Type: Integer}}, "SELECT count() FROM ("+segment.KeysSQL()+")")
		}
		members, err := q.membersSQL(segment)
		if err != nil {
			return nil, err
		}
		return q.Select(ctx, []Column{{Type: Integer}}, "SELECT count() FROM first_events FINAL WHERE "+AmongUsers(members))
	}}).Answer(ctx, request)
	if err != nil {
		return 0, err
	}
	return table.Rows[0][0].(int64), nil
}

// membersSQL selects a segment's users, some of them perhaps twice.
func (q *Query) membersSQL(segment segments.Segment) (string, error) {
	if segment.Rule == nil {
		return segment.MembersSQL(), nil
	}
	// A rule is about events, whatever the report is about, and names no segment, so that none can contain itself.
	q = q.With(func(plain *Query) { plain.fields, plain.fields.Segments = EventFields, NoSegments })
	conditions, err := q.ruleConditions(segment.Rule)
	joint := " AND "
	if segment.Rule.Any {
		joint = " OR "
	}
	return "SELECT user FROM first_events FINAL WHERE " + strings.Join(conditions, joint), err
}

func (q *Query) ruleConditions(rule *segments.Rule) (conditions []string, err error) {
	size := len(rule.Traits)
	for _, action := range rule.Actions {
		size += 1 + len(action.Filters)
	}
	if size == 0 || size > MaxConditions {
		return nil, Invalid("rule", "needs 1 to %d conditions", MaxConditions)
	}
	traits, err := q.parseFilters("rule", rule.Traits)
	if err != nil {
		return nil, err
	}
	for _, trait := range traits {
		if !trait.Field.Dimension {
			return nil, Invalid("rule", "%s belongs to an event, not to a user", trait.Field.Name)
		}
		conditions = append(conditions, trait.SQL)
	}
	for _, action := range rule.Actions {
		users, err := q.doersSQL(action)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, membership{negated: action.Not}.signed(AmongUsers(users)))
	}
	return conditions, nil
}

func (q *Query) doersSQL(action segments.Action) (string, error) {
	if action.Times < 1 || action.Days < 0 || action.Days > MaxDays {
		return "", Invalid("rule", "needs at least 1 time, and at most %d days", MaxDays)
	}
	filters, err := q.parseFilters("rule", action.Filters)
	source, condition := "events", AllOf(filters)
	switch {
	case action.Event != "":
		condition += " AND event = " + q.Bind(action.Event)
	case filters == nil && action.Times == 1:
		source = "user_days"
	}
	if action.Days > 0 {
		condition += " AND day BETWEEN " + (q.Horizon - calendar.Day(action.Days) + 1).SQL() + " AND " + q.Horizon.SQL()
	}
	return fmt.Sprintf("SELECT user FROM %s WHERE %s GROUP BY user HAVING count() >= %d", source, condition, action.Times), err
}
