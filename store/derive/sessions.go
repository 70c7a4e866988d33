package derive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/stream"
)

const (
	sessionsJob = "sessions"
	// promptEvents is how many events a report waits for, when their sessions are not built yet.
	promptEvents = 1_000_000
)

// SessionsDerivation builds the tables that are declared as BuiltWithSessions.
var SessionsDerivation = store.Derivation{Name: sessionsJob, Every: time.Second, Run: deriveSessions}

func deriveSessions(ctx context.Context, p *store.Project) error {
	m, err := readManifest(ctx, p)
	if err == nil {
		err = buildSessions(ctx, p, m)
	}
	if err != nil {
		return err
	}
	return sessionSeries.Sweep(ctx, p)
}

// Sessions returns the published sessions, for a report about a range of days. It builds what is
// missing if that is little. Otherwise asOf is the time from which changes are not reflected.
func Sessions(ctx context.Context, p *store.Project, from, to calendar.Day) (m *SessionManifest, asOf time.Time,
	err error) {
	if m, err = PublishedSessions(ctx, p); err != nil {
		return nil, asOf, err
	}
	changed, latest := m.Changed, m.Latest
	first, last := m.Reach(from, to)
	if !slices.ContainsFunc(changed, func(day calendar.Day) bool { return first-1 <= day && day <= last+1 }) {
		return m, asOf, nil
	}
	count, err := countEvents(ctx, p, "day IN "+clickhouse.NumberList(changed))
	if err != nil {
		return nil, asOf, err
	}
	if count <= promptEvents {
		// Whoever holds the lock may be busy with much more.
		waiting, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		locked := false
		err = p.DB.Locked(waiting, sessionsJob, func() (err error) {
			locked = true
			if m, err = readManifest(ctx, p); err != nil || m.Through >= latest {
				return err
			}
			return buildSessions(ctx, p, m)
		})
		if !errors.Is(err, context.DeadlineExceeded) || locked {
			return m, asOf, err
		}
	}
	var oldest uint64 // a change's number is its time
	err = p.DB.Scan(ctx, fmt.Sprint("SELECT min(number) FROM journal WHERE number > ", m.Through), nil, &oldest)
	return m, time.UnixMicro(int64(oldest)).In(p.Location), err
}

// buildSessions brings a manifest up to date and publishes it. Until then no reader sees the new rows,
// so it can be interrupted anywhere.
func buildSessions(ctx context.Context, p *store.Project, m *SessionManifest) error {
	if len(m.Changed) == 0 {
		return nil
	}
	plan, err := planSessions(ctx, p, m)
	if err != nil {
		return err
	}
	run := newSessionRun(p, m.NextRun(), plan.days)
	if err := run.build(ctx, plan); err != nil {
		return err
	}
	m.Run, m.Through, m.Changed = run.number, m.Latest, nil
	for day := range calendar.Day(buildsPerRun) {
		if !plan.days[day] && run.lastDays[day] == 0 {
			continue
		}
		if _, known := m.Builds[day]; plan.days[day] || !known {
			m.Builds[day] = run.number.Build(day)
		}
		m.lastDays[day] = max(day, run.lastDays[day], m.lastDays[day])
	}
	return publishSessions(ctx, p, m)
}

// build takes one range of users at a time, and stores its sessions while it reads the next.
func (r *sessionRun) build(ctx context.Context, plan sessionPlan) error {
	count, err := countEvents(ctx, r.project, plan.days.sql())
	if err != nil {
		return err
	}
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(2)
	spawn := func(task func() error) { work.Go(func() error { return stream.Safely(task) }) }
	spawn(func() error {
		var timelines stream.Timelines[sessionFacts]
		for _, users := range stream.UserRanges(count, eventsPerPass) {
			timelines.Reset(users)
			texts, err := readSessionEvents(ctx, r.project.DB, plan.events+" AND "+users.SQL(), &timelines)
			if err != nil {
				return err
			}
			rows, hours := r.cut(&timelines, texts)
			spawn(func() error { return cmp.Or(rows.insert(ctx, r.project.DB), hours.insert(ctx, r.project.DB)) })
		}
		return r.insertHourSums(ctx)
	})
	return work.Wait()
}
