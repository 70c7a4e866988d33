package derive

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/stream"
)

// position orders a user's events.
type position struct {
	time int64
	seq  uint64
}

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.time, other.time), cmp.Compare(p.seq, other.seq))
}

// storedSession is what a plan needs to know of a published session.
type storedSession struct {
	sessionID
	start position
	// An event on any day from first to last may become part of it. first is the day before if it began just after
	// midnight.
	first, day, last calendar.Day
}

// eachStored visits the published sessions that meet the condition in a query's body. That may use first_day.
func (p *sessionPlan) eachStored(ctx context.Context, query ch.Query, visit func(storedSession)) error {
	var users, sessions, seqs proto.ColUInt64
	var times proto.ColInt64
	var firsts, days, lasts proto.ColDate
	query.Body = fmt.Sprintf(`
		SELECT user, session, toUnixTimestamp64Milli(time), seq,
			if(session = 0, least(day, %s), day) AS first_day, day, last_day FROM session_rows WHERE %s AND %s`,
		p.project.LocalDaySQL(fmt.Sprintf("greatest(time, toDateTime(86400)) - %.0f", SessionGap.Seconds())), query.Body,
		p.manifest.Current(0, buildsPerRun-1))
	query.Result = proto.Results{
		{Data: &users}, {Data: &sessions}, {Data: &times}, {Data: &seqs}, {Data: &firsts}, {Data: &days}, {Data: &lasts},
	}
	query.OnResult = func(context.Context, proto.Block) error {
		for row, user := range users {
			visit(storedSession{
				sessionID{user, sessions[row]}, position{times[row], seqs[row]},
				calendar.Day(firsts[row]), calendar.Day(days[row]), calendar.Day(lasts[row]),
			})
		}
		return nil
	}
	return p.project.DB.Columnar(ctx, query)
}

// startsReaching returns the days that have a session which an event on one of some days may become part of.
func (m *SessionManifest) startsReaching(days daySet) daySet {
	starts := daySet{}
	for start, built := range m.days {
		for day := start - 1; day <= built.last && !starts[start]; day++ {
			if days[day] {
				starts[start] = true
			}
		}
	}
	return starts
}

// addTheirSessions adds the sessions that touch a user's changed days, or whose id turns up there from however far.
func (p *sessionPlan) addTheirSessions(ctx context.Context, ids map[sessionID]bool) error {
	if len(p.needs) == 0 {
		return nil
	}
	var users, sessions proto.ColUInt64
	for id := range ids {
		users, sessions = append(users, id.user), append(sessions, id.session)
	}
	for user := range p.starts {
		users, sessions = append(users, user), append(sessions, 0)
	}
	near := p.manifest.startsReaching(p.daysNeeded(needWrite)).sql()
	if len(ids) > 0 {
		near += " OR session IN (SELECT session FROM ids WHERE session != 0)"
	}
	return p.eachStored(ctx, ch.Query{
		Body: "user IN (SELECT user FROM ids) AND (" + near + ")", ExternalTable: "ids",
		ExternalData: []proto.InputColumn{{Name: "user", Data: users}, {Name: "session", Data: sessions}},
	}, func(s storedSession) {
		if ids[s.sessionID] || p.hasNeed(s.user, s.first, s.last, needWrite) {
			p.require(s.user, s.day, s.last, needCut)
		}
	})
}

// addSessionsOfWholeDays adds the sessions that lead into or out of the whole days, or whose id turns up on one.
func (p *sessionPlan) addSessionsOfWholeDays(ctx context.Context) error {
	if !slices.ContainsFunc(p.manifest.Days(), func(day calendar.Day) bool { return !p.whole[day] }) ||
		len(p.whole) == 0 {
		return nil
	}
	crossing := p.manifest.startsReaching(p.whole).sql() + " AND last_day > first_day"
	err := p.eachStored(ctx, ch.Query{Body: crossing}, func(s storedSession) {
		for day := s.first; day <= s.last; day++ {
			if p.whole[day] {
				p.require(s.user, s.day, s.last, needCut)
				return
			}
		}
	})
	if err != nil {
		return err
	}
	named := "session != 0 AND " + p.whole.sql()
	count, err := countEvents(ctx, p.project, ch.Query{Body: named})
	if err != nil || count == 0 {
		return err
	}
	for _, users := range stream.UserRanges(count, 8*eventsPerPass) {
		err := p.eachStored(ctx, ch.Query{Body: fmt.Sprintf(
			"NOT %s AND %s AND bitXor(user, session) IN (SELECT bitXor(user, session) FROM events WHERE %s AND %[2]s)",
			p.whole.sql(), users.SQL(), named)}, func(s storedSession) { p.require(s.user, s.day, s.last, needCut) })
		if err != nil {
			return err
		}
	}
	return nil
}

// addNeighbours completes the sessions that share a day with those to be cut. No change has touched the others among
// them, so their published rows tell how far they go.
func (p *sessionPlan) addNeighbours(ctx context.Context) error {
	if len(p.needs) == 0 {
		return nil
	}
	near := "user IN (SELECT user FROM needs) AND " + p.manifest.startsReaching(p.daysNeeded(needCut)).sql()
	return p.eachStored(ctx, p.withNeeds(ch.Query{Body: near}), func(s storedSession) {
		if !p.hasNeed(s.user, s.first, s.last, needCut) {
			return
		}
		p.require(s.user, s.day, s.last, needRead)
		if p.hasNeed(s.user, s.day, s.day, needCut) {
			p.require(s.user, s.day, s.day, needWrite)
		}
		if s.session == 0 {
			p.starts[s.user] = append(p.starts[s.user], s.start)
		}
	})
}

// countEvents counts the events that meet the condition in a query's body.
func countEvents(ctx context.Context, p *store.Project, query ch.Query) (count uint64, err error) {
	var counts proto.ColUInt64
	query.Body, query.Result = "SELECT count() FROM events WHERE "+query.Body, proto.Results{{Data: &counts}}
	query.OnResult = func(context.Context, proto.Block) error {
		for _, some := range counts {
			count += some
		}
		return nil
	}
	err = p.DB.Columnar(ctx, query)
	return count, err
}
