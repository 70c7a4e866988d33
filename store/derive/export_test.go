package derive

import (
	"context"
	"time"

	"footfall/store"
)

// SweepSessions deletes every replaced build at once.
func SweepSessions(ctx context.Context, p *store.Project) error {
	return sweepSessionsBefore(ctx, p, time.Now().Add(time.Hour))
}
