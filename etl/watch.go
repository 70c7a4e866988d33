package etl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/config"
	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/value"
	"footfall/store"
	"footfall/store/catalog"
)

// Watch follows the configured sources until ctx ends. Only a mistake in the configuration ends it sooner.
func Watch(ctx context.Context, s *store.Store) error {
	watchers, ctx := errgroup.WithContext(ctx)
	for _, source := range s.Config.Sources {
		watchers.Go(func() error {
			if err := watch(ctx, s, source); err != nil && ctx.Err() == nil {
				return fmt.Errorf("source %q: %w", source.Path, err)
			}
			return nil
		})
	}
	return watchers.Wait()
}

// ProjectOf names the project that a configured source fills.
func ProjectOf(source config.Source) string { return cmp.Or(source.Project, store.DefaultProject) }

func watch(ctx context.Context, s *store.Store, source config.Source) error {
	options := Options{
		Format: format.Options{
			Format: source.Format, LogFormat: source.LogFormat, Columns: source.Columns, Map: source.Map,
			Set: source.Set, DateOrder: value.DateOrder(source.DateOrder),
			Decimal: value.DecimalMark(source.Decimal), Sites: source.Sites, KeepBots: source.KeepBots, UploadsOnly: source.UploadsOnly,
		},
		Input:  input.Options{Encoding: source.Encoding},
		Append: source.Append, Replace: source.Replace,
		Notify: func(message string) { slog.Warn("watching a source", "path", source.Path, "problem", message) },
	}
	if source.Path == "" {
		return errors.New("it needs a path")
	}
	if err := options.check(); err != nil {
		return err
	}
	for said := false; ctx.Err() == nil; said = true {
		name := ProjectOf(source)
		project, err := s.Project(ctx, name)
		if errors.Is(err, catalog.ErrNotFound) && name == store.DefaultProject {
			project, err = s.CreateProject(ctx, store.ProjectInfo{Name: name, WeekStart: time.Monday})
		}
		if err == nil {
			_, err = Follow(ctx, project, []string{source.Path}, options)
			if err != nil && !errors.Is(err, store.ErrMoved) {
				return err
			}
		} else if !said {
			options.Notify(fmt.Sprintf("waiting for project %s: %v", name, err))
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollPause):
		}
	}
	return nil
}
