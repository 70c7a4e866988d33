package report

import (
	"context"
	"strings"

	"footfall/store"
)

func init() {
	Register(Report{
		Name: "trends", Title: "Event trends", Group: Behaviour, Position: 10,
		Summary: "How often events happen over time, how many users do them, or what their values come to.",
		Params: Shared(IntervalParam(Daily),
			Param{Name: "event", Label: "Events", Kind: EventParam, Repeated: true, Help: "The events to count. All by default."},
			Param{
				Name: "measure", Label: "Measure", Kind: ChoiceParam, Default: "events",
				Choices: []string{"events", "users", "sum", "avg", "p50", "p90", "p99"}, Help: "What to compute for each period.",
			},
			Param{Name: "field", Label: "Of", Kind: FieldParam, Default: "value", Help: "The number that sum, avg and the percentiles use."},
			Param{Name: "cumulative", Label: "Cumulative", Kind: BooleanParam, Default: "false", Help: "Count from the start of the range."}),
		Run: trends,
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

var measures = map[string]measure{
	"events": {Column{Label: "Events", Type: Integer, Help: "Number of events."}, "count()", true},
	"users":  {Column{Label: "Users", Type: Integer, Help: "Distinct users with such an event."}, "uniqExactIf(user, user != 0)", true},
	"sum":    {Column{Label: "Sum", Type: Number, Help: "Sum of the field."}, "ifNull(sum($number), 0)", true},
	"avg":    {Column{Label: "Average", Type: Number, Help: "Mean of the field, over the events that have it."}, "avg($number)", false},
	"p50":    percentile("Median", "0.5"),
	"p90":    percentile("90th percentile", "0.9"),
	"p99":    percentile("99th percentile", "0.99"),
}

func percentile(label, level string) measure {
	return measure{
		Column: Column{Label: label, Type: Number, Help: "Exact percentile of the field, interpolated between neighbours as spreadsheets do."},
		sql:    "round(quantileExactInclusive(" + level + ")(toFloat64($number)), 9)",
	}
}

func trends(ctx context.Context, q *Query) (*Table, error) {
	chosen := measures[q.Text("measure")]
	number, err := trendNumber(q, chosen)
	if err != nil {
		return nil, err
	}
	parts := Parts{"events": q.SQL("events WHERE $range AND $filters AND ", nil) + q.OneOf("event", q.List("event"))}
	parts["measure"] = q.SQL(chosen.sql, Parts{"number": number})
	values := q.SQL("SELECT $period AS period $by_values, $measure AS amount FROM $events GROUP BY period $by", parts)
	if q.Bool("cumulative") {
		if !chosen.additive {
			return nil, Invalid("cumulative", "does not apply to measure=%s", q.Text("measure"))
		}
		values = cumulated(q, values, parts)
	}
	total, empty := "max(amount)", "NULL"
	if chosen.additive {
		total, empty = "sum(amount)", "0"
	}
	chosen.Name = "value"
	return q.SelectPage(ctx, q.Columns([]Column{PeriodColumn}, chosen.Column, CompleteColumn), q.SQL(
		"SELECT period $by, $total AS total, $complete FROM ($values $empty) GROUP BY period $by",
		Parts{"total": total, "values": values, "empty": q.EmptyPeriods(empty)}), q.SQL("period, total DESC $by", nil))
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

// cumulated adds each period's amount to every later period. A user adds to their first period only.
func cumulated(q *Query, values string, parts Parts) string {
	if q.Text("measure") == "users" {
		values = q.SQL(`
			SELECT period $by, count() AS amount
			FROM (SELECT min($period) AS period $by_values FROM $events AND user != 0 GROUP BY user $by)
			GROUP BY period $by`, parts)
	}
	return q.SQL(`
		SELECT toDate(later) AS period $by, running AS amount
		FROM (
			SELECT groupArray(toUInt16(period)) AS periods, groupArray(amount) AS amounts $by FROM ($values) GROUP BY tuple() $by
		)
		ARRAY JOIN $all AS later, arrayCumSum(arrayMap(p -> amounts[indexOf(periods, p)], $all)) AS running
		WHERE later >= arrayMin(periods)`,
		Parts{"values": values, "all": store.NumberList(q.Periods())})
}
