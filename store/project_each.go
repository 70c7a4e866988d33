package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/stream"
)

// Job is work that is done for every project, again and again.
type Job struct {
	Name  string
	Pause time.Duration
	// IdlePause, if set, lets the pause grow that far for a project that nobody writes to, and to its Delay for one
	// that nobody reads.
	IdlePause time.Duration
	Work      func(context.Context, *Project) error
}

// isDue lengthens the pause with each run after the last write, so that work which waits for quiet is not long late.
func (j Job) isDue(lastRun, lastWrite time.Time, delay time.Duration) bool {
	return time.Since(lastRun) >= min(max(4*lastRun.Sub(lastWrite), delay), j.IdlePause)
}

// ForEachProject does a job until ctx ends. Failures, and panics, are logged. A slow job pauses for longer, so
// that it takes a quarter of the time at most.
func (s *Store) ForEachProject(ctx context.Context, job Job) {
	var took time.Duration
	lastRuns := map[string]time.Time{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(job.Pause, 3*took)):
		}
		start := time.Now()
		projects, failures := clickhouse.Cached(s.Catalog, "projects",
			func() ([]ProjectInfo, error) { return s.Projects(ctx) })
		written := 0
		for _, info := range projects {
			now, lastWrite := time.Now(), s.LastWrite(info.Database)
			if now.Sub(lastWrite) < clickhouse.Recently {
				written++
			}
			if !job.isDue(lastRuns[info.Database], lastWrite, s.Attention.Delay(info.Name)) {
				continue
			}
			if err := stream.Safely(func() error { return s.onProject(ctx, info.Name, job.Work) }); err != nil {
				failures = errors.Join(failures, fmt.Errorf("project %s: %w", info.Name, err))
			} else {
				lastRuns[info.Database] = now
			}
		}
		s.Attention.NoteWritten(written)
		took = min(time.Since(start), time.Minute)
		if failures != nil && ctx.Err() == nil {
			slog.Error("background job failed", "job", job.Name, "error", failures)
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
