// Package trends holds the report that measures events over time.
package trends

import (
	"context"
	"fmt"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// MaxHourlyDays bounds a range that is cut into hours.
const MaxHourlyDays = 31

// Report measures up to ten metrics, and formulas of them.
var Report = report.Report{
	Name: "trends", Title: "Event trends",
	Summary: "How often events happen over time, how many users do them, or their totals and averages.",
	Params:  report.Shared(slices.Concat([]report.Param{interval()}, MetricParams(), params)...),
	Fields:  report.Always(plan.EventFields.With(query.TimesField)),
	Prepare: prepare,
	Run:     run,
	People:  report.People{Counts: countNames(), Applies: countsUsers, Find: people},
}

var params = []report.Param{
	{
		Name: "bins", Label: "Bins", Kind: report.TextParam,
		Help: "Groups the breakdown's first number at some edges, such as 100,500, or evenly with auto.",
	},
	{
		Name: "cumulative", Label: "Cumulative", Kind: report.BooleanParam, Default: "false",
		Help: "Count from the start of the range.",
	},
	{
		Name: "top", Label: "Top values", Kind: report.IntegerParam, Default: "0", Max: 1000,
		Help: "Keep the breakdown's largest rows over the whole range, and fold the rest into (other). 0 keeps all.",
	},
	{
		Name: "per", Label: "Divide by", Kind: report.ChoiceParam, Default: "none",
		Choices: append([]string{"none"}, query.MeasureNames()...),
		Help:    "The measure of a second series, by which the first is divided.",
	},
	{
		Name: "per_event", Label: "Of events", Kind: report.EventParam, Repeated: true,
		Help: "The events of the second series. All by default.",
	},
}

func interval() report.Param {
	param := report.IntervalParam(query.Daily)
	param.Choices = slices.Insert(param.Choices, 0, string(query.Hourly))
	return param
}

func prepare(ctx context.Context, q *report.Query) error {
	if days := q.Plan.To - q.Plan.From + 1; q.Plan.Interval == query.Hourly && days > MaxHourlyDays {
		return query.Invalid("interval", "hours are for ranges of up to %d days", MaxHourlyDays)
	}
	return report.Blame("bins", applyBins(ctx, q))
}

func run(ctx context.Context, q *report.Query) (*report.Table, error) {
	t, err := newTrend(ctx, q)
	if err != nil {
		return nil, err
	}
	parts := plan.Parts{"start": q.Plan.PeriodStart()}
	if parts["amounts"], err = q.Plan.Amounts(ctx, t.metrics, t.how); err != nil {
		return nil, err
	}
	for i, figure := range t.figures {
		parts["figures"] += fmt.Sprintf(", %s AS figure%d", plan.FormulaSQL(figure.Formula, t.metrics), i)
	}
	period, order := report.PeriodColumn, "start, figure0 DESC $by_order"
	if q.Plan.Interval == query.Hourly {
		period.Type = report.Time
	}
	if IsDistribution(q.Plan.By) {
		order = "start $by_order"
	}
	notes, err := t.nameCurrencies(ctx)
	if err != nil {
		return nil, err
	}
	table, err := q.SelectPage(ctx, q.Columns([]report.Column{period}, append(t.columns, report.CompleteColumn)...),
		q.Plan.SQL("SELECT $start AS start $by $figures, $complete FROM ($amounts)", parts), order)
	if err == nil {
		table.Meta.Notes = slices.Concat(notes, t.lookupNotes())
	}
	return table, err
}

// IsDistribution reports whether a breakdown's rows have an order of their own, as a histogram's have.
func IsDistribution(by query.Fields) bool {
	return slices.ContainsFunc(by, func(f query.Field) bool { return f.Type == query.Bin || f == query.TimesField })
}
