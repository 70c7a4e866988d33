package plan

import (
	"fmt"
	"strings"

	"footfall/query"
)

var functions = map[query.Aggregate]string{
	query.Count: "count", query.Distinct: "uniqExact", query.Sum: "sum", query.Mean: "avg",
	query.Percentile: "quantileExactInclusive", query.Min: "min", query.Max: "max",
}

// Aggregate is SQL that measures those of a group's rows that the metric selects.
func (p *Plan) Aggregate(metric query.Metric) string {
	function, argument := p.function(metric)
	filters := metric.Events.Conditions()
	if unit := metric.Measure.Unit; unit == query.Users || unit == query.Sessions {
		filters = filters.With(query.Holds("user != 0"))
	}
	if len(filters) == 0 {
		return finish(metric.Measure, function("", argument))
	}
	return finish(metric.Measure, function("If", strings.TrimPrefix(argument+", ", ", ")+p.Where(filters)))
}

// function returns a way to call the metric's aggregate function with a combinator, and what it aggregates.
func (p *Plan) function(metric query.Metric) (call func(combinator, arguments string) string, argument string) {
	measure, level := metric.Measure, ""
	switch measure.Aggregate {
	case query.Count:
	case query.Distinct:
		argument = p.Value(query.Field(measure.Unit))
	case query.Min, query.Max:
		argument = p.Value(metric.Field)
	case query.Percentile:
		argument, level = "toFloat64("+p.exactNumber(metric.Field)+")", fmt.Sprintf("(%v)", measure.Level)
	default:
		argument = p.exactNumber(metric.Field)
	}
	return func(combinator, arguments string) string {
		return functions[measure.Aggregate] + combinator + level + "(" + arguments + ")"
	}, argument
}

func finish(measure query.Measure, amount string) string {
	switch measure.Aggregate {
	case query.Sum:
		return "ifNull(" + amount + ", 0)"
	case query.Percentile: // interpolating leaves noise in the last digits
		return "round(" + amount + ", 9)"
	}
	return amount
}
