package web

import (
	"context"
	"slices"
	"strings"
)

const exampleSteps = 3

// passiveEvents happen to users all along, so they make poor steps.
var passiveEvents = []string{"page_view", "impression", "error"}

// funnelIntro offers an example until there are two steps.
func funnelIntro(ctx context.Context, r *Result) (*Block, error) {
	if chosen := len(r.List("step")); chosen >= 2 {
		return nil, nil
	} else if r.Extent.Empty() {
		return &Block{"no-data-card", r}, nil
	} else if chosen == 1 {
		return &Block{"funnel-intro", Option{}}, nil
	}
	steps, err := popularEvents(ctx, r)
	if err == nil && len(steps) < 2 {
		steps, err = commonestMove(ctx, r)
	}
	if err != nil || len(steps) < 2 {
		return &Block{"funnel-intro", Option{}}, err
	}
	var names []string
	for _, step := range steps {
		names = append(names, r.stepName(step))
	}
	return &Block{"funnel-intro", Option{Label: strings.Join(names, " → "), URL: r.linkSteps(steps)}}, nil
}

// popularEvents are those with the most users, since a funnel narrows in that order.
func popularEvents(ctx context.Context, r *Result) (steps []funnelStep, err error) {
	popular, err := r.AskOther(ctx, "trends", "measure", "users", "by", "event", "interval", "none", "compare", "")
	if err != nil {
		return nil, err
	}
	for _, row := range popular.Rows {
		if event := row[popular.Index("event")].(string); len(steps) < exampleSteps && !slices.Contains(passiveEvents, event) {
			steps = append(steps, funnelStep{event: event})
		}
	}
	return steps, nil
}

// commonestMove is from one page to another, for a log that has little but page views.
func commonestMove(ctx context.Context, r *Result) ([]funnelStep, error) {
	moves, err := r.AskOther(ctx, "paths", "depth", "1", "top", "0", "collapse", "true", "compare", "", "sort", "-sessions")
	if err != nil {
		return nil, err
	}
	for _, row := range moves.Rows {
		if target, _ := row[moves.Index("target")].(string); target != "" {
			return []funnelStep{pageStep(row[moves.Index("source")].(string)), pageStep(target)}, nil
		}
	}
	return nil, nil
}

func pageStep(page string) funnelStep {
	return funnelStep{event: "page_view", filters: []string{FilterFor("page", page)}}
}
