package views

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/report/experiment"
	"footfall/web"
)

// analysisParams have the controls that their kinds give them.
var analysisParams = []string{"effect", "split", "test", "adjust"}

// goalBuilder is the data of the "experiment-builder" template.
type goalBuilder struct {
	*metricBuilder
	// Design says which experiment this is.
	Design []*web.Block
}

func experimentBuilder(ctx context.Context, r *web.Result) (*web.Block, error) {
	metrics, err := newMetricBuilder(ctx, r)
	if err != nil {
		return nil, err
	}
	b := goalBuilder{metricBuilder: metrics}
	for i := range b.Metrics {
		offerGoalMeasures(&b.Metrics[i])
	}
	if b.Design, err = designControls(ctx, r); err != nil {
		return nil, err
	}
	b.Options = []*web.Block{windowControl(r)}
	for _, name := range analysisParams {
		b.Options = append(b.Options, r.Controls().For(name))
	}
	return web.NewBlock("experiment-builder", b), nil
}

func offerGoalMeasures(row *rowControls) {
	if row.Counts, row.Measures = nil, nil; row.Saved != "" {
		return
	}
	for _, name := range experiment.Measures {
		measure, _ := query.FindMeasure(name)
		row.Counts = append(row.Counts, web.Option{
			Label: row.T(measure.Label), URL: row.Link(row.Param("measure"), name), Current: measure == row.Measure,
		})
	}
}

func designControls(ctx context.Context, r *web.Result) (controls []*web.Block, _ error) {
	all, err := listExperiments(ctx, r)
	if err != nil {
		return nil, err
	}
	open := func(name, value string) string {
		return web.WithQuery(r.ProjectURL("/"+r.Report.Name), url.Values{name: {value}})
	}
	var choices []web.Option
	for _, found := range all {
		choices = append(choices, web.Option{
			Label: found.Name, URL: open("experiment", found.Name), Current: found.Name == r.Get("experiment"),
		})
	}
	if choices != nil {
		byHand := web.Option{Label: r.T("Another event"), URL: open(byHandParam, "true"), Current: isByHand(&r.State)}
		controls = append(controls, menuOf(r, "experiment", append(choices, byHand)))
	}
	if r.Get("experiment") == "" {
		controls = append(controls, r.Controls().For("exposure"), r.Controls().For("variant"))
	}
	if r.HasRows() {
		var variants []web.Option
		for i, row := range resultsByGoal(r)[0] {
			variants = append(variants, web.Option{Label: row.Variant, URL: r.Link("control", row.Variant), Current: i == 0})
		}
		controls = append(controls, menuOf(r, "control", variants))
	}
	return controls, nil
}

func menuOf(r *web.Result, name string, options []web.Option) *web.Block {
	param, _ := r.Report.Param(name)
	return web.NewBlock("control-menu", &web.Control{State: &r.State, Param: param, Options: options})
}

// windowControl has a choice for no window, which the usual control of a duration lacks.
func windowControl(r *web.Result) *web.Block {
	lengths, options := []string{"", "1h", "1d", "3d", "7d", "14d", "30d"}, []web.Option{}
	if !slices.Contains(lengths, r.Get("window")) {
		lengths = append(lengths, r.Get("window"))
	}
	for _, length := range lengths {
		options = append(options, web.Option{
			Label: cmp.Or(r.Length(length), r.T("No limit")), URL: r.Link("window", length), Current: length == r.Get("window"),
		})
	}
	return menuOf(r, "window", options)
}

// goalName is a goal in the reader's words. Whether users did it needs no measure.
func goalName(r *web.Result, place int) string {
	row := rowsOf(&r.State).metrics[place]
	switch {
	case row.get("name") != "":
		return summaryOf(r).Goals[place].Label
	case row.get("saved") != "" || row.measure().Aggregate == query.Sum:
		return metricName(&r.State, row)
	}
	isCount := row.measure().Aggregate == query.Count
	if row["measure"] = nil; len(row["event"]) == 0 {
		row["event"] = []string{r.T("Any event")}
	}
	name := metricName(&r.State, row)
	if isCount {
		return r.T("%[1]s (%[2]s)", name, r.T("Events"))
	}
	return name
}
