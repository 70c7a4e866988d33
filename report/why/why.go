// Package why holds the report that explains a change.
package why

import (
	"context"
	"slices"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/funnel"
	"footfall/report/trends"
	"footfall/report/users"
)

// Metric is a figure whose change the report explains.
type Metric struct {
	Name string
	// Report is the one that defines the figure, and Params are those of its parameters that apply.
	Report *report.Report
	Params []string
	Column report.Column

	isRatio bool
	count   func(context.Context, *report.Query, *period) error
	// list gives the users whom count counts.
	list func(context.Context, *report.Query, visitor) error
}

// Metrics lists them, the usual one first.
var Metrics = []Metric{
	{
		Name: "active", Report: &users.Active, Column: report.Column{Label: "Active users", Type: report.Integer},
		count: countUsers((*plan.Plan).Earliest), list: listUsers((*plan.Plan).Earliest),
	},
	{
		Name: "new", Report: &users.Active, Column: report.Column{Label: "New users", Type: report.Integer},
		count: countUsers((*plan.Plan).Newcomers), list: listUsers((*plan.Plan).Newcomers),
	},
	{
		Name: "retention", Report: &users.Retention,
		Params: []string{"kind", "mode", "start", "start_filter", "start_any", "return", "return_filter", "return_any"},
		Column: report.Column{Label: "Day-1 retention", Type: report.Rate}, isRatio: true,
		count: countRetained, list: listCohorts,
	},
	{
		Name: "funnel", Report: &funnel.Report,
		Params: append([]string{"step", "window", "order", "exclude", "hold", "optional"}, stepParams()...),
		Column: report.Column{Label: "Conversion", Type: report.Rate}, isRatio: true,
		count: countConverted, list: listEntrants,
	},
	{Name: Trend, Report: &trends.Report, Params: trendParams()},
}

// FindMetric returns the metric with a name, or else the usual one.
func FindMetric(name string) Metric {
	return Metrics[max(slices.IndexFunc(Metrics, func(m Metric) bool { return m.Name == name }), 0)]
}

func stepParams() (names []string) {
	for step := 1; step <= funnel.MaxSteps; step++ {
		names = append(names, funnel.StepParams(step)...)
	}
	return names
}

// Report compares two periods.
var Report = report.Report{
	Name: "why", Title: "Why did it change?",
	Summary: "The groups of users that explain the difference between two periods.",
	Params:  params(), Run: run, People: counts,
}

func params() []report.Param {
	var names []string
	var borrowed []report.Param
	for _, metric := range Metrics {
		names = append(names, metric.Name)
		for _, name := range metric.Params {
			param, declared := metric.Report.Param(name) // an any-of group comes with its filter
			if declared && !slices.ContainsFunc(borrowed, func(p report.Param) bool { return p.Name == name }) {
				borrowed = append(borrowed, param)
			}
		}
	}
	return slices.Concat(report.RangeParams, []report.Param{
		report.FilterBy,
		{
			Name: "metric", Label: "Explain", Kind: report.ChoiceParam, Default: names[0], Choices: names,
			Help: "The figure whose change is explained.",
		},
		{
			Name: "baseline", Label: "Baseline", Kind: report.DateParam,
			Help: "First day of an earlier range of the same length. By default, the range just before.",
		},
		{
			Name: "dims", Label: "Dimensions", Kind: report.FieldsParam, Default: "os,version,channel,country", Max: 6,
			Help: "Up to six dimensions in which to look for causes.",
		},
	}, borrowed)
}

// Totals is the change that a why table explains. It stands in Meta.Extra as "totals".
type Totals struct {
	Before       any          `json:"before"`
	Now          any          `json:"now"`
	UsersBefore  int64        `json:"users_before"`
	UsersNow     int64        `json:"users_now"`
	BaselineFrom calendar.Day `json:"baseline_from"`
	BaselineTo   calendar.Day `json:"baseline_to"`
	// Notable is false if chance alone often makes a change of this size.
	Notable bool `json:"notable"`
	// MixEffect and RateEffect add up to the change of a trend's ratio or average.
	MixEffect  any `json:"mix_effect,omitempty"`
	RateEffect any `json:"rate_effect,omitempty"`
	// Column describes the figure.
	Column report.Column `json:"-"`
	// Filterable names the dimensions on which a filter in the metric's own report selects a row's group.
	Filterable []string `json:"-"`
}

func run(ctx context.Context, q *report.Query) (*report.Table, error) {
	w, err := parse(ctx, q)
	if err != nil {
		return nil, err
	}
	if w.cells, err = w.metric.compare(ctx, w.before, w.q); err != nil {
		return nil, err
	}
	return w.table(), nil
}

// parse reads the question, and counts nothing yet.
func parse(ctx context.Context, q *report.Query) (w *explanation, err error) {
	w = &explanation{q: q.Using(q.Plan.GroupedBy(q.Fields("dims")...))}
	if w.metric, err = readMetric(ctx, q); err != nil {
		return nil, err
	}
	if len(w.q.Plan.By) == 0 {
		return nil, query.Invalid("dims", "needs at least one dimension")
	}
	for _, dim := range w.q.Plan.By {
		if dim.Type == query.List {
			return nil, query.Invalid("dims", "%s is a list, whose groups overlap; use another field", dim.Name)
		} else if !dim.IsStoredAsText() {
			return nil, query.Invalid("dims", "%s is a measurement; group its values with a computed property", dim.Name)
		}
		w.isVersion = append(w.isVersion, dim.Type == query.Version)
	}
	w.before, err = baseline(w.q)
	return w, err
}

func readMetric(ctx context.Context, q *report.Query) (Metric, error) {
	metric := FindMetric(q.Text("metric"))
	for _, other := range Metrics {
		for _, name := range other.Params {
			if q.Given(name) && !slices.Contains(metric.Params, name) {
				return metric, query.Invalid(name, "needs metric=%s", other.Name)
			}
		}
	}
	if metric.Name == Trend {
		return readTrend(ctx, q, metric)
	}
	return metric, nil
}
