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
	"footfall/report/users"
)

// Metric is a figure whose change the report explains.
type Metric struct {
	Name string
	// Report is the one that defines the figure, and Params are those of its parameters that apply.
	Report *report.Report
	Params []string
	Column report.Column

	count func(context.Context, *report.Query, *period) error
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
		Name: "retention", Report: &users.Retention, Params: []string{"kind", "mode", "start", "return"},
		Column: report.Column{Label: "Day-1 retention", Type: report.Rate}, count: countRetained, list: listCohorts,
	},
	{
		Name: "funnel", Report: &funnel.Report,
		Params: append([]string{"step", "window", "order", "exclude", "hold"}, stepParams()...),
		Column: report.Column{Label: "Conversion", Type: report.Rate}, count: countConverted, list: listEntrants,
	},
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
			if param, declared := metric.Report.Param(name); declared { // an any-of group comes with its filter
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
}

func run(ctx context.Context, q *report.Query) (*report.Table, error) {
	w, err := parse(q)
	if err != nil {
		return nil, err
	}
	if w.cells, err = w.metric.compare(ctx, w.before, w.q); err != nil {
		return nil, err
	}
	return w.table(), nil
}

// parse reads the question, and counts nothing yet.
func parse(q *report.Query) (w *explanation, err error) {
	for _, other := range Metrics {
		if i := slices.IndexFunc(other.Params, q.Given); i >= 0 && other.Name != q.Text("metric") {
			return nil, query.Invalid(other.Params[i], "needs metric=%s", other.Name)
		}
	}
	dims := q.Fields("dims")
	if len(dims) == 0 {
		return nil, query.Invalid("dims", "needs at least one dimension")
	}
	w = &explanation{q: q.Using(q.Plan.GroupedBy(dims...))}
	w.metric = FindMetric(q.Text("metric"))
	for _, dim := range dims {
		// A filter on any other field would not give the row's own users, and the groups of a list overlap.
		if dim.Type == query.List {
			return nil, query.Invalid("dims", "%s is a list, whose groups overlap; use another field", dim.Name)
		} else if !dim.Dimension {
			return nil, query.Invalid("dims", "%s is no dimension; use one such as os, version, channel, city or user.NAME",
				dim.Name)
		}
		w.isVersion = append(w.isVersion, dim.Type == query.Version)
	}
	w.before, err = baseline(w.q)
	return w, err
}
