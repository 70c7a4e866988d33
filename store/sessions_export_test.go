package store

import (
	"context"
	"time"
)

// SweepSessions deletes every replaced build at once.
func (p *Project) SweepSessions(ctx context.Context) error {
	return p.sweepSessionsBefore(ctx, time.Now().Add(time.Hour))
}
