package shop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"footfall/config"
	"footfall/store"
	"footfall/store/stream"
)

const usualSchedule = "@every 10m"

// Opener finds a project by name.
type Opener func(context.Context, string) (*store.Project, error)

// KeepLoading loads each shop at once and then on its schedule, until ctx ends. Cron times are in the project's zone.
// A mistake in the configuration is an error, while a failed load is logged and tried again next time.
func KeepLoading(ctx context.Context, shops []config.Shop, open Opener) error {
	var jobs []func()
	for i, shop := range shops {
		schedule, err := cron.ParseStandard(cmp.Or(shop.Schedule, usualSchedule))
		if err != nil {
			return fmt.Errorf(`shop %d: the schedule must be like "30 2 * * *" or "@every 10m": %w`, i+1, err)
		}
		if shop.Source == "" {
			return fmt.Errorf("shop %d has no source: give a folder, or a mysql:// or postgres:// address", i+1)
		}
		mapping, err := ReadMapping(shop.Mapping)
		if err != nil {
			return fmt.Errorf("shop %d: %w", i+1, err)
		}
		name := cmp.Or(shop.Project, store.DefaultProject)
		project, err := open(ctx, name)
		if err != nil {
			return fmt.Errorf("shop %d: %w", i+1, err)
		}
		jobs = append(jobs, func() {
			for next := time.Now(); !next.IsZero(); next = schedule.Next(time.Now().In(project.Location)) {
				select {
				case <-ctx.Done():
					return
				case <-time.After(time.Until(next)):
					loadAndLog(ctx, open, name, shop.Source, Options{Mapping: mapping}, schedule)
				}
			}
		})
	}
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(job)
	}
	running.Wait()
	return nil
}

// loadAndLog opens the project anew, since a restore may have moved it to another database.
func loadAndLog(ctx context.Context, open Opener, name, source string, options Options, schedule cron.Schedule) {
	var summary Summary
	project, err := open(ctx, name)
	if err == nil {
		err = stream.Safely(func() (err error) { summary, err = Load(ctx, project, source, options); return err })
		if err = cmp.Or(err, summary.Failure()); err != nil && ctx.Err() == nil {
			retry := schedule.Next(time.Now().In(project.Location))
			err = errors.Join(err, noteFailure(ctx, project, sourceName(source), err, retry))
		}
	}
	for _, rejection := range summary.Rejections {
		slog.Warn("shop row rejected", "project", name, "place", rejection.Place, "reason", rejection.Reason)
	}
	if rows, rejected := summary.Totals(); err != nil && ctx.Err() == nil {
		slog.Error("shop load failed", "project", name, "error", err)
	} else if rows+rejected > 0 {
		slog.Info("shop loaded", "project", name, "rows", rows, "rejected", rejected)
	}
}

// noteFailure lets the reports say that their figures are falling behind. The next sound load takes the note away.
func noteFailure(ctx context.Context, project *store.Project, source string, cause error, retry time.Time) error {
	return locked(ctx, project, func(ctx context.Context) error {
		shop, err := project.Shop(ctx)
		if err != nil {
			return err
		}
		failing := map[string]store.ShopFailure{}
		maps.Copy(failing, shop.Failing(time.Now()))
		since := cmp.Or(failing[source].Since, time.Now())
		failing[source] = store.ShopFailure{Since: since, Cause: cause.Error(), Retry: retry}
		shop.Failures = failing
		return project.SaveShop(ctx, shop)
	})
}
