package derive

import (
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
)

const (
	// eventsPerPatch says when to fold. It bounds both what patches add to a report's time and the rows that are
	// copied for each.
	eventsPerPatch = 100
	// After quietFold without a change, a server folds every patch.
	quietFold = time.Hour
)

// FoldDerivation makes builds of patches that have grown, and deletes what has been replaced. Sessions go on being
// patched meanwhile. It takes their lock for moments, and so comes before them.
var FoldDerivation = store.Derivation{
	Name: "folds", Every: time.Minute,
	Run:     func(ctx context.Context, p *store.Project) error { return foldDue(ctx, p, false) },
	RunLive: func(ctx context.Context, p *store.Project) error { return foldDue(ctx, p, true) },
}

func foldDue(ctx context.Context, p *store.Project, live bool) error {
	m, err := readManifest(ctx, p)
	if err != nil {
		return err
	}
	if err := fold(ctx, p, m.daysToFold(live && time.Since(time.UnixMilli(int64(m.Run))) > quietFold)); err != nil {
		return err
	}
	oldest, err := sessionSeries.oldestInUse(ctx, p)
	if err != nil || oldest == 0 {
		return err
	}
	return sweepSessions(ctx, p, oldest)
}

// sweepSessions spares whatever a run that begins meanwhile stores.
func sweepSessions(ctx context.Context, p *store.Project, oldest RunNumber) error {
	var next RunNumber
	err := p.DB.Locked(ctx, sessionsJob, func() error {
		m, err := sessionSeries.Read(ctx, p, new([]int32), new([]uint64), new([]uint64))
		next = m.NextRun()
		return err
	})
	if err != nil {
		return err
	}
	return sessionSeries.sweep(ctx, p, oldest, next.Build(0))
}

// daysToFold judges the days of a partition together, so that it can be dropped afterwards and need not be rewritten.
func (m *SessionManifest) daysToFold(all bool) (days []calendar.Day) {
	type partition struct {
		run   uint64
		year  int
		month time.Month
	}
	partitions := map[partition][]calendar.Day{}
	for day, build := range m.Builds {
		key := partition{build / buildsPerRun, day.Time().Year(), day.Time().Month()}
		partitions[key] = append(partitions[key], day)
	}
	for _, together := range partitions {
		var events, patches uint64
		for _, day := range together {
			events, patches = events+m.days[day].events, patches+m.days[day].patches
		}
		if patches > 0 && (all || patches*eventsPerPatch >= events) {
			days = append(days, together...)
		}
	}
	slices.Sort(days)
	return days
}

// fold copies the current rows of some days, in order, into builds. These take the number of a run that is published
// first, so that exactly the later patches count on top of them.
func fold(ctx context.Context, p *store.Project, days []calendar.Day) error {
	if len(days) == 0 {
		return nil
	}
	from, err := republish(ctx, p, func(*SessionManifest) {})
	if err != nil {
		return err
	}
	if err := from.copyCurrent(ctx, p, days); err != nil {
		return err
	}
	return from.adoptCopies(ctx, p, days)
}

// adoptCopies publishes the copies of those days that have not been built anew meanwhile.
func (m *SessionManifest) adoptCopies(ctx context.Context, p *store.Project, days []calendar.Day) error {
	_, err := republish(ctx, p, func(next *SessionManifest) {
		for _, day := range days {
			if built := next.days[day]; next.Builds[day] == m.Builds[day] {
				built.patches -= m.days[day].patches
				next.Builds[day], next.days[day] = m.Run.Build(day), built
			}
		}
	})
	return err
}

func republish(ctx context.Context, p *store.Project, change func(*SessionManifest)) (m *SessionManifest, err error) {
	err = p.DB.Locked(ctx, sessionsJob, func() (err error) {
		m, err = publishNext(ctx, p, func(_ context.Context, m *SessionManifest) error {
			change(m)
			return nil
		})
		return err
	})
	return m, err
}

func (m *SessionManifest) copyCurrent(ctx context.Context, p *store.Project, days []calendar.Day) error {
	first, last, listed := days[0], days[len(days)-1], "day IN "+clickhouse.NumberList(days)
	copySQL := func(table string) string {
		return fmt.Sprintf("INSERT INTO %[1]s SELECT * REPLACE (%s AS build) FROM (SELECT * FROM %[1]s WHERE %[3]s AND %s)",
			table, m.Run.BuildSQL(), listed, m.Current(first, last))
	}
	return p.DB.ExecAll(clickhouse.WithSettings(ctx, clickhouse.LowMemoryInserts),
		copySQL("session_rows"), copySQL("user_hours"), fmt.Sprintf(`
			INSERT INTO hour_sums SELECT day, %s, split, platform, version, hour,
				sum(events), sum(page_views), sum(users), sum(installs), sum(sessions), sum(session_ms)
			FROM hour_sums WHERE %s AND %s GROUP BY day, split, platform, version, hour`,
			m.Run.BuildSQL(), listed, m.CurrentSums(first, last)))
}
