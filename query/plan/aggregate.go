package plan

import (
	"fmt"
	"strings"

	"footfall/query"
)

var functions = map[query.Aggregate]string{
	query.Count: "count", query.Distinct: "uniqExact", query.DistinctValues: "uniqExact", query.Sum: "sum",
	query.Mean: "avg", query.Percentile: "quantileExactInclusive", query.Min: "min", query.Max: "max",
}

// Aggregate is SQL that measures those of a group's rows that the metric selects.
func (p *Plan) Aggregate(metric query.Metric) string {
	filters, condition := metric.Events.Conditions(), ""
	if len(filters) > 0 {
		condition = p.Where(filters)
	}
	return newCall(metric, p.argument(metric), condition).whole()
}

// argument is SQL for what a metric aggregates. It is empty for a count.
func (p *Plan) argument(metric query.Metric) string {
	switch field := metric.Field; metric.Measure.Aggregate {
	case query.Count:
		return ""
	case query.Distinct:
		return p.Value(query.Field(metric.Measure.Unit))
	case query.DistinctValues:
		if field.Type == query.List {
			return "arrayFilter(element -> element != '', " + elementsSQL(p.key(field)) + ")"
		}
		return "nullIf(CAST(" + TextSQL(p.key(field)) + " AS String), '')"
	case query.Percentile:
		return "toFloat64(" + p.exactNumber(field) + ")"
	case query.Min, query.Max:
		if field.Name == "" { // a report's own column, such as a day
			return field.Source
		}
	}
	return p.exactNumber(metric.Field)
}

// call is a call of an aggregate function.
type call struct {
	measure                query.Measure
	name, level, arguments string
	// pick takes the call's own result from those of a shared one.
	pick string
}

// newCall measures an argument over the rows that meet a condition, which may be empty.
func newCall(metric query.Metric, argument, condition string) call {
	measure := metric.Measure
	c := call{measure: measure, name: functions[measure.Aggregate], arguments: argument}
	if measure.Aggregate == query.DistinctValues && metric.Field.Type == query.List {
		c.name += "Array"
	}
	if measure.Aggregate == query.Percentile {
		c.level = fmt.Sprintf("(%v)", measure.Level)
	}
	if measure.Unit == query.Users || measure.Unit == query.Sessions {
		condition = strings.TrimSuffix("user != 0 AND "+condition, " AND ")
	}
	if condition != "" {
		c.name, c.arguments = c.name+"If", strings.TrimPrefix(argument+", ", ", ")+condition
	}
	return c
}

// sharePercentiles lets the percentiles of the same values come from one copy of them.
func sharePercentiles(calls []call) {
	sharing := map[string][]*call{}
	for i, c := range calls {
		if c.measure.Aggregate == query.Percentile {
			sharing[c.arguments] = append(sharing[c.arguments], &calls[i])
		}
	}
	for _, alike := range sharing {
		if len(alike) == 1 {
			continue
		}
		var levels []string
		for _, c := range alike {
			levels = append(levels, fmt.Sprint(c.measure.Level))
		}
		for i, c := range alike {
			c.name = strings.Replace(c.name, "quantile", "quantiles", 1)
			c.level, c.pick = "("+strings.Join(levels, ", ")+")", fmt.Sprintf("[%d]", i+1)
		}
	}
}

func (c call) whole() string { return c.finished(c.name + c.level + "(" + c.arguments + ")") }

// state and merged make the call in two steps.
func (c call) state() string { return c.name + "State" + c.level + "(" + c.arguments + ")" }

func (c call) merged(state string) string {
	return c.finished(c.name + "Merge" + c.level + "(" + state + ")")
}

func (c call) finished(amount string) string {
	switch c.measure.Aggregate {
	case query.Sum:
		return "ifNull(" + amount + ", 0)"
	case query.Percentile: // interpolating leaves noise in the last digits
		if c.pick != "" { // a list of percentiles has no nulls
			amount = "if(isNaN(" + amount + c.pick + "), NULL, " + amount + c.pick + ")"
		}
		return "round(" + amount + ", 9)"
	}
	return amount
}
