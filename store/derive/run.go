// Package derive runs the jobs that follow a project's events, and is home to the one that builds sessions
// and hourly sums. Package derivations lists them all.
package derive

import (
	"context"
	"runtime"
	"sync"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
)

// RunDerivations makes every report final, and as fast as it can be. Call it when a load ends.
func RunDerivations(ctx context.Context, p *store.Project) error {
	if err := Run(ctx, p, p.Store.Derivations...); err != nil {
		return err
	}
	return MergeViews(ctx, p.DB)
}

// Run runs some derivations in order, each under its lock.
func Run(ctx context.Context, p *store.Project, derivations ...store.Derivation) error {
	for _, d := range derivations {
		if err := d.RunLocked(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// idlePause is how late the removal of old builds can be in a project that nobody writes to.
const idlePause = 15 * time.Minute

// RunContinuously runs every derivation on every project, each at its own pace, until ctx ends.
func RunContinuously(ctx context.Context, s *store.Store) {
	s.Deriving.Store(true)
	defer s.Deriving.Store(false)
	// The other half of the processors is left to reports.
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_threads": max(runtime.NumCPU()/2, 1)})
	var running sync.WaitGroup
	for _, d := range s.Derivations {
		if d.RunLive != nil {
			d.Run = d.RunLive
		}
		job := store.Job{Name: d.Name, Pause: d.Every, IdlePause: idlePause, Work: d.RunLocked}
		if d.FollowsClock {
			job.IdlePause = 0
		}
		running.Go(func() { s.ForEachProject(ctx, job) })
	}
	running.Go(func() { s.ForEachProject(ctx, mergeJob) })
	running.Wait()
}
