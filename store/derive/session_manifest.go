package derive

import (
	"context"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

var sessionSeries = Series{Manifests: "session_manifests", Tables: schema.BuiltWithSessions}

// SessionManifest says which rows of the sessions' tables are current.
type SessionManifest struct {
	Manifest

	// lastDays holds the latest last_day that any run has seen in a session of each day. None ever shrinks, so that
	// a run which saw half of a removal or a link still leaves the next one enough to find the days to repair.
	lastDays map[calendar.Day]calendar.Day
}

// PublishedSessions returns the sessions as they were last built.
func PublishedSessions(ctx context.Context, p *store.Project) (*SessionManifest, error) {
	return clickhouse.Cached(p.DB, sessionsJob, func() (*SessionManifest, error) { return readManifest(ctx, p) })
}

func readManifest(ctx context.Context, p *store.Project) (m *SessionManifest, err error) {
	m = &SessionManifest{lastDays: map[calendar.Day]calendar.Day{}}
	var lastDays []int32
	m.Manifest, err = sessionSeries.Read(ctx, p, &lastDays)
	for i, day := range m.Days() {
		m.lastDays[day] = calendar.Day(lastDays[i])
	}
	return m, err
}

func publishSessions(ctx context.Context, p *store.Project, m *SessionManifest) error {
	var lastDays []int32
	for _, day := range m.Days() {
		lastDays = append(lastDays, int32(m.lastDays[day]))
	}
	return sessionSeries.Publish(ctx, p, m.Manifest, lastDays)
}

// Reach widens a range of days until it holds every event of every session that touches it.
func (m *SessionManifest) Reach(from, to calendar.Day) (first, last calendar.Day) {
	first, last = from, to
	for day, lastDay := range m.lastDays {
		if day <= to && from <= lastDay {
			first, last = min(first, day), max(last, lastDay)
		}
	}
	return first, last
}
