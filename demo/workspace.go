package demo

import (
	"context"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/workspace"
)

const checkoutSteps = "step=view_item&step=cart_add&step=checkout&step=purchase"

// furnish adds what the shop's team would have saved: notes on the story's dates, and a dashboard.
func furnish(ctx context.Context, project *store.Project, until time.Time) error {
	firstDay := calendar.DayOf(until.In(project.Location)) - Days + 1
	notes := map[int]string{campaignStart: "Trail Days sale and video campaign"}
	for _, release := range releases[1:] {
		notes[release.day] = "Release " + release.version
	}
	for day, text := range notes {
		if err := workspace.AddNote(ctx, project, firstDay+calendar.Day(day), text); err != nil {
			return err
		}
	}
	if err := describePeople(ctx, project); err != nil {
		return err
	}
	return workspace.AddDashboard(ctx, project, "Checkout health",
		workspace.Tile{Name: "From product to purchase, by platform", Report: "funnel", Query: checkoutSteps + "&by=platform", Width: workspace.Full},
		workspace.Tile{Name: "Purchases by platform", Report: "trends", Query: "event=purchase&by=platform", Width: workspace.Half},
		workspace.Tile{Name: "Errors by message", Report: "trends", Query: "event=error&by=prop.msg", Width: workspace.Half})
}
