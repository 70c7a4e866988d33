package derive

import (
	"context"
	"maps"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
)

// buildsPerRun leaves room for the day in a build's number, as the partition key of session_rows expects.
const buildsPerRun = 1 << 16

// SessionManifest says which rows of the tables with a build column are current. They stay for as long as a
// report may take, whatever is published meanwhile.
type SessionManifest struct {
	// Through is the number of the last change to events that the sessions reflect.
	Through uint64

	// Changed lists the days on which events have come or gone since, up to the change numbered latest.
	Changed []calendar.Day

	// Names lists the events that have a bit in user_hours. It only ever grows, to EventBits names.
	Names []string

	latest uint64
	run    uint64
	days   map[calendar.Day]builtDay
}

type builtDay struct {
	build uint64
	// last is the latest last_day that any run has seen in a session of this day. It never shrinks, so that
	// a run which saw half of a removal or a link still leaves the next one enough to find the days to repair.
	last calendar.Day
}

// PublishedSessions returns the sessions as they were last built.
func PublishedSessions(ctx context.Context, p *store.Project) (*SessionManifest, error) {
	return clickhouse.Cached(p.DB, sessionsJob, func() (*SessionManifest, error) { return readManifest(ctx, p) })
}

func readManifest(ctx context.Context, p *store.Project) (*SessionManifest, error) {
	m := &SessionManifest{days: map[calendar.Day]builtDay{}}
	var builds []uint64
	var lastDays []int32
	err := p.DB.Scan(ctx, "SELECT run, through, builds, last_days, names FROM session_manifests ORDER BY run DESC LIMIT 1",
		nil, &m.run, &m.Through, &builds, &lastDays, &m.Names)
	if err != nil {
		return nil, err
	}
	m.Changed, m.latest, err = p.ChangesSince(ctx, m.Through)
	for i, build := range builds {
		m.days[calendar.Day(build%buildsPerRun)] = builtDay{build: build, last: calendar.Day(lastDays[i])}
	}
	return m, err
}

func publishSessions(ctx context.Context, p *store.Project, m *SessionManifest) error {
	var builds []uint64
	var lastDays []int32
	for _, day := range slices.Sorted(maps.Keys(m.days)) {
		builds, lastDays = append(builds, m.days[day].build), append(lastDays, int32(m.days[day].last))
	}
	return p.DB.Insert(ctx, "session_manifests", []any{m.run, m.Through, time.Now(), builds, lastDays, m.Names})
}

// Current is the condition for the published rows of a range of days.
func (m *SessionManifest) Current(from, to calendar.Day) string {
	builds := []uint64{0}
	for day, built := range m.days {
		if from <= day && day <= to {
			builds = append(builds, built.build)
		}
	}
	slices.Sort(builds)
	return "day BETWEEN " + from.SQL() + " AND " + to.SQL() + " AND build IN " + clickhouse.NumberList(builds)
}

// Divide returns two conditions that share out a range of days, for tables in which a day's rows depend on
// that day's events alone: built holds for the rows that are up to date, and changed for the other days.
// changed is empty if there are none.
func (m *SessionManifest) Divide(from, to calendar.Day) (built, changed string) {
	days := slices.DeleteFunc(slices.Clone(m.Changed), func(day calendar.Day) bool { return day < from || to < day })
	if len(days) == 0 {
		return m.Current(from, to), ""
	}
	changed = "day IN " + clickhouse.NumberList(days)
	return m.Current(from, to) + " AND NOT " + changed, changed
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
