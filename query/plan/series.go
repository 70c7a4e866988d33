package plan

import (
	"context"
	"fmt"
	"slices"

	"footfall/query"
	"footfall/store/property/layout"
)

// Series is a metric in SQL, ready to be grouped by period and by the breakdown.
type Series struct {
	// Rows has day, the breakdown's aliases, and what Amount reads. For distinct counts that is the unit and the user.
	Rows string
	// Amount aggregates some of the rows.
	Amount string
}

// Series plans a metric of events.
func (p *Plan) Series(ctx context.Context, metric query.Metric) (Series, error) {
	switch measure := metric.Measure; {
	case measure.Unit == query.Sessions:
		sessions, err := p.Sessions(ctx)
		if err != nil {
			return Series{}, err
		}
		return Series{sessions.ofEvents(metric.Events), p.Aggregate(query.Metric{Measure: measure})}, nil
	case measure.Aggregate == query.Count:
		if rows := p.fromDailySums(metric.Events); rows != "" {
			return Series{rows, "sum(events)"}, nil
		}
	}
	return p.measured(metric), nil
}

// measured plans a metric that reads the events one by one.
func (p *Plan) measured(metric query.Metric) Series {
	function, argument := p.function(metric)
	detail, columns, amount := EachEvent, "day", function("", "")
	if metric.Measure.Unit == query.Users {
		detail, columns, amount = UserDays, "day, user", p.Aggregate(query.Metric{Measure: metric.Measure})
	} else if argument != "" {
		columns, amount = "day, "+argument+" AS measured", finish(metric.Measure, function("", "measured"))
	}
	var uses query.Fields
	if metric.Measure.NeedsField() {
		uses = query.Fields{metric.Field}
	}
	if !slices.ContainsFunc(p.By, p.isCostlyToGroup) {
		return Series{p.Events(detail, metric.Events, columns, uses...), amount}
	}
	stored := p.storedKeys()
	parts := Parts{
		"rows":   p.GroupedBy().Events(detail, metric.Events, columns+stored.values, append(uses, p.By...)...),
		"groups": stored.groups, "names": stored.names, "part": function("State", "measured"), "parts": "part",
	}
	switch {
	case metric.Measure.Unit == query.Users:
		parts["part"], parts["parts"] = "groupUniqArray(user)", "arrayJoin(part) AS user"
	case argument == "":
		parts["part"], amount = "count()", "sum(part)"
	default:
		amount = finish(metric.Measure, function("Merge", "part"))
	}
	return Series{p.SQL(`
		SELECT day, $parts $by FROM (
			SELECT start AS day, part $groups FROM (SELECT $period AS start, $part AS part $names FROM ($rows)
			GROUP BY start $names)
		)`, parts), amount}
}

// isCostlyToGroup is true where a key takes work for each row. The rows are then first aggregated by their values
// as they are stored, so that lists are taken apart, and numbers written alike, once for each distinct value.
func (p *Plan) isCostlyToGroup(f query.Field) bool {
	return f.Origin == query.Property && (f.Type == query.List || f.Type == query.Number)
}

// storedKeys reads the breakdown in two steps. All three lists have a comma in front.
type storedKeys struct {
	// values selects what is stored under the names, and groups makes the breakdown's aliases of those.
	values, names, groups string
}

func (p *Plan) storedKeys() (keys storedKeys) {
	outer, count := p.With(func(outer *Plan) { outer.aliases = map[string]layout.Column{} }), 0
	read := func(sql string) string {
		count++
		name := fmt.Sprint("stored", count)
		keys.values, keys.names = keys.values+", "+sql+" AS "+name, keys.names+", "+name
		return name
	}
	groups := p.EachBy(func(f query.Field, alias string) string {
		switch numbers, rest := p.decimals(f); {
		case !p.isCostlyToGroup(f):
			return p.elements(f, read(p.key(f))) + " AS " + alias
		case numbers == "" || f.Type != query.Number:
			outer.aliases[f.Source] = layout.Column{Text: read(p.Value(f))}
		case rest == "":
			outer.aliases[f.Source] = layout.Column{Number: read(numbers), AllNumbers: true}
		default:
			outer.aliases[f.Source] = layout.Column{Number: read(numbers), Text: read(rest)}
		}
		return outer.Group(f) + " AS " + alias
	})
	keys.groups = groups
	return keys
}

// fromDailySums is SQL for day, events and the breakdown from the daily sums, or empty if they cannot answer.
func (p *Plan) fromDailySums(selector query.EventSelector) string {
	p = p.Filtered(selector.Where(p.Filters...).Conditions())
	fields := p.Fields().Without(query.EventField.Name)
	counts := func(p *Plan, count, rows string) string {
		return p.SQL("SELECT day, $count AS events $by_values FROM $rows AND $filters", Parts{"count": count, "rows": rows})
	}
	fromEvents := counts(p, "toUInt64(1)", "events WHERE 1")
	switch {
	case !p.Until.IsZero():
		return ""
	case len(fields.Without("page")) == 0:
		return p.builtOrChanged(p.catalog.Manifest.Divide, counts(p, "events", "event_sums WHERE 1"), fromEvents)
	case p.isSummed(fields[0]) && len(fields.Without(fields[0].Name)) == 0:
		sums, _ := p.asValue(fields[0])
		fromSums := counts(sums, "events", "property_sums WHERE name = "+p.Bind(fields[0].Source))
		return p.builtOrChanged(p.catalog.Manifest.Divide, fromSums, fromEvents)
	}
	return ""
}

func (p *Plan) isSummed(f query.Field) bool {
	return f.Origin == query.Property && p.column(f).Summed && !p.column(f).Moving
}
