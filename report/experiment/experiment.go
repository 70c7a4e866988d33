// Package experiment holds the report that compares the variants of an experiment.
package experiment

import (
	"context"
	"slices"
	"strings"

	"footfall/report"
	"footfall/report/trends"
)

// MaxVariants bounds an experiment's variants.
const MaxVariants = 20

// Report sets each variant against the control, on each goal.
var Report = report.Report{
	Name: "experiment", Title: "Experiments", Uncompared: true,
	Summary: "Whether a variant changed what users do, by how much, and how sure that is.",
	Params:  slices.Concat(report.RangeParams, []report.Param{report.FilterBy}, params, GoalParams()),
	Choose:  chooseRange, Run: run,
	People: report.People{
		Counts: map[string]string{"units": "Exposed", "converted": "Reached the goal", Mixed: "Saw two variants"},
		Find:   people,
	},
}

// Mixed names the count of those who saw two variants.
const Mixed = "mixed"

var params = []report.Param{
	{Name: "experiment", Label: "Experiment", Kind: report.TextParam,
		Help: "A flag or an experiment in the exposures of PostHog, Mixpanel, Amplitude or Segment."},
	{Name: "exposure", Label: "Exposure", Kind: report.EventParam,
		Help: "For any other experiment, the event with which a user joins. By default, any that has a variant."},
	// As a list of fields, it is one whose values strangers may not be shown.
	{Name: "variant", Label: "Variant", Kind: report.FieldsParam, Max: 1,
		Help: "The field of the exposure that names the variant."},
	{Name: "control", Label: "Control", Kind: report.TextParam,
		Help: "The variant that the others are compared with. By default the one called control, or else the first."},
	{Name: "window", Label: "Conversion window", Kind: report.DurationParam,
		Help: "How long goal events count after a user's first exposure. By default, until the end of the range."},
	{Name: "test", Label: "Test", Kind: report.ChoiceParam, Default: "sequential", Choices: []string{"sequential", "fixed"},
		Help: "sequential stays valid however often you look. fixed is Welch's t-test, for one look on a planned day."},
	{Name: "adjust", Label: "Adjust for the past", Kind: report.BooleanParam, Default: "true",
		Help: "Narrows the intervals with each user's same metric from before the exposure (CUPED)."},
	{Name: "lookback", Label: "Past", Kind: report.DurationParam, Default: "14d",
		Help: "How far before a user's first exposure the adjustment looks."},
	{Name: "split", Label: "Planned split", Kind: report.TextParam, Default: equalSplit,
		Help: "The variants' weights, such as control:90,test:10. Equal by default."},
	{Name: "effect", Label: "Lift to detect, %", Kind: report.IntegerParam, Default: "10", Min: 1, Max: 1000,
		Help: "The smallest lift that matters, in per cent. The days still needed are for a lift of this size."},
}

// Measures lists those that a goal can have, the usual one first.
var Measures = []string{"users", "events", "sum"}

// GoalParams declares the goals, which are the metrics of a trend without its formulas.
func GoalParams() (goals []report.Param) {
	for _, param := range trends.MetricParams() {
		switch strings.TrimRight(param.Name, "0123456789") {
		case "formula", "formula_name", "formula_format":
			continue
		case "measure":
			param.Default, param.Choices = Measures[0], Measures
			param.Help = "For each user: whether they did it, how often, or the sum of a field."
		}
		goals = append(goals, param)
	}
	return goals
}

func run(ctx context.Context, q *report.Query) (*report.Table, error) {
	d, err := parse(ctx, q)
	if err != nil {
		return nil, err
	}
	counted, err := d.count(ctx)
	if err != nil {
		return nil, err
	}
	return d.table(counted)
}
