package report

import (
	"context"
	"slices"
	"strings"

	"footfall/calendar"
)

// WhyMetric is a figure whose change the why report explains.
type WhyMetric struct {
	// Report is the one that defines the figure, and Params are those of its parameters that apply.
	Report string
	Params []string
	Column Column

	count func(context.Context, *Query, *whyPeriod) error
	// list gives the users whom count counts.
	list func(context.Context, *Query, whyVisitor) error
}

// WhyMetrics holds the metrics by name.
var WhyMetrics = map[string]WhyMetric{
	"active": {
		Report: "active", Column: Column{Label: "Active users", Type: Integer},
		count: countUsers((*Query).Earliest), list: listUsers((*Query).Earliest),
	},
	"new": {
		Report: "active", Column: Column{Label: "New users", Type: Integer},
		count: countUsers((*Query).Newcomers), list: listUsers((*Query).Newcomers),
	},
	"retention": {
		Report: "retention", Params: []string{"kind", "mode", "start", "return"},
		Column: Column{Label: "Day-1 retention", Type: Rate}, count: countRetained, list: listCohorts,
	},
	"funnel": {
		Report: "funnel", Params: append([]string{"step", "window", "order", "exclude", "hold"}, stepFilters()...),
		Column: Column{Label: "Conversion", Type: Rate}, count: countConverted, list: listEntrants,
	},
}

func stepFilters() (names []string) {
	for step := range MaxSteps {
		names = append(names, StepFilter(step+1))
	}
	return names
}

// The reports whose parameters are borrowed here have registered by now, since files start in order of name.
func init() {
	metrics := []string{"active", "new", "retention", "funnel"}
	params := slices.Concat(RangeParams, []Param{
		FilterBy,
		{Name: "metric", Label: "Explain", Kind: ChoiceParam, Default: "active", Choices: metrics, Help: "The figure whose change is explained."},
		{Name: "baseline", Label: "Baseline", Kind: DateParam, Help: "First day of an earlier range of the same length. By default, the range just before."},
		{Name: "dims", Label: "Dimensions", Kind: FieldsParam, Default: "os,version,channel,country", Max: 6, Help: "Up to six dimensions in which to look for causes."},
	})
	for _, metric := range metrics {
		for _, name := range WhyMetrics[metric].Params {
			param, _ := Find(WhyMetrics[metric].Report).Param(name)
			params = append(params, param)
		}
	}
	Register(Report{
		Name: "why", Title: "Why did it change?", Group: Users, Position: 35,
		Summary: "The groups of users that explain the difference between two periods.",
		Params:  params, Run: why, People: whyCounts,
	})
}

// WhyTotals is the change that a why table explains. It stands in Meta.Extra as "totals".
type WhyTotals struct {
	Before       any          `json:"before"`
	Now          any          `json:"now"`
	UsersBefore  int64        `json:"users_before"`
	UsersNow     int64        `json:"users_now"`
	BaselineFrom calendar.Day `json:"baseline_from"`
	BaselineTo   calendar.Day `json:"baseline_to"`
	// Notable is false if chance alone often makes a change of this size.
	Notable bool `json:"notable"`
}

func why(ctx context.Context, q *Query) (*Table, error) {
	w, err := askWhy(q)
	if err != nil {
		return nil, err
	}
	if w.whyCells, err = w.metric.compare(ctx, w.before, w.q); err != nil {
		return nil, err
	}
	return w.table(), nil
}

// askWhy reads the question, and counts nothing yet.
func askWhy(q *Query) (*whyTable, error) {
	dims, err := whyDimensions(q)
	if err != nil {
		return nil, err
	}
	for name, other := range WhyMetrics {
		if i := slices.IndexFunc(other.Params, q.Given); i >= 0 && name != q.Text("metric") {
			return nil, Invalid(other.Params[i], "needs metric=%s", name)
		}
	}
	w := &whyTable{metric: WhyMetrics[q.Text("metric")], q: q.With(func(now *Query) { now.By = dims })}
	for _, dim := range dims {
		w.isVersion = append(w.isVersion, strings.HasSuffix(dim.Name, "version"))
	}
	w.before, err = w.q.baseline()
	return w, err
}

// whyDimensions refuses other fields, since a filter on those would not give the row's own users.
func whyDimensions(q *Query) ([]Field, error) {
	dims, err := q.FieldsOf("dims")
	if err != nil {
		return nil, err
	}
	if len(dims) == 0 {
		return nil, Invalid("dims", "needs at least one dimension")
	}
	for _, dim := range dims {
		if !dim.Dimension || dim.Type != Text {
			return nil, Invalid("dims", "%s is no dimension; use one such as os, version, channel, city or user.NAME", dim.Name)
		}
	}
	return dims, nil
}

// baseline is the previous period, moved to the day that the request names.
func (q *Query) baseline() (*Query, error) {
	before := q.previous()
	if !q.Given("baseline") {
		return before, nil
	}
	from, _ := calendar.ParseDay(q.Text("baseline"))
	if from > before.From {
		return nil, Invalid("baseline", "must be %s or earlier, so that its days end before the range begins", before.From)
	}
	shift := from - before.From
	before.From, before.To = from, before.To+shift
	if !before.cutoff.IsZero() {
		before.cutoff = before.cutoff.AddDate(0, 0, int(shift))
	}
	return before, nil
}
