package property

import (
	"context"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property/layout"
)

const (
	derivation = "properties"
	// quietTime is how long a day must go unchanged to be built while serving.
	quietTime = 5 * time.Minute
)

// Derivation moves common properties into columns, and builds the tables that are declared as BuiltWithProperties.
var Derivation = store.Derivation{
	Name: derivation, Every: 30 * time.Second, Upgrades: true,
	Run: func(ctx context.Context, p *store.Project) error { return catchUp(ctx, p, time.Time{}) },
	RunLive: func(ctx context.Context, p *store.Project) error {
		return catchUp(ctx, p, time.Now().Add(-quietTime))
	},
}

// catchUp builds the days that have not changed since quiet, or with the zero time all that are due.
// It can be interrupted anywhere: a column stays Moving until neither events nor any build that is
// up to date has its values in the overflow, and no build is read before it is published.
func catchUp(ctx context.Context, p *store.Project, quiet time.Time) error {
	m, err := readManifest(ctx, p)
	if err != nil {
		return err
	}
	// Read after the manifest, the layout has the columns of every change that the manifest knows.
	columns, err := p.Layout(ctx)
	if err != nil {
		return err
	}
	run := &run{project: p, manifest: m, columns: columns, number: m.NextRun()}
	if err := run.promote(ctx); err != nil {
		return err
	}
	if err := run.build(ctx, quiet); err != nil {
		return err
	}
	if err := run.settleColumns(ctx); err != nil {
		return err
	}
	return series.Sweep(ctx, p)
}

// dueDays returns the days to build, and the number of the last change that the manifest then reflects.
func (r *run) dueDays(ctx context.Context, quiet time.Time) (days []calendar.Day, through uint64, err error) {
	m := r.manifest
	days, through = slices.Clone(m.Changed), m.Latest
	if !quiet.IsZero() && len(days) > 0 {
		// A change's number is its time.
		through = max(m.Through, min(through, uint64(quiet.UnixMicro())))
		busy, _, err := r.project.ChangesSince(ctx, through)
		if err != nil {
			return nil, 0, err
		}
		days = slices.DeleteFunc(days, func(day calendar.Day) bool { return slices.Contains(busy, day) })
	}
	misplaced, err := r.builtDaysWithMisplaced(ctx)
	return slices.Sorted(slices.Values(append(days, misplaced...))), through, err
}

// builtDaysWithMisplaced finds the days that are up to date, but were built before a property moved.
func (r *run) builtDaysWithMisplaced(ctx context.Context) (days []calendar.Day, err error) {
	built, _ := r.manifest.Divide(0, lastDay)
	if len(r.moving()) == 0 || built == "" {
		return nil, nil
	}
	var dates []time.Time
	err = r.project.DB.Scan(ctx, "SELECT groupUniqArray(day) FROM events_by_name WHERE "+built+" AND "+
		r.moving().MisplacedSQL(), nil, &dates)
	return calendar.DaysOf(dates), err
}

func (r *run) moving() layout.Layout {
	return r.columns.Where(func(c layout.Column) bool { return c.Moving })
}

// DeleteReplacedBuilds deletes at once all builds but the current ones, since they may hold what has been erased.
// Reports that are under way become Stale. The caller holds the derivation's lock.
func DeleteReplacedBuilds(ctx context.Context, p *store.Project) error {
	m, err := readManifest(ctx, p)
	if err != nil {
		return err
	}
	defer p.DB.PropertyCache.Writing()()
	return series.SweepBefore(clickhouse.WithSettings(ctx, clickhouse.Settings{"mutations_sync": 1}), p, m.Run)
}
