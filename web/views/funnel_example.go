package views

import (
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/web"
)

const exampleSteps = 3

// passiveEvents happen to users all along, so they make poor steps.
var passiveEvents = []string{"page_view", "impression", "error"}

// funnelIntro offers an example until there are two steps.
func funnelIntro(ctx context.Context, r *web.Result) (*web.Block, error) {
	if chosen := len(r.List("step")); chosen >= 2 {
		return nil, nil
	} else if r.Extent.Empty() {
		return web.NewBlock("no-data-card", r), nil
	} else if chosen == 1 {
		return web.NewBlock("funnel-intro", web.Option{}), nil
	}
	steps, err := popularEvents(ctx, r)
	if err == nil && len(steps) < 2 {
		steps, err = commonestMove(ctx, r)
	}
	if err != nil || len(steps) < 2 {
		return web.NewBlock("funnel-intro", web.Option{}), err
	}
	var names []string
	for _, step := range steps {
		names = append(names, step.name(&r.State))
	}
	return web.NewBlock("funnel-intro", web.Option{
		Label: strings.Join(names, " → "), URL: linkSteps(&r.State, steps),
	}), nil
}

// popularEvents are those with the most users, since a funnel narrows in that order.
func popularEvents(ctx context.Context, r *web.Result) (steps []funnelStep, err error) {
	popular, err := r.AskOther(ctx, "trends", "measure", "users", "by", "event", "interval", "none", "compare", "")
	if err != nil {
		return nil, err
	}
	type row struct {
		Event string `column:"event"`
	}
	for _, row := range web.RowsOf[row](popular) {
		if len(steps) < exampleSteps && !slices.Contains(passiveEvents, row.Event) {
			steps = append(steps, funnelStep{event: query.JoinEvents([]string{row.Event})})
		}
	}
	return steps, nil
}

// commonestMove is from one page to another, for a log that has little but page views.
func commonestMove(ctx context.Context, r *web.Result) ([]funnelStep, error) {
	moves, err := r.AskOther(ctx, "paths", "depth", "1", "top", "0", "collapse", "true", "compare", "", "sort",
		"-sessions")
	if err != nil {
		return nil, err
	}
	for _, move := range web.RowsOf[pathRow](moves) {
		if target, _ := move.Target.(string); target != "" {
			return []funnelStep{pageStep(move.Source.(string)), pageStep(target)}, nil
		}
	}
	return nil, nil
}

func pageStep(page string) funnelStep {
	return funnelStep{event: "page_view", where: web.Conditions{All: []string{web.FilterFor("page", page)}}}
}
