// Package derive runs the jobs that follow a project's events, and is home to the one that builds sessions
// and hourly sums. Package derivations lists them all.
package derive

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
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
	running.Wait()
}

// MergeViews leaves one part in each partition of the views, so that reading them needs no merging.
// It skips a partition that grew by little, where the rewrite would cost more than it saves.
func MergeViews(ctx context.Context, db *clickhouse.Database) error {
	return db.Everywhere(func(holder *clickhouse.Database) error { return mergeOwnViews(ctx, holder) })
}

func mergeOwnViews(ctx context.Context, db *clickhouse.Database) error {
	partitions, err := clickhouse.Select[struct {
		Table string `ch:"table"`
		ID    string `ch:"partition_id"`
	}](ctx, db, `
		SELECT table, partition_id FROM system.parts
		WHERE database = currentDatabase() AND active AND has(@tables, table)
		GROUP BY table, partition_id HAVING sum(rows) > 20000 AND sum(rows) > 1.01 * max(rows)`,
		clickhouse.Named("tables", schema.TablesThatAre(schema.MergedAfterLoad)))
	if err != nil {
		return err
	}
	var merges errgroup.Group
	merges.SetLimit(2) // a merge keeps one processor busy
	for _, partition := range partitions {
		merges.Go(func() error {
			return db.Exec(ctx, fmt.Sprintf("OPTIMIZE TABLE %s PARTITION ID '%s' FINAL", partition.Table, partition.ID))
		})
	}
	return merges.Wait()
}
