package why

import (
	"slices"

	"footfall/query"
)

// term is a multiple of a metric that adds up over groups. Without a metric it is a constant.
type term struct {
	metric *query.Metric
	times  float64
}

type terms []term

var one = terms{{times: 1}}

func (t terms) isConstant() bool { return len(t) == 1 && t[0].metric == nil }

func (t terms) hasConstant() bool {
	return slices.ContainsFunc(t, func(t term) bool { return t.metric == nil })
}

func (t terms) plus(times float64, others terms) terms {
	sum := slices.Clone(t)
	for _, other := range others {
		at := slices.IndexFunc(sum, func(t term) bool { return t.metric == other.metric })
		if at < 0 {
			at, sum = len(sum), append(sum, term{metric: other.metric})
		}
		sum[at].times += times * other.times
	}
	return slices.DeleteFunc(sum, func(t term) bool { return t.times == 0 })
}

// product is false where a metric would be multiplied by another.
func product(a, b terms) (terms, bool) {
	if a.isConstant() {
		a, b = b, a
	}
	if !b.isConstant() {
		return nil, len(a) == 0 || len(b) == 0
	}
	return terms{}.plus(b[0].times, a), true
}

// quotient is the form of every figure that can be split. An amount has a lower side of one.
type quotient struct{ upper, lower terms }

func (q quotient) isRatio() bool { return !q.lower.isConstant() }

var errUnsplittable = query.Problemf(
	"this formula cannot be split among groups; use a sum of metrics, or one such sum divided by another")

// CanSplit reports whether a figure can be explained.
func CanSplit(f *query.Formula) bool {
	_, err := quotientOf(f)
	return err == nil
}

// quotientOf rewrites a formula, or says why it cannot be split.
func quotientOf(f *query.Formula) (quotient, error) {
	q, err := rewritten(f)
	if err != nil {
		return q, err
	}
	if !q.isRatio() {
		q = quotient{terms{}.plus(1/q.lower[0].times, q.upper), one}
	}
	if len(q.upper) == 0 || len(q.lower) == 0 || q.upper.hasConstant() || q.isRatio() && q.lower.hasConstant() {
		return q, errUnsplittable
	}
	return q, nil
}

func rewritten(f *query.Formula) (quotient, error) {
	if f.Metric != nil {
		return ofMetric(f.Metric)
	} else if f.Operator == "" {
		return quotient{terms{}.plus(f.Number, one), one}, nil
	}
	left, err := rewritten(f.Left)
	if err != nil {
		return left, err
	}
	right, err := rewritten(f.Right)
	if err != nil {
		return right, err
	}
	return left.combined(f.Operator, right)
}

func (q quotient) combined(operator string, other quotient) (quotient, error) {
	linear, sign := true, map[string]float64{"+": 1, "-": -1}[operator]
	times := func(a, b terms) terms {
		result, ok := product(a, b)
		linear = linear && ok
		return result
	}
	switch alike := slices.Equal(q.lower, other.lower); {
	case operator == "*":
		q = quotient{times(q.upper, other.upper), times(q.lower, other.lower)}
	case operator == "/":
		q = quotient{times(q.upper, other.lower), times(q.lower, other.upper)}
	case alike:
		q.upper = q.upper.plus(sign, other.upper)
	default:
		q = quotient{times(q.upper, other.lower).plus(sign, times(other.upper, q.lower)), times(q.lower, other.lower)}
	}
	if !linear {
		return q, errUnsplittable
	}
	return q, nil
}

// ofMetric takes an average as a sum over the number of its values, for which the average itself stands.
func ofMetric(metric *query.Metric) (quotient, error) {
	switch aggregate := metric.Measure.Aggregate; {
	case aggregate == query.Mean:
		sum := *metric
		sum.Measure, _ = query.FindMeasure("sum")
		return quotient{terms{{&sum, 1}}, terms{{metric, 1}}}, nil
	case !metric.Measure.Additive():
		return quotient{}, query.Problemf(
			"a percentile, minimum or maximum cannot be split among groups; use a count, a sum, an average or a ratio")
	case aggregate == query.DistinctValues && metric.Field.Type == query.List:
		return quotient{}, query.Problemf("the distinct values of a list cannot be split among groups")
	}
	return quotient{terms{{metric, 1}}, one}, nil
}
