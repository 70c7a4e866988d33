package web

import (
	"context"
	"net/url"
	"slices"
)

func init() {
	RegisterView(View{
		Report:   "trends",
		Defaults: url.Values{"compare": {"previous"}},
		Labels:   map[string]string{"measure=avg": "Average", "measure=p50": "Median", "measure=p90": "90th percentile", "measure=p99": "99th percentile"},
		Prepare: func(r *Result, _ url.Values) {
			if slices.Contains([]string{"events", "users", "sessions"}, r.Get("measure")) {
				r.View.Hidden = []string{"field"}
			}
		},
		Figures: trendFigures,
		Chart: func(ctx context.Context, r *Result) (*Block, error) {
			return r.LinesOf(ctx, trendAddsUp(r), "value")
		},
	})
}

// trendAddsUp is false where one user or session may stand in several rows, and for averages and ratios.
func trendAddsUp(r *Result) bool {
	return (r.Get("measure") == "events" || r.Get("measure") == "sum") && r.Get("per") == ""
}

func trendFigures(ctx context.Context, r *Result) ([]Figure, error) {
	total, err := r.AskTotal(ctx, "cumulative", "", "top", "")
	if err != nil {
		return nil, err
	}
	figures := r.FiguresOf(total, "value")
	if cumulative := r.Get("cumulative"); trendAddsUp(r) && cumulative == "false" {
		figures = append(figures, r.AverageFigure("value", "The value in an average period, leaving out one that is still running.")...)
	}
	return figures, nil
}
