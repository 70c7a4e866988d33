package derive

import (
	"context"
	"math"

	"footfall/calendar"
	"footfall/store"
)

// SweepSessions deletes every replaced build at once.
func SweepSessions(ctx context.Context, p *store.Project) error {
	m, err := readManifest(ctx, p)
	if err != nil {
		return err
	}
	return sweepSessions(ctx, p, m.Run)
}

// FoldAround folds every patch, and calls meanwhile between copying and publishing.
func FoldAround(ctx context.Context, p *store.Project, meanwhile func()) error {
	from, err := republish(ctx, p, func(*SessionManifest) {})
	if err != nil {
		return err
	}
	days := from.daysToFold(true)
	if len(days) == 0 {
		return nil
	}
	if err := from.copyCurrent(ctx, p, days); err != nil {
		return err
	}
	meanwhile()
	return from.adoptCopies(ctx, p, days)
}

// BuildUnpublished stores what the next run would, or with fromScratch a first one, as a run does that is killed just
// before it publishes. It returns the manifest that is lost.
func BuildUnpublished(ctx context.Context, p *store.Project, fromScratch bool) (*SessionManifest, error) {
	m, err := readManifest(ctx, p)
	if err != nil {
		return nil, err
	}
	if fromScratch {
		m = &SessionManifest{Manifest: Manifest{Run: m.Run, Builds: map[calendar.Day]uint64{}}, days: map[calendar.Day]builtDay{}}
		if m.Changes, err = p.ReadChanges(ctx, 0); err != nil {
			return nil, err
		}
	}
	m.Run = m.NextRun()
	return m, runSessions(ctx, p, m, math.MaxUint64)
}

// Plan returns how many days the next run builds whole, and how many events it reads, given room for some users' days.
func Plan(ctx context.Context, p *store.Project, room int) (whole int, events uint64, err error) {
	m, err := readManifest(ctx, p)
	if err != nil {
		return 0, 0, err
	}
	plan, err := planSessions(ctx, p, m, room)
	if err != nil {
		return 0, 0, err
	}
	events, err = plan.countEvents(ctx)
	return len(plan.whole), events, err
}
