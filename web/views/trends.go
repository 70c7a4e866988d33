package views

import (
	"context"
	"net/url"
	"slices"

	"footfall/web"
)

func trendsView() web.View {
	return web.View{
		FitsShortData: true,
		Defaults:      url.Values{"compare": {"previous"}},
		Labels:        measureLabels(),
		Prepare:       hideIdleTrendControls,
		Figures:       trendFigures,
		Chart: func(ctx context.Context, r *web.Result) (*web.Block, error) {
			return r.Charts().Lines(ctx, trendAddsUp(r), "value")
		},
	}
}

func measureLabels() map[string]string {
	labels := map[string]string{}
	for name, label := range map[string]string{
		"avg": "Average", "p50": "Median", "p90": "90th percentile", "p99": "99th percentile",
	} {
		labels["measure="+name], labels["per="+name] = label, label
	}
	return labels
}

// hideIdleTrendControls leaves out the controls that would change nothing.
func hideIdleTrendControls(r *web.State, values url.Values) {
	counts := []string{"none", "events", "users", "sessions"}
	for name, idle := range map[string]bool{
		"field":     slices.Contains(counts, r.Get("measure")) && slices.Contains(counts, r.Get("per")),
		"top":       r.Get("by") == "",
		"per_event": r.Get("per") == "none",
	} {
		if idle {
			r.View.Hidden = append(r.View.Hidden, name)
			values.Del(name)
		}
	}
}

// trendAddsUp is false where one user or session may stand in several rows, and for averages and ratios.
func trendAddsUp(r *web.Result) bool {
	return (r.Get("measure") == "events" || r.Get("measure") == "sum") && r.Get("per") == "none"
}

func trendFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	total, err := r.AskTotal(ctx, "cumulative", "", "top", "")
	if err != nil {
		return nil, err
	}
	figures := r.Headlines().Of(total, "value")
	if trendAddsUp(r) && r.Get("cumulative") == "false" {
		figures = append(figures, r.Headlines().Average("value",
			"The value in an average period, leaving out any that is not complete.")...)
	}
	return figures, nil
}
