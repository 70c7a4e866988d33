// Package trends holds the report that measures events over time.
package trends

import (
	"cmp"
	"context"
	"net/url"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// Report measures one metric, or the ratio of two.
var Report = report.Report{
	Name: "trends", Title: "Event trends",
	Summary: "How often events happen over time, how many users do them, or their totals and averages.",
	Params: report.Shared(report.IntervalParam(query.Daily),
		report.Param{Name: "event", Label: "Events", Kind: report.EventParam, Repeated: true,
			Help: "The events to count. All by default."},
		report.Param{
			Name: "measure", Label: "Measure", Kind: report.ChoiceParam, Default: "events", Choices: query.MeasureNames(),
			Help: "What to compute for each period.",
		},
		report.Param{
			Name: "field", Label: "Of", Kind: report.FieldParam, Default: "value",
			Help: "The number that sum, avg and the percentiles use.",
		},
		report.Param{
			Name: "cumulative", Label: "Cumulative", Kind: report.BooleanParam, Default: "false",
			Help: "Count from the start of the range.",
		},
		report.Param{
			Name: "top", Label: "Top values", Kind: report.IntegerParam, Default: "0", Max: 1000,
			Help: "Keep the breakdown's largest rows over the whole range, and fold the rest into (other). 0 keeps all.",
		},
		report.Param{
			Name: "per", Label: "Divide by", Kind: report.ChoiceParam, Default: "none",
			Choices: append([]string{"none"}, query.MeasureNames()...),
			Help:    "The measure of a second series, by which the first is divided.",
		},
		report.Param{
			Name: "per_event", Label: "Of events", Kind: report.EventParam, Repeated: true,
			Help: "The events of the second series. All by default.",
		}),
	Run:    run,
	People: report.People{Counts: map[string]string{"value": "Users"}, Applies: countsUsers, Find: people},
}

// readMetrics returns one metric, and a second if the first is to be divided by it.
func readMetrics(q *report.Query) (metrics []query.Metric, err error) {
	params := [][2]string{{"measure", "event"}}
	if q.Text("per") != "none" || q.Given("per_event") {
		params = append(params, [2]string{"per", "per_event"})
	}
	for _, names := range params {
		measure, named := query.FindMeasure(q.Text(names[0]))
		if !named { // the second is measured like the first unless it says otherwise
			measure = metrics[0].Measure
		}
		metric, fields := query.Metric{Events: q.Events(names[1]), Measure: measure}, q.Fields("field")
		switch {
		case measure.NeedsField() && len(fields) == 0:
			return nil, query.Invalid("field", "measure=%s needs a field", measure.Name)
		case q.Bool("cumulative") && !measure.Additive():
			return nil, query.Invalid("cumulative", "does not apply to %s=%s", names[0], measure.Name)
		case measure.NeedsField():
			metric.Field = fields[0]
		}
		metrics = append(metrics, metric)
	}
	return metrics, nil
}

func columnOf(name string, measure query.Measure) report.Column {
	column := report.Column{Name: name, Label: measure.Label, Type: report.Integer, Help: measure.Help}
	if measure.NeedsField() {
		column.Type = report.Number
	}
	return column
}

func run(ctx context.Context, q *report.Query) (*report.Table, error) {
	all, err := planSeries(ctx, q)
	if err != nil {
		return nil, err
	}
	columns := []report.Column{columnOf("value", all[0].measure)}
	sql := q.Plan.SQL("SELECT period $by, amount AS total, $complete FROM ($values)", plan.Parts{"values": all[0].sql()})
	if len(all) > 1 {
		columns, sql = []report.Column{
			{Name: "value", Label: "Ratio", Type: report.Number, Help: "The first series divided by the second."},
			columnOf("numerator", all[0].measure), columnOf("denominator", all[1].measure),
		}, ratioSQL(all[0], all[1])
	}
	return q.SelectPage(ctx, q.Columns([]report.Column{report.PeriodColumn}, append(columns, report.CompleteColumn)...),
		sql, "period, total DESC $by_order")
}

// ratioSQL divides two series. Where only one has a row, the other is zero if it is a count or a sum.
func ratioSQL(upper, lower series) string {
	side := func(column string, s series) string {
		if s.measure.Additive() {
			return "ifNull(max(" + column + "), 0)"
		}
		return "max(" + column + ")"
	}
	return upper.p.SQL(`
		SELECT period $by, toFloat64(numerator) / nullIf(toFloat64(denominator), 0) AS total,
			$upper AS numerator, $lower AS denominator, $complete
		FROM (
			SELECT period $by, amount AS upper, NULL AS lower FROM ($values)
			UNION ALL SELECT period $by, NULL, amount FROM ($divisors)
		) GROUP BY period $by`,
		plan.Parts{"values": upper.sql(), "divisors": lower.sql(), "upper": side("upper", upper),
			"lower": side("lower", lower)})
}

func countsUsers(values url.Values, _ *report.Count) bool {
	return values.Get("measure") == "users" && cmp.Or(values.Get("per"), "none") == "none" && values.Get("per_event") == ""
}

func people(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	all, err := planSeries(ctx, q)
	if err != nil {
		return nil, err
	}
	days := c.Within(q.Plan, "period")
	if q.Bool("cumulative") {
		days = days.Days(q.Plan.From, days.To)
	}
	return c.UsersOf(ctx, q.Plan, all[0].Rows, days.SQL("day BETWEEN $from AND $to", nil))
}
