package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"footfall/store/catalog"
	"footfall/store/stream"
)

// ForEachProject does a job for every project, again after each pause, until ctx ends. Failures, and panics,
// are logged. A slow job pauses for longer, so that it takes a quarter of the time at most.
func (s *Store) ForEachProject(
	ctx context.Context, job string, pause time.Duration, work func(context.Context, *Project) error,
) {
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
			if err := stream.Safely(func() error { return s.onProject(ctx, info.Name, work) }); err != nil {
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
	if errors.Is(err, catalog.ErrNotFound) {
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
