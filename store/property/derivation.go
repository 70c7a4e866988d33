package property

import (
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property/layout"
)

const derivation = "properties"

// Reports add later batches and sign-ins to the builds as they read. So a build can wait until it is cheap, or until
// so much has changed that its cost for each change is small.
const (
	liveWait, longestWait = 10 * time.Minute, 6 * time.Hour
	cheapEvents           = 200_000
	// dueShare is the inverse of the share of new events, and dueRenames a number of visitors.
	dueShare, dueRenames = 5, 20_000
)

// Derivation moves common properties into columns, and builds the tables that are declared as BuiltWithProperties.
var Derivation = store.Derivation{
	Name: derivation, Every: 30 * time.Second, Upgrades: true,
	Run: afterWaiting(0), RunLive: afterWaiting(liveWait),
}

func afterWaiting(wait time.Duration) func(context.Context, *store.Project) error {
	return func(ctx context.Context, p *store.Project) error {
		return p.BetweenMoves(ctx, func() error { return catchUp(ctx, p, wait) })
	}
}

// catchUp builds the days that have changed, if that is due and the first change has waited for some time.
// It can be interrupted anywhere: a column stays Moving until neither events nor any build that is
// read has its values in the overflow, and no build is read before it is published.
func catchUp(ctx context.Context, p *store.Project, wait time.Duration) error {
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
	if err := run.build(ctx, wait); err != nil {
		return err
	}
	if err := run.settleColumns(ctx); err != nil {
		return err
	}
	return series.Sweep(ctx, p)
}

// dueDays returns no days or all that have changed, so that one number says which batches the builds have.
func (r *run) dueDays(ctx context.Context, wait time.Duration) ([]calendar.Day, error) {
	days, err := r.builtDaysWithMisplaced(ctx)
	due := len(days) > 0
	if err == nil && !due {
		due, err = r.isDue(ctx, wait)
	}
	if err != nil || !due {
		return nil, err
	}
	return slices.Compact(slices.Sorted(slices.Values(append(days, r.manifest.Changed...)))), nil
}

func (r *run) isDue(ctx context.Context, wait time.Duration) (due bool, err error) {
	m := r.manifest
	switch age := time.Since(m.Oldest()); {
	case len(m.Changed) == 0 || wait > 0 && age < wait:
		return false, nil
	case len(m.outdated()) > 0 || age > longestWait:
		return true, nil
	}
	err = r.project.DB.Scan(ctx, fmt.Sprintf(`
		SELECT toBool(assumeNotNull(count() <= %d OR count() <= %d * (SELECT count() FROM events WHERE %s)
			OR (SELECT count() FROM owners WHERE batch > %d) >= %d))
		FROM events WHERE day IN %s`,
		cheapEvents, dueShare, m.unbuilt(), m.Through, dueRenames, clickhouse.NumberList(m.Changed)), nil, &due)
	return due, err
}

// builtDaysWithMisplaced finds the days that were built before a property moved.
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
