package derive

import (
	"cmp"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/stream"
)

// SessionGap is the longest pause within a session that the source does not name.
const SessionGap = 30 * time.Minute

// sessionRun builds the sessions, the users' hours and the sums of some days.
type sessionRun struct {
	project *store.Project
	number  RunNumber
	clock   calendar.Clock
	// wanted and lastDays are indexed by day, which is much quicker than a map.
	wanted   []bool
	lastDays []calendar.Day
	sums     map[hourSumsKey]*daySums
	// sessions counts the sessions seen so far, which gives each a number.
	sessions uint64
}

func newSessionRun(p *store.Project, number RunNumber, days daySet) *sessionRun {
	r := &sessionRun{
		project: p, number: number, clock: calendar.NewClock(p.Location),
		wanted: make([]bool, buildsPerRun), lastDays: make([]calendar.Day, buildsPerRun), sums: map[hourSumsKey]*daySums{},
	}
	for day := range days {
		r.wanted[day] = true
	}
	return r
}

// cut returns the sessions that start on the run's days and the users' hours, and adds to the hourly sums.
func (r *sessionRun) cut(timelines *stream.Timelines[sessionFacts], texts *sessionTexts) (*sessionRows, *userHours) {
	rows, hours, counter := newSessionRows(texts), newUserHours(r, texts), newHourCounter(r, texts)
	var sorter stream.Sorter[sessionFacts]
	for shard := range stream.Shards {
		sorter.EachUser(timelines, shard, func(events []sessionEvent) {
			stream.OrderTies(events, func(facts *sessionFacts) uint64 { return facts.seq })
			events = counter.takePassive(events)
			hours.append(events)
			for groupBySession(events); len(events) > 0; {
				session := events[:sessionLength(events)]
				events = events[len(session):]
				counter.add(session)
				day, last := calendar.Day(session[0].Data.day), r.lastDay(&session[len(session)-1])
				if session[0].User == 0 {
					continue
				}
				if r.lastDays[day] = max(r.lastDays[day], last); r.wanted[day] {
					rows.append(session, r.number.Build(day), last)
				}
			}
		})
	}
	return rows, hours
}

func (r *sessionRun) lastDay(last *sessionEvent) calendar.Day {
	if last.Data.session != 0 {
		return calendar.Day(last.Data.day)
	}
	day, _ := r.clock.Read(time.UnixMilli(last.Time).Add(SessionGap))
	return max(day, calendar.Day(last.Data.day))
}

// groupBySession puts together the events of each of a user's session ids, in order. Usually they
// are together already, which is much cheaper to see than to bring about.
func groupBySession(events []sessionEvent) {
	ids := make([]uint64, 0, 64)
	for i := range events {
		if i == 0 || events[i].Data.session != events[i-1].Data.session {
			ids = append(ids, events[i].Data.session)
		}
	}
	slices.Sort(ids)
	if len(slices.Compact(ids)) < len(ids) {
		slices.SortStableFunc(events, func(a, b sessionEvent) int { return cmp.Compare(a.Data.session, b.Data.session) })
	}
}

// sessionLength counts the events of the session that begins with the first. Wherever it cuts, package property must
// see an opening event.
func sessionLength(events []sessionEvent) int {
	id, hasPageView := events[0].Data.session, events[0].Data.isPageView
	for i := 1; i < len(events); i++ {
		event := &events[i].Data
		paused := events[i].Time-events[i-1].Time > SessionGap.Milliseconds()
		if event.session != id || id == 0 && (paused || hasPageView && event.isPageView && event.isEntry) {
			return i
		}
		hasPageView = hasPageView || event.isPageView
	}
	return len(events)
}
