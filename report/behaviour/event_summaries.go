package behaviour

import (
	"context"
	"fmt"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/funnel"
)

// Errors counts error events by message and version.
var Errors = eventSummary{event: "error", keys: []summaryKey{
	{"message", "Message", []string{"prop.msg", "prop.errorBrief", "prop.message", "prop.error"}},
	{"version", "App version", []string{"version"}},
}}.declare("errors", "Errors", "How often each error occurs in each version, and to how many users.")

// Impressions counts what was shown by item and position.
var Impressions = eventSummary{event: funnel.Impression, keys: []summaryKey{
	{"item", "Item", []string{"item"}},
	{"position", "Position", []string{"prop.pos_id", "prop.position"}},
}}.declare("impressions", "Impressions", "How often each item was shown in each position, and to how many users.")

// eventSummary counts one event by two keys.
type eventSummary struct {
	event, label string
	keys         []summaryKey
}

// summaryKey is the first of some fields that an event has, since formats name them differently.
type summaryKey struct {
	name, label string
	fields      []string
}

func (s eventSummary) declare(name, title, summary string) report.Report {
	s.label = title
	return report.Report{
		Name: name, Title: title, Summary: summary, Params: report.Shared(),
		Run: s.run, People: report.People{Counts: map[string]string{"users": "Users"}, Find: s.people},
	}
}

// events is SQL for user, time, key0, key1 and the breakdown.
func (s eventSummary) events(ctx context.Context, p *plan.Plan) (string, error) {
	columns, uses := "user, time", query.Fields{}
	for i, key := range s.keys {
		var choices []string
		for _, name := range key.fields {
			field, err := p.OptionalField(ctx, name)
			if err != nil {
				return "", err
			}
			choices, uses = append(choices, "nullIf("+p.Value(field)+", '')"), append(uses, field)
		}
		columns += fmt.Sprintf(", coalesce(%s, '') AS key%d", strings.Join(choices, ", "), i)
	}
	return p.Events(plan.EachEvent, query.Events(s.event), columns, uses...), nil
}

func (s eventSummary) people(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	events, err := s.events(ctx, q.Plan)
	if err != nil {
		return nil, err
	}
	return c.UsersOf(ctx, q.Plan, events, c.Is(q.Plan, s.keys[0].name, "key0")+" AND "+c.Is(q.Plan, s.keys[1].name,
		"key1"))
}

func (s eventSummary) run(ctx context.Context, q *report.Query) (*report.Table, error) {
	events, err := s.events(ctx, q.Plan)
	if err != nil {
		return nil, err
	}
	var keys []report.Column
	for _, key := range s.keys {
		keys = append(keys, report.Column{
			Name: key.name, Label: key.label, Type: report.Text, Key: true, Shows: strings.Join(key.fields, ","),
		})
	}
	columns := q.Columns(keys,
		report.Column{Name: "events", Label: s.label, Type: report.Integer, Help: "Number of events."},
		report.Column{Name: "users", Label: "Users", Type: report.Integer, Help: "Distinct users with such an event."},
		report.Column{Name: "first_time", Label: "First seen", Type: report.Time},
		report.Column{Name: "last_time", Label: "Last seen", Type: report.Time})
	return q.SelectPage(ctx, columns, q.Plan.SQL(`
		SELECT key0, key1 $by, count() AS total, uniqExactIf(user, user != 0), min(time), max(time)
		FROM ($events) GROUP BY key0, key1 $by`, plan.Parts{"events": events}), "total DESC, key0, key1 $by_order")
}
