package report

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"footfall/store/clickhouse"
	"footfall/store/property"
)

func init() {
	Register(Report{
		Name: "trends", Title: "Event trends", Group: Behaviour, Position: 10,
		Summary: "How often events happen over time, how many users do them, or what their values come to.",
		Params: Shared(IntervalParam(Daily),
			Param{Name: "event", Label: "Events", Kind: EventParam, Repeated: true, Help: "The events to count. All by default."},
			Param{
				Name: "measure", Label: "Measure", Kind: ChoiceParam, Default: "events",
				Choices: measureNames, Help: "What to compute for each period.",
			},
			Param{Name: "field", Label: "Of", Kind: FieldParam, Default: "value", Help: "The number that sum, avg and the percentiles use."},
			Param{Name: "cumulative", Label: "Cumulative", Kind: BooleanParam, Default: "false", Help: "Count from the start of the range."},
			Param{Name: "top", Label: "Top values", Kind: IntegerParam, Default: "0", Max: 1000, Help: "Keep the breakdown's largest rows over the whole range, and fold the rest into (other). 0 keeps all."},
			Param{Name: "per", Label: "Divide by", Kind: ChoiceParam, Default: "none", Choices: append([]string{"none"}, measureNames...), Help: "The measure of a second series, by which the first is divided."},
			Param{Name: "per_event", Label: "Of events", Kind: EventParam, Repeated: true, Help: "The events of the second series. All by default."}),
		Run:    trends,
		People: People{Counts: map[string]string{"value": "Users"}, Applies: trendCountsUsers, Find: trendPeople},
	})
}

// measure is one way to turn a period's events into a number.
type measure struct {
	Column
	// sql aggregates events, with $number for the chosen field.
	sql string
	// additive measures are zero in an empty period, and can be cumulative.
	additive bool
}

var measureNames = []string{"events", "users", "sessions", "sum", "avg", "p50", "p90", "p99"}

var measures = map[string]measure{
	"events":   {Column{Label: "Events", Type: Integer, Help: "Number of events."}, "count()", true},
	"users":    {Column{Label: "Users", Type: Integer, Help: "Distinct users with such an event."}, "uniqExactIf(user, user != 0)", true},
	"sessions": {Column{Label: "Sessions", Type: Integer, Help: "Distinct sessions with such an event."}, "uniqExactIf($session, user != 0)", true},
	"sum":      {Column{Label: "Sum", Type: Number, Help: "Sum of the field."}, "ifNull(sum($number), 0)", true},
	"avg":      {Column{Label: "Average", Type: Number, Help: "Mean of the field, over the events that have it."}, "avg($number)", false},
	"p50":      percentile("Median", "0.5"),
	"p90":      percentile("90th percentile", "0.9"),
	"p99":      percentile("99th percentile", "0.99"),
}

func percentile(label, level string) measure {
	return measure{
		Column: Column{Label: label, Type: Number, Help: "Exact percentile of the field, interpolated between neighbours as spreadsheets do."},
		sql:    "round(quantileExactInclusive(" + level + ")(toFloat64($number)), 9)",
	}
}

func trends(ctx context.Context, q *Query) (*Table, error) {
	t := &trend{q: q, sessions: &Sessions{}}
	column, values, err := t.series(ctx, "measure", "event")
	if err != nil {
		return nil, err
	}
	sql := q.SQL("SELECT period $by, amount AS total, $complete FROM ($values)", Parts{"values": values})
	columns := []Column{column}
	if q.Text("per") != "none" || q.Given("per_event") {
		divisor, divisors, err := t.series(ctx, "per", "per_event")
		if err != nil {
			return nil, err
		}
		column.Name, divisor.Name = "numerator", "denominator"
		columns = []Column{{Label: "Ratio", Type: Number, Help: "The first series divided by the second."}, column, divisor}
		sql = ratioSQL(q, values, divisors)
	}
	columns[0].Name = "value"
	return t.sessions.finish(q.SelectPage(ctx, q.Columns([]Column{PeriodColumn}, append(columns, CompleteColumn)...),
		sql, q.SQL("period, total DESC $by", nil)))
}

// measureOf names the measure of a series. The second is measured like the first unless it says otherwise.
func measureOf(q *Query, param string) string {
	if q.Text(param) == "none" {
		return q.Text("measure")
	}
	return q.Text(param)
}

// ratioSQL divides two series. Where only one has a row, the other is zero if it is a count or a sum.
func ratioSQL(q *Query, values, divisors string) string {
	side := func(column, measure string) string {
		if measures[measure].additive {
			return "ifNull(max(" + column + "), 0)"
		}
		return "max(" + column + ")"
	}
	return q.SQL(`
		SELECT period $by, toFloat64(numerator) / nullIf(toFloat64(denominator), 0) AS total, $upper AS numerator, $lower AS denominator, $complete
		FROM (
			SELECT period $by, amount AS upper, NULL AS lower FROM ($values)
			UNION ALL SELECT period $by, NULL, amount FROM ($divisors)
		) GROUP BY period $by`, Parts{
		"values": values, "divisors": divisors,
		"upper": side("upper", q.Text("measure")), "lower": side("lower", measureOf(q, "per")),
	})
}

// trend writes the one or two series of a query.
type trend struct {
	q        *Query
	sessions *Sessions
	// kept is SQL for the top rows of the breakdown, as the first series ranks them.
	kept string
}

