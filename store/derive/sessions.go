package derive

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
)

const (
	sessionsJob = "sessions"
	// promptEvents is how many events a command reads for a report whose sessions are not built yet.
	promptEvents = 1_000_000
	// usualLag is how far a server's sessions may be behind before reports say so.
	usualLag = 10 * time.Second
)

var (
	errTooMuch = errors.New("too many events have changed")
	errEdited  = errors.New("events have been moved or removed while their sessions were cut")
)

// SessionsDerivation builds the tables that are declared as BuiltWithSessions.
var SessionsDerivation = store.Derivation{
	Name: sessionsJob, Every: 3 * time.Second, Upgrades: true,
	Run:     func(ctx context.Context, p *store.Project) error { return buildSessions(ctx, p, math.MaxUint64) },
	RunLive: buildLiveSessions,
}

// Sessions returns the published sessions, for a report about a range of days. Without a server it first builds what
// is missing, if that is little. asOf is the time from which changes are not reflected, where the lag is unusual.
func Sessions(ctx context.Context, p *store.Project, from, to calendar.Day) (m *SessionManifest, asOf time.Time,
	err error) {
	if m, err = PublishedSessions(ctx, p); err != nil || len(m.Changed) == 0 {
		return m, asOf, err
	}
	if !p.Store.Deriving.Load() {
		// Whoever holds the lock may be busy with much more.
		built, err := p.DB.LockedWithin(ctx, 5*time.Second, sessionsJob, func() (err error) {
			if err = buildSessions(ctx, p, promptEvents); err == nil {
				m, err = readManifest(ctx, p)
			}
			return err
		})
		if err == nil && built || err != nil && !errors.Is(err, errTooMuch) {
			return m, asOf, err
		}
	} else if time.Since(m.Oldest()) < usualLag {
		return m, asOf, nil
	}
	first, last := m.Reach(from, to)
	if slices.ContainsFunc(m.Changed, func(day calendar.Day) bool { return first-1 <= day && day <= last+1 }) {
		asOf = m.Oldest().In(p.Location)
	}
	return m, asOf, nil
}

// buildLiveSessions leaves its turn to a move, since waiting would lengthen the pause before the next.
func buildLiveSessions(ctx context.Context, p *store.Project) error {
	m, err := PublishedSessions(ctx, p)
	switch {
	case err != nil:
		return err
	case m.Moving():
		return p.RepairIfIdle(ctx, 10*time.Millisecond)
	case len(m.Changed) == 0:
		return nil
	}
	return buildChanges(ctx, p, math.MaxUint64)
}

// buildSessions brings the sessions up to date, unless that takes more than some events.
func buildSessions(ctx context.Context, p *store.Project, most uint64) error {
	if m, err := readManifest(ctx, p); err != nil || len(m.Changed) == 0 {
		return err
	}
	return buildChanges(ctx, p, most)
}

// buildChanges must see one state of the events. New batches do not disturb that, so it keeps writers waiting only
// after some other change has spoiled a first attempt.
func buildChanges(ctx context.Context, p *store.Project, most uint64) error {
	release, err := p.HoldMoves(ctx)
	if err != nil {
		return err
	}
	defer release()
	attempt := func(ctx context.Context) error {
		_, err := publishNext(ctx, p, func(ctx context.Context, m *SessionManifest) error {
			return runSessions(ctx, p, m, most)
		})
		return err
	}
	if err := attempt(ctx); !errors.Is(err, errEdited) {
		return err
	}
	return p.Write(ctx, func(ctx context.Context, _ *store.Writer) error { return attempt(ctx) })
}
