package derive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
)

const (
	// A day is built whole once its new events reach a wholeShare-th of those that it had.
	wholeShare = 4
	// Building whole days writes parts for each of their months. With more than fewDays, small changes are patches.
	fewDays, smallChange = 31, 200
	// Beyond manyMoves visitors, finding their events takes as long as building their days.
	manyMoves = 10_000
	// maxUserDays bounds the memory of a plan. Beyond it, days are built whole.
	maxUserDays = 500_000
)

type daySet map[calendar.Day]bool

func (s daySet) add(days ...calendar.Day) {
	for _, day := range days {
		s[day] = true
	}
}

func (s daySet) sql() string { return "day IN " + clickhouse.NumberList(slices.Sorted(maps.Keys(s))) }

type userDay struct {
	user uint64
	day  calendar.Day
}

// need says what a run does with a user's events of a day. Each includes the one before.
type need uint8

const (
	// needRead is for a day that only completes a session which leads into or out of another.
	needRead need = iota + 1
	// needCut is for a day of a session that the changes could join, split, prolong or shorten.
	needCut
	// needWrite is for a day whose rows are replaced: its events have changed, or such a session starts on it.
	needWrite
)

// sessionPlan is what one run builds, and what it must read for that.
type sessionPlan struct {
	project  *store.Project
	manifest *SessionManifest
	// whole holds the days that are built for all users. needs is about the other days, which are patched.
	whole daySet
	needs map[userDay]need
	// starts has a key for each user in needs. It lists where their stored sessions without an id begin.
	starts map[uint64][]position
	// room is how many needs there may be, and crowded holds the days of those that found none.
	room    int
	crowded daySet
}

// planSessions finds what the manifest's changes call for. Each user's work is widened by their own sessions only.
func planSessions(ctx context.Context, p *store.Project, m *SessionManifest, room int) (*sessionPlan, error) {
	whole, err := wholeDays(ctx, p, m)
	// The room doubles, or the sessions around each midnight of a very busy site would draw in day after day.
	for ; err == nil; room *= 2 {
		plan := &sessionPlan{
			project: p, manifest: m, whole: whole, room: room,
			needs: map[userDay]need{}, starts: map[uint64][]position{}, crowded: daySet{},
		}
		if err = plan.findNeeds(ctx); err == nil && len(plan.crowded) == 0 {
			return plan, nil
		}
		maps.Copy(whole, plan.crowded)
		maps.Copy(whole, plan.daysNeeded(needCut))
	}
	return nil, err
}

// wholeDays returns the days that have changed much, or in a way that leaves no trace of the users.
func wholeDays(ctx context.Context, p *store.Project, m *SessionManifest) (daySet, error) {
	whole, others := daySet{}, daySet{}
	scattered := len(m.Builds) > 0 && len(m.Added) > fewDays
	whole.add(m.Rewritten...)
	if len(m.Moved) > 0 {
		var moves uint64
		err := p.DB.Scan(ctx, fmt.Sprint("SELECT count() FROM owners WHERE batch > ", m.Through), nil, &moves)
		if err != nil {
			return nil, err
		}
		if moves > manyMoves {
			whole.add(m.Moved...)
		}
	}
	for _, day := range m.Changed {
		if m.days[day].events == 0 && !scattered {
			whole[day] = true
		} else if !whole[day] {
			others[day] = true
		}
	}
	if len(others) == 0 {
		return whole, nil
	}
	sql := fmt.Sprintf("SELECT day, count() FROM events WHERE %s AND batch > %d GROUP BY day", others.sql(), m.Through)
	return whole, p.DB.Each(ctx, sql, nil, func(row clickhouse.Row) error {
		var date time.Time
		var added uint64
		err := row.Scan(&date, &added)
		day := calendar.DayOf(date)
		if added*wholeShare >= m.days[day].events && (added > smallChange || !scattered) || added > maxUserDays {
			whole[day] = true
		}
		return err
	})
}

func (p *sessionPlan) findNeeds(ctx context.Context) error {
	ids, err := p.addChangedUsers(ctx)
	if err != nil {
		return err
	}
	if err := p.addTheirSessions(ctx, ids); err != nil {
		return err
	}
	if err := p.addSessionsOfWholeDays(ctx); err != nil {
		return err
	}
	return p.addNeighbours(ctx)
}

// require notes a need of a user on those days of a range that are not built whole.
func (p *sessionPlan) require(user uint64, from, to calendar.Day, n need) {
	for day := from; day <= to; day++ {
		switch key := (userDay{user, day}); {
		case p.whole[day]:
		case len(p.needs) >= p.room:
			p.crowded[day] = true
		default:
			p.needs[key] = max(p.needs[key], n)
			if _, known := p.starts[user]; !known {
				p.starts[user] = nil
			}
		}
	}
}

// hasNeed reports whether a user has at least some need on any day of a range.
func (p *sessionPlan) hasNeed(user uint64, from, to calendar.Day, least need) bool {
	for day := from; day <= to; day++ {
		if p.needs[userDay{user, day}] >= least {
			return true
		}
	}
	return false
}

func (p *sessionPlan) daysNeeded(least need) daySet {
	days := daySet{}
	for key, n := range p.needs {
		if n >= least {
			days[key.day] = true
		}
	}
	return days
}

// withNeeds sends the days and users of all needs along with a query, as the table needs.
func (p *sessionPlan) withNeeds(query ch.Query) ch.Query {
	var days proto.ColDate
	var users proto.ColUInt64
	for key := range p.needs {
		days, users = append(days, proto.Date(key.day)), append(users, key.user)
	}
	query.ExternalTable = "needs"
	query.ExternalData = []proto.InputColumn{{Name: "day", Data: days}, {Name: "user", Data: users}}
	return query
}

// sessionID is a user's key and that of a session id.
type sessionID struct{ user, session uint64 }

// addChangedUsers adds the days on which a user's events have come or gone, and returns the new events' session ids.
func (p *sessionPlan) addChangedUsers(ctx context.Context) (map[sessionID]bool, error) {
	m, days, ids := p.manifest, daySet{}, map[sessionID]bool{}
	days.add(slices.DeleteFunc(slices.Clone(m.Changed), func(day calendar.Day) bool { return p.whole[day] })...)
	if len(days) == 0 {
		return ids, nil
	}
	sql := fmt.Sprintf(
		"SELECT DISTINCT day, user, user AS former, session FROM events WHERE %s AND batch > %d AND batch <= %d",
		days.sql(), m.Through, m.Latest)
	if m.FormerUser != "" {
		sql += fmt.Sprintf(` UNION ALL
			SELECT DISTINCT day, user, %s AS former, session FROM events
			PREWHERE %s AND user IN (SELECT user FROM owners WHERE batch > %d) WHERE former != user`,
			m.FormerUser, days.sql(), m.Through)
	}
	var dates proto.ColDate
	var users, formers, sessions proto.ColUInt64
	return ids, p.project.DB.Columnar(ctx, ch.Query{
		Body: sql, Result: proto.Results{{Data: &dates}, {Data: &users}, {Data: &formers}, {Data: &sessions}},
		OnResult: func(context.Context, proto.Block) error {
			for row, user := range users {
				day := calendar.Day(dates[row])
				p.require(user, day, day, needWrite)
				p.require(formers[row], day, day, needWrite)
				if sessions[row] != 0 && len(p.crowded) == 0 {
					ids[sessionID{user, sessions[row]}] = true
				}
			}
			return nil
		},
	})
}