// parts gives the SQL for the events that a parameter names, their measure and their breakdown.
func (t *trend) parts(ctx context.Context, name, eventParam string) (parts Parts, err error) {
	q, chosen := t.q, measures[name]
	filters := slices.Concat(q.Filters, q.namedEvents(eventParam))
	parts = Parts{"events": "events WHERE " + q.rangeSQL() + " AND " + AllOf(filters), "distinct": "user", "session": eventSessionKey}
	if parts["number"], err = trendNumber(q, chosen); err != nil {
		return nil, err
	}
	if name == "sessions" {
		if t.sessions, err = q.Sessions(ctx); err != nil {
			return nil, err
		}
		parts["events"], parts["session"] = t.sessions.matching(filters)
		parts["distinct"] = parts["session"]
	}
	parts["measure"] = q.SQL(chosen.sql, parts)
	if name == "events" && q.cutoff.IsZero() && q.usesOnly(func(f Field) bool { return f.Name == "event" || f.Name == "page" }) {
		sums, err := property.Published(ctx, q.Project)
		if err != nil {
			return nil, err
		}
		built, changed := sums.Divide(q.From, q.To)
		rows := "SELECT day, event, page, events FROM event_sums WHERE " + cmp.Or(built, "0") +
			" UNION ALL SELECT day, event, page, toUInt64(1) FROM events WHERE " + cmp.Or(changed, "0")
		parts["events"], parts["measure"] = "("+rows+") WHERE "+AllOf(filters), "sum(events)"
	}
	parts["by_values"], err = t.folded(parts)
	return parts, err
}

func trendCountsUsers(values url.Values, _ *Count) bool {
	return values.Get("measure") == "users" && cmp.Or(values.Get("per"), "none") == "none" && values.Get("per_event") == ""
}

func trendPeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	parts, err := (&trend{q: q}).parts(ctx, "users", "event")
	if err != nil {
		return nil, err
	}
	days := c.within(q, "period").Span
	if q.Bool("cumulative") {
		days.From = q.From
	}
	parts["first"], parts["last"] = days.From.SQL(), days.To.SQL()
	return c.usersOf(ctx, q, q.SQL("SELECT user $by_values FROM $events AND day BETWEEN $first AND $last", parts), "1")
}

// series is SQL for period, breakdown and amount, of the measure and the events that two parameters name.
func (t *trend) series(ctx context.Context, measureParam, eventParam string) (column Column, sql string, err error) {
	q := t.q
	name := measureOf(q, measureParam)
	chosen := measures[name]
	parts, err := t.parts(ctx, name, eventParam)
	if err != nil {
		return column, "", err
	}
	values := q.SQL("SELECT $period AS period $by_values, $measure AS amount FROM $events GROUP BY period $by", parts)
	if q.Bool("cumulative") {
		if !chosen.additive {
			return column, "", Invalid("cumulative", "does not apply to %s=%s", measureParam, name)
		}
		values = cumulated(q, name, values, parts)
	}
	total, empty := "max(part)", "NULL"
	if chosen.additive {
		total, empty = "sum(part)", "0"
	}
	return chosen.Column, q.SQL("SELECT period $by, $total AS amount FROM (SELECT period $by, amount AS part FROM ($values) $empty) GROUP BY period $by",
		Parts{"total": total, "values": values, "empty": q.EmptyPeriods(empty)}), nil
}

// folded is $by_values, with all but the top rows of the breakdown turned into Other before they are
// measured, so that users are still counted once.
func (t *trend) folded(parts Parts) (string, error) {
	q := t.q
	if q.Int("top") == 0 || len(q.By) == 0 {
		return q.SQL("$by_values", nil), nil
	}
	if slices.ContainsFunc(q.By, func(f Field) bool { return f.Type != Text }) {
		return "", Invalid("top", "needs a breakdown by text, not by a number")
	}
	row := "(" + q.EachBy("%[1]s")[1:] + ")"
	if t.kept == "" {
		parts["top"], parts["list"] = q.Text("top"), q.SQL("$by", nil)[1:]
		t.kept = q.SQL("SELECT $list FROM (SELECT $measure AS amount $by_values FROM $events GROUP BY $list ORDER BY amount DESC $by LIMIT $top)", parts)
	}
	sql := ""
	for i, field := range q.By {
		sql += fmt.Sprintf(", if(%s IN (%s), %s, '%s') AS by%d", row, t.kept, field.SQL, Other, i)
	}
	return sql, nil
}

// trendNumber is SQL for the field as an exact number, which is null where an event has none.
func trendNumber(q *Query, chosen measure) (string, error) {
	fields, err := q.FieldsOf("field")
	switch {
	case err != nil || !strings.Contains(chosen.sql, "$number"):
		return "", err
	case len(fields) == 0:
		return "", Invalid("field", "measure=%s needs a field", q.Text("measure"))
	case fields[0].Name == "duration":
		return "(toDecimal64(duration_ms, 3) / 1000)", nil
	case fields[0].Type.Numeric():
		return fields[0].SQL, nil
	default:
		return "toDecimal128OrNull(" + fields[0].SQL + ", 9)", nil
	}
}

// cumulated adds each period's amount to every later period. A user or session adds to its first period only.
func cumulated(q *Query, measure, values string, parts Parts) string {
	if measure == "users" || measure == "sessions" {
		values = q.SQL(`
			SELECT period $by, count() AS amount
			FROM (SELECT min($period) AS period $by_values FROM $events AND user != 0 GROUP BY $distinct $by)
			GROUP BY period $by`, parts)
	}
	return q.SQL(`
		SELECT toDate(later) AS period $by, running AS amount
		FROM (
			SELECT groupArray(toUInt16(period)) AS periods, groupArray(amount) AS amounts $by FROM ($values) GROUP BY tuple() $by
		)
		ARRAY JOIN $all AS later, arrayCumSum(arrayMap(p -> amounts[indexOf(periods, p)], $all)) AS running
		WHERE later >= arrayMin(periods)`,
		Parts{"values": values, "all": clickhouse.NumberList(q.Periods())})
}
