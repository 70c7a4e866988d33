package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Derivation keeps something up to date that a materialized view cannot, because a repeated or late
// event would spoil it.
type Derivation struct {
	Name string
	// Stage orders derivations: one that reads another's result has a higher stage.
	Stage int
	// Every is the pause between runs while serving.
	Every time.Duration
	// Run catches up with the events. It is cheap when nothing changed, and never runs twice at once.
	Run func(context.Context, *Project) error
}

var derivations []Derivation

// RegisterDerivation adds a derivation to every project. Call it from init.
func RegisterDerivation(d Derivation) {
	derivations = append(derivations, d)
	slices.SortStableFunc(derivations, func(a, b Derivation) int { return cmp.Compare(a.Stage, b.Stage) })
}

func (p *Project) derive(ctx context.Context, d Derivation) error {
	return p.Store.Locked(ctx, p.DB.name+"."+d.Name, func() error { return d.Run(ctx, p) })
}

// Settle makes every report final, and as fast as it can be. Call it when a load ends.
func (p *Project) Settle(ctx context.Context) error {
	if err := p.deriveAll(ctx, derivations); err != nil {
		return err
	}
	return p.mergeViews(ctx)
}

func (p *Project) deriveAll(ctx context.Context, all []Derivation) error {
	for _, d := range all {
		if err := p.derive(ctx, d); err != nil {
			return fmt.Errorf("deriving %s: %w", d.Name, err)
		}
	}
	return nil
}

// mergeViews leaves one part in each partition of the views, so that reading them needs no merging.
// It skips a partition that grew by little, where the rewrite would cost more than it saves.
func (p *Project) mergeViews(ctx context.Context) error {
	return p.DB.everywhere(func(db *Database) error { return db.mergeOwnViews(ctx) })
}

func (db *Database) mergeOwnViews(ctx context.Context) error {
	partitions, err := Select[struct {
		Table string `ch:"table"`
		ID    string `ch:"partition_id"`
	}](ctx, db, `
		SELECT table, partition_id FROM system.parts
		WHERE database = currentDatabase() AND active AND table IN ('user_days', 'first_events', 'day_masks')
		GROUP BY table, partition_id HAVING sum(rows) > 20000 AND sum(rows) > 1.01 * max(rows)`)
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

// KeepDerived runs every derivation on every project, each at its own pace, until ctx ends.
func (s *Store) KeepDerived(ctx context.Context) {
	var running sync.WaitGroup
	for _, d := range derivations {
		running.Go(func() {
			s.ForEachProject(ctx, d.Name, d.Every, func(ctx context.Context, p *Project) error { return p.derive(ctx, d) })
		})
	}
	running.Wait()
}

// ForEachProject does a job for every project, again after each pause, until ctx ends. Failures are logged.
// A slow job pauses for longer, so that it takes a quarter of the time at most.
func (s *Store) ForEachProject(ctx context.Context, job string, pause time.Duration, work func(context.Context, *Project) error) {
	var took time.Duration
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(pause, 3*took)):
		}
		start := time.Now()
		projects, failures := s.Projects(ctx)
		for _, info := range projects {
			if err := s.onProject(ctx, info.Name, work); err != nil {
				failures = errors.Join(failures, fmt.Errorf("project %s: %w", info.Name, err))
			}
		}
		took = min(time.Since(start), time.Minute)
		if failures != nil && ctx.Err() == nil {
			slog.Error("background job failed", "job", job, "error", failures)
		}
	}
}

// onProject counts it as no failure if the project is deleted or rebuilt before the work is done.
func (s *Store) onProject(ctx context.Context, name string, work func(context.Context, *Project) error) error {
	project, err := s.Project(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if err = work(ctx, project); err != nil {
		if _, moved := project.Current(ctx); errors.Is(moved, ErrMoved) {
			return nil
		}
	}
	return err
}
