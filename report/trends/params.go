package trends

import (
	"fmt"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/report"
)

// MaxMetrics bounds a trend's metrics, and also its formulas.
const MaxMetrics = 10

// Numbered names a parameter or a column of a metric or a formula, counted from 0. The first has no number, except
// on its filters, since plain filter applies to all.
func Numbered(name string, place int) string {
	if place == 0 && name != "filter" && name != "any" {
		return name
	}
	return fmt.Sprint(name, place+1)
}

var metricParams = []report.Param{
	{Name: "event", Label: "Events", Kind: report.EventParam, Repeated: true, Help: "The events to count. All by default."},
	{
		Name: "measure", Label: "Measure", Kind: report.ChoiceParam, Default: "events", Choices: query.MeasureNames(),
		Help: "What to compute for each period.",
	},
	{
		Name: "field", Label: "Of", Kind: report.FieldParam, Default: "value",
		Help: "The field that is added up, averaged or otherwise measured.",
	},
	{
		Name: "filter", Label: "Metric filter", Kind: report.FilterParam, Repeated: true,
		Help: "field:op:value, which only this metric's events must match.",
	},
	{
		Name: "first", Label: "First time ever", Kind: report.BooleanParam, Default: "false",
		Help: "Count only each user's first such event ever.",
	},
	{Name: "saved", Label: "Saved metric", Kind: report.TextParam, Help: "A saved metric, in place of events and a measure."},
	{Name: "name", Label: "Name", Kind: report.TextParam, Help: "What to call the metric."},
	{Name: "format", Label: "Show as", Kind: report.ChoiceParam, Choices: query.FormatNames, Help: formatHelp},
}

const formatHelp = "How pages show the figure. Money is in the project's currency, and time in seconds."

var formulaParams = []report.Param{
	{Name: "formula_name", Label: "Name", Kind: report.TextParam, Help: "What to call the formula."},
	{Name: "formula_format", Label: "Show as", Kind: report.ChoiceParam, Choices: query.FormatNames, Help: formatHelp},
}

// MetricParams declares the parameters of all metrics and formulas.
func MetricParams() (params []report.Param) {
	numbered := func(group []report.Param) {
		for place := range MaxMetrics {
			for _, param := range group {
				param.Name, param.Sequel = Numbered(param.Name, place), place > 0
				params = append(params, param)
			}
		}
	}
	numbered(metricParams)
	params = append(params, report.Param{
		Name: "formula", Label: "Formula", Kind: report.TextParam, Repeated: true,
		Help: "Arithmetic on the metrics A to J, such as (A-B)/C. The second metric's parameters are event2, measure2, " +
			"filter2 and so on, and the second formula's formula_name2 and formula_format2.",
	})
	numbered(formulaParams)
	return params
}

// ParamsOf names the parameters of one metric.
func ParamsOf(place int) []string {
	names := []string{Numbered("any", place)}
	for _, param := range metricParams {
		names = append(names, Numbered(param.Name, place))
	}
	return names
}

// CountMetrics says how many metrics some parameters describe. There is always one.
func CountMetrics(values url.Values) int {
	count := MaxMetrics
	for count > 1 && !slices.ContainsFunc(ParamsOf(count-1), func(name string) bool { return values.Get(name) != "" }) {
		count--
	}
	return count
}
