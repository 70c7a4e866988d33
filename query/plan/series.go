package plan

import (
	"cmp"
	"context"
	"fmt"
	"strings"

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
	case measure.Unit == query.Users:
		return Series{p.Events(UserDays, metric.Events, "day, user"), p.Aggregate(query.Metric{Measure: measure})}, nil
	case measure.Aggregate == query.Count:
		if rows := p.summed(metric.Events); rows != "" {
			return Series{rows, "sum(events)"}, nil
		}
	}
	return p.partial(metric), nil
}

// partial aggregates by the properties as they are stored. Taking lists apart and writing numbers alike is
// then done once for each distinct value, and not for each event.
func (p *Plan) partial(metric query.Metric) Series {
	function, argument := p.function(metric)
	outer := p.With(func(outer *Plan) { outer.aliases = map[string]layout.Column{} })
	var values, names []string
	read := func(sql string) string {
		names = append(names, fmt.Sprint("stored", len(names)))
		values = append(values, sql+" AS "+names[len(names)-1])
		return names[len(names)-1]
	}
	groups := p.EachBy(func(f query.Field, alias string) string {
		switch numbers, rest := p.decimals(f); {
		case f.Origin != query.Property:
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
	columns := strings.Join(append([]string{"day, " + cmp.Or(argument, "1") + " AS measured"}, values...), ", ")
	rows := p.GroupedBy().Events(EachEvent, metric.Events, columns, append(query.Fields{metric.Field}, p.By...)...)
	if argument != "" {
		argument = "measured"
	}
	return Series{
		Rows: p.SQL(`
			SELECT start AS day, part $groups
			FROM (SELECT $period AS start, $part AS part $names FROM ($rows) GROUP BY start $names)`,
			Parts{"groups": groups, "rows": rows, "part": function("State", argument), "names": strings.Join(append([]string{""}, names...), ", ")}),
		Amount: finish(metric.Measure, function("Merge", "part")),
	}
}

// summed is SQL for day, events and the breakdown from the daily sums, or empty if they cannot answer.
func (p *Plan) summed(selector query.EventSelector) string {
	filtered := p.Filtered(selector.Where(p.Filters...).Conditions())
	fields := filtered.Fields().Without(query.EventField.Name)
	if !p.Until.IsZero() {
		return ""
	}
	if len(fields.Without("page")) == 0 {
		return filtered.SQL("SELECT day, events $by_values FROM ($sums) WHERE $filters", Parts{"sums": p.eventSums("page", "page")})
	}
	field := fields[0]
	if column := p.column(field); field.Origin != query.Property || !column.Summed || column.Moving || len(fields.Without(field.Name)) > 0 {
		return ""
	}
	filtered.aliases = map[string]layout.Column{field.Source: {Text: "written"}}
	return filtered.SQL("SELECT day, events $by_values FROM ($sums) WHERE $filters", Parts{"sums": p.propertySums(field)})
}

// eventSums is SQL for day, event, one more column and the number of events.
func (p *Plan) eventSums(built, fromEvents string) string {
	return p.divided(p.index, "SELECT day, event, "+built+", toInt64(events) AS events FROM event_sums",
		"SELECT day, event, "+fromEvents+", toInt64(1) AS events FROM events", "1")
}

// propertySums is SQL for day, event, a property as written and the number of events. The sums have no row for
// events without the property, so those are all events less the others.
func (p *Plan) propertySums(f query.Field) string {
	built, _ := p.index.Divide(p.From, p.To)
	return p.SQL(`
		SELECT day, event, written, sum(some) AS events FROM (
			SELECT day, event, written, events AS some FROM ($all)
			UNION ALL
			SELECT day, event, if(sign > 0, value, ''), sign * toInt64(events) FROM property_sums ARRAY JOIN [1, -1] AS sign
			WHERE name = $name AND $built
		) GROUP BY day, event, written HAVING events > 0`, Parts{
		"all": p.eventSums("'' AS written", p.Value(f)+" AS written"), "name": p.Bind(f.Source), "built": cmp.Or(built, "0"),
	})
}
