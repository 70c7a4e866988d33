package server

import (
	"context"
	"time"

	"footfall/store/derive"
)

// catchUpTime is how long a project's first reader waits for the work that was put off.
const catchUpTime = 3 * time.Second

// attend keeps the call's project up to date for a while.
func attend(c *Call) {
	if c.Project == nil || !c.Store.Attention.NoteRead(c.Project.Name) {
		return
	}
	ctx, cancel := context.WithTimeout(c.Ctx(), catchUpTime)
	defer cancel()
	c.site.collector.Hurry(ctx, c.Project.Name)
	if project, err := c.Store.Project(ctx, c.Project.Name); err == nil { // as members see it
		_ = derive.CatchUp(ctx, project) // the background jobs repeat what fails, and log it
	}
}
