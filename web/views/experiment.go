package views

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"regexp"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/report/experiment"
	"footfall/report/trends"
	"footfall/web"
	"footfall/workspace"
)

// The page's own parameters: the letter of the goal that is drawn, and the wish to name an exposure by hand.
const drawnGoalParam, byHandParam = "goal", "by_hand"

func experimentView() web.View {
	view := web.View{
		PageParams: []string{drawnGoalParam, byHandParam},
		Labels:     map[string]string{"test=sequential": "Look daily", "test=fixed": "Look once"},
		Empty:      "Nobody was exposed to a variant on these days.",
		Intro:      experimentIntro, Controls: experimentBuilder, Chart: experimentFinding, Table: experimentResults,
		Panels:      map[string]web.Part{"verdict": experimentVerdict},
		DescribeKey: describeExperimentKey, Caption: experimentCaption,
		ChartsWholeRange: true, KeepsDates: true,
	}
	view.Hidden = append([]string{"experiment", "exposure", "variant", "control", "window", "lookback"}, analysisParams...)
	for _, param := range experiment.GoalParams() {
		view.Hidden = append(view.Hidden, param.Name)
	}
	return view
}

func describeExperimentKey(count web.PeopleCount, key web.Key, fact *web.Option) {
	switch {
	case key.Column == "variant":
		fact.Field = count.T("Variant")
	case key.Column == "goal" && count.Column == "converted":
		fact.Field = count.T("Goal")
	case key.Column == "goal":
		*fact = web.Option{}
	}
}

func experimentCaption(r *web.Result) []string {
	return []string{cmp.Or(r.Get("experiment"), r.Names().Field(r.Get("variant")))}
}

func listExperiments(ctx context.Context, r *web.Result) (experiment.Experiments, error) {
	return experiment.List(ctx, report.Request{Project: r.Project, Now: r.Now})
}

func isByHand(s *web.State) bool { return s.Get("variant")+s.Get("exposure")+s.Get(byHandParam) != "" }

// experimentIntro completes the address, so that the page opens on a finding. It asks only for what it cannot find.
func experimentIntro(ctx context.Context, r *web.Result) (_ *web.Block, err error) {
	if r.Extent.Empty() {
		return web.NewBlock("no-data-card", r), nil
	}
	if !isByHand(&r.State) {
		err = chooseExperiment(ctx, r)
	}
	if err == nil && !hasGoal(r.Params) {
		err = chooseGoals(ctx, r)
	}
	for place := range trends.CountMetrics(r.Params) { // the builder's rows would take it for a count of events
		if r.Get(trends.Numbered("saved", place)) == "" {
			suggestParams(r, url.Values{trends.Numbered("measure", place): {experiment.Measures[0]}})
		}
	}
	if err != nil || r.Get("experiment")+r.Get("variant") != "" {
		return nil, err
	}
	return web.NewBlock("experiment-intro", isByHand(&r.State)), nil
}

// suggestParams adds the parameters that the address does not name.
func suggestParams(r *web.Result, suggested url.Values) {
	r.Params = web.Changed(r.Params)
	for name, values := range suggested {
		if r.Params.Get(name) == "" && r.Report.Takes(name) {
			r.Params[name], r.Values[name] = values, values
		}
	}
}

// chooseExperiment takes the latest if none is named, and its own days if none are.
func chooseExperiment(ctx context.Context, r *web.Result) error {
	dated := slices.ContainsFunc(experiment.RangeParams, r.Params.Has)
	if r.Get("experiment") != "" && dated {
		return nil
	}
	all, err := listExperiments(ctx, r)
	if len(all) == 0 {
		return err
	}
	if r.Get("experiment") == "" { // any dates have only come along from another report
		for _, name := range experiment.RangeParams {
			r.Params, r.Values = web.Changed(r.Params, name, ""), web.Changed(r.Values, name, "")
		}
		suggestParams(r, url.Values{"experiment": {all[0].Name}})
		dated = false
	}
	if found := all.Named(r.Get("experiment")); found != nil && !dated {
		suggestParams(r, found.Range(min(r.Extent.Last, r.Today())))
	}
	return nil
}

func hasGoal(params url.Values) bool {
	return trends.CountMetrics(params) > 1 || slices.ContainsFunc(trends.ParamsOf(0), params.Has)
}

var namesPayment = regexp.MustCompile(`(?i)(^|[^a-z])(purchased?|paid|pay|subscribed?|order[ _]?(completed|placed))$`)

// chooseGoals takes the design of a saved report on the experiment, or else an event that is named like a payment.
// It never looks at the results, which would pick a goal that chance has favoured.
func chooseGoals(ctx context.Context, r *web.Result) error {
	if name := r.Get("experiment"); name != "" && !r.Project.TotalsOnly() {
		w, err := workspace.Read(ctx, r.Project)
		if err != nil {
			return err
		}
		for _, saved := range slices.Backward(w.Reports) {
			if values := saved.Values(); saved.Report == r.Report.Name && values.Get("experiment") == name && hasGoal(values) {
				maps.DeleteFunc(values, func(param string, _ []string) bool {
					return param != report.CountBy.Name && slices.Contains(web.ScopeParams, param)
				})
				suggestParams(r, values)
				r.CountIn(r.Get(report.CountBy.Name))
				return nil
			}
		}
	}
	events, err := r.Report.SuggestValues(ctx, report.Request{Project: r.Project, Values: r.Values, Now: r.Now}, "event", "")
	for _, event := range events {
		if namesPayment.MatchString(event.Value) {
			suggestParams(r, url.Values{"event": {query.JoinEvents([]string{event.Value})}})
		}
	}
	return err
}
