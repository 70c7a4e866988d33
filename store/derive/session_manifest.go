package derive

import (
	"context"
	"fmt"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

var sessionSeries = Series{Manifests: "session_manifests", Tables: schema.BuiltWithSessions}

// SessionManifest says which rows of the sessions' tables are current.
type SessionManifest struct {
	Manifest
	// FormerUser is SQL over events for the user under whom the sessions have an event. It is empty if no visitor
	// has moved since they were built.
	FormerUser string

	days map[calendar.Day]builtDay
}

// builtDay describes a day's build together with its patches.
type builtDay struct {
	// last is at least the last_day of every session that starts on the day.
	last   calendar.Day
	events uint64
	// patches counts the day's rows of session_patches.
	patches uint64
}

// PublishedSessions returns the sessions as they were last built.
func PublishedSessions(ctx context.Context, p *store.Project) (*SessionManifest, error) {
	return clickhouse.Cached(p.DB, sessionsJob, func() (*SessionManifest, error) { return readManifest(ctx, p) })
}

func readManifest(ctx context.Context, p *store.Project) (m *SessionManifest, err error) {
	m = &SessionManifest{days: map[calendar.Day]builtDay{}}
	var lastDays []int32
	var events, patches []uint64
	if m.Manifest, err = sessionSeries.Read(ctx, p, &lastDays, &events, &patches); err != nil {
		return nil, err
	}
	for i, day := range m.Days() {
		m.days[day] = builtDay{calendar.Day(lastDays[i]), events[i], patches[i]}
	}
	if len(m.Moved) > 0 {
		m.FormerUser = store.FormerUserSQL(m.Through)
	}
	return m, nil
}

// publishNext lets a run change the newest manifest, and publishes it. Until then no reader sees what the run
// stores, so it can be interrupted anywhere. The caller holds the sessions' lock.
func publishNext(
	ctx context.Context, p *store.Project, run func(context.Context, *SessionManifest) error,
) (*SessionManifest, error) {
	// An interrupted run's query lives on in the server, and may be the very one that publishes it.
	tag := sessionsJob + " " + p.DB.Name()
	if err := p.DB.KillTagged(ctx, tag); err != nil {
		return nil, err
	}
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"log_comment": tag})
	m, err := readManifest(ctx, p)
	if err != nil {
		return nil, err
	}
	if err := m.deleteUnpublishedPatches(ctx, p); err != nil {
		return nil, err
	}
	m.Run = m.NextRun()
	if err := run(ctx, m); err != nil {
		return nil, err
	}
	var lastDays []int32
	var events, patches []uint64
	for _, day := range m.Days() {
		built := m.days[day]
		lastDays = append(lastDays, int32(built.last))
		events, patches = append(events, built.events), append(patches, built.patches)
	}
	return m, sessionSeries.Publish(ctx, p, m.Manifest, lastDays, events, patches)
}

// deleteUnpublishedPatches keeps a later manifest from publishing what an interrupted run has left. A run stores
// its sums after its rows of session_patches, and without those its other rows are never read.
func (m *SessionManifest) deleteUnpublishedPatches(ctx context.Context, p *store.Project) error {
	unpublished := fmt.Sprint("build >= ", (m.Run + 1).patch(0))
	if found, err := p.DB.HasRows(ctx, "session_patches", unpublished); err != nil || !found {
		return err
	}
	if err := p.DB.Rewrite(ctx, "hour_sums", "DELETE", unpublished); err != nil {
		return err
	}
	return p.DB.Rewrite(ctx, "session_patches", "DELETE", unpublished)
}

// Reach widens a range of days until it holds every event of every session that touches it.
func (m *SessionManifest) Reach(from, to calendar.Day) (first, last calendar.Day) {
	first, last = from, to
	for day, built := range m.days {
		if day <= to && from <= built.last {
			first, last = min(first, day), max(last, built.last)
		}
	}
	return first, last
}
