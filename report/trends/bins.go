package trends

import (
	"cmp"
	"context"
	"math"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// The values of bins that are no edges.
const (
	AutoBins = "auto"
	NoBins   = "none"
)

// applyBins groups the breakdown's first number. Chosen edges are written into the request, so that the period before
// and the people behind a count get the same ones.
func applyBins(ctx context.Context, q *report.Query) (err error) {
	text := cmp.Or(q.Text("bins"), NoBins)
	at := slices.IndexFunc(q.Plan.By, func(f query.Field) bool { return f.Type.Numeric() })
	if at < 0 && text != AutoBins { // a property that has no values yet, or mostly text
		at = slices.IndexFunc(q.Plan.By, func(f query.Field) bool { return f.IsProperty() && f.Type == query.Text })
	}
	var bins query.Bins
	switch {
	case text == NoBins || text == AutoBins && at < 0:
		return nil
	case at < 0:
		return query.Problemf("needs a number in the breakdown")
	case text == AutoBins:
		bins, err = evenBins(ctx, q, q.Plan.By[at])
		q.Pin("bins", cmp.Or(bins.String(), NoBins))
	default:
		bins, err = query.ParseBins(text)
	}
	if len(bins) > 0 {
		by := slices.Clone(q.Plan.By)
		if !by[at].Type.Numeric() {
			by[at].Type = query.Number
		}
		by[at] = bins.Of(by[at])
		q.Plan = q.Plan.GroupedBy(by...)
	}
	return err
}

// evenBins spans the lowest 99% of a number's values, so that an outlier does not push all others into one bin.
func evenBins(ctx context.Context, q *report.Query, number query.Field) (query.Bins, error) {
	t, err := newTrend(ctx, q)
	if err != nil {
		return nil, err
	}
	sql, err := spreadSQL(ctx, q.Plan, t.metrics, number)
	if err != nil {
		return nil, err
	}
	var low, high, sum float64
	err = q.Plan.Scan(ctx, sql, &low, &high, &sum)
	return query.EvenBins(low, high, low == math.Floor(low) && sum == math.Floor(sum)), err
}

// spreadSQL gives a number's least value, its 99th percentile, and its sum, which tells whether all are whole.
func spreadSQL(ctx context.Context, p *plan.Plan, metrics []*query.Metric, number query.Field) (string, error) {
	if number == query.TimesField {
		rows, err := p.GroupedBy(number).MetricRows(ctx, *metrics[0])
		return p.SQL("SELECT toFloat64(min($times)), toFloat64(quantileExact(0.99)($times)), toFloat64(0) FROM ($rows)",
			plan.Parts{"rows": rows, "times": plan.Alias(0)}), err
	}
	var selectors []query.EventSelector
	for _, metric := range metrics {
		selectors = append(selectors, metric.Events)
	}
	var spread []*query.Metric
	for _, name := range []string{"min", "p99", "sum"} {
		measure, _ := query.FindMeasure(name)
		spread = append(spread, &query.Metric{Events: query.Union(selectors...), Measure: measure, Field: number})
	}
	amounts, err := p.GroupedBy().Per(query.Whole).Amounts(ctx, spread, plan.Measuring{})
	parts := plan.Parts{"amounts": amounts}
	for i, name := range []string{"low", "high", "sum"} {
		parts[name] = "ifNull(toFloat64(" + plan.FormulaSQL(&query.Formula{Metric: spread[i]}, spread) + "), 0)"
	}
	return p.SQL("SELECT $low, $high, $sum FROM ($amounts)", parts), err
}
