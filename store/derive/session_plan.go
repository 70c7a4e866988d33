package derive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/stream"
)

// eventsPerPass bounds the memory of a run, which takes about 80 bytes an event.
const eventsPerPass = 1_500_000

type daySet map[calendar.Day]bool

func (s daySet) add(from, to calendar.Day) {
	for day := from; day <= to; day++ {
		s[day] = true
	}
}

func (s daySet) sql() string { return "day IN " + clickhouse.NumberList(slices.Sorted(maps.Keys(s))) }

// sessionPlan is what one run builds and what it must read for that.
type sessionPlan struct {
	days daySet
	// events selects every event of every session that touches the days.
	events string
}

// planSessions finds the days with a session that the changes could join, split, prolong or shorten.
func planSessions(ctx context.Context, p *store.Project, m *SessionManifest) (sessionPlan, error) {
	days, changed := daySet{}, m.Changed
	for _, day := range changed {
		days[day] = true
	}
	for day, last := range m.lastDays {
		// A late event on the day before can take over a session that began just after midnight.
		if i, _ := slices.BinarySearch(changed, day-1); i < len(changed) && changed[i] <= last {
			days.add(day, last)
		}
	}
	if err := addNamedSessions(ctx, p, m, changed, days); err != nil {
		return sessionPlan{}, err
	}
	return sessionPlan{days: days, events: fmt.Sprintf("batch <= %d AND (%s)", m.Latest, m.eventsAround(days))}, nil
}

// addNamedSessions adds the days of the sessions whose id turns up on a changed day, however far away.
func addNamedSessions(ctx context.Context, p *store.Project, m *SessionManifest, changed []calendar.Day,
	days daySet) error {
	var builds []uint64
	for day, build := range m.Builds {
		if _, isChanged := slices.BinarySearch(changed, day); !isChanged {
			builds = append(builds, build)
		}
	}
	if builds == nil {
		return nil
	}
	named := "session != 0 AND day IN " + clickhouse.NumberList(changed)
	count, err := countEvents(ctx, p, named)
	if err != nil || count == 0 {
		return err
	}
	for _, users := range stream.UserRanges(count, 8*eventsPerPass) {
		err := p.DB.Each(ctx, fmt.Sprintf(`
			SELECT day, max(last_day) FROM session_rows
			WHERE build IN %s AND %s AND bitXor(user, session) IN (SELECT bitXor(user, session) FROM events WHERE %s AND %[2]s)
			GROUP BY day`, clickhouse.NumberList(builds), users.SQL(), named), nil, func(row clickhouse.Row) error {
			var first, last time.Time
			err := row.Scan(&first, &last)
			days.add(calendar.DayOf(first), calendar.DayOf(last))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eventsAround selects the events of some days, and those on other days of users whose sessions lead
// in or out. No change has touched those sessions, so their published rows tell how far they go.
func (m *SessionManifest) eventsAround(days daySet) string {
	around := daySet{}
	var builds []uint64
	for first, last := range m.lastDays {
		var outside []calendar.Day
		for day := first; day <= last; day++ {
			if !days[day] {
				outside = append(outside, day)
			}
		}
		if len(outside) > 0 && len(outside) <= int(last-first) {
			builds = append(builds, m.Builds[first])
			for _, day := range outside {
				around[day] = true
			}
		}
	}
	if builds == nil {
		return days.sql()
	}
	return fmt.Sprintf("%s OR %s AND user IN (SELECT user FROM session_rows WHERE build IN %s AND last_day > day)",
		days.sql(), around.sql(), clickhouse.NumberList(builds))
}

func countEvents(ctx context.Context, p *store.Project, condition string) (count uint64, err error) {
	err = p.DB.Scan(ctx, "SELECT count() FROM events WHERE "+condition, nil, &count)
	return count, err
}
