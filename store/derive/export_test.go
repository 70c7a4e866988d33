package derive

import (
	"context"

	"footfall/store"
)

// SweepSessions deletes every replaced build at once.
func SweepSessions(ctx context.Context, p *store.Project) error {
	m, err := readManifest(ctx, p)
	if err != nil {
		return err
	}
	return sessionSeries.SweepBefore(ctx, p, m.Run)
}
