package derive

import (
	"cmp"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store/stream"
)

// SessionGap is the longest pause within a session that the source does not name.
const SessionGap = 30 * time.Minute

// cutter makes the rows of one pass.
type cutter struct {
	run             *sessionRun
	rows            *sessionRows
	hours           *userHours
	counter, former *hourCounter
}

// cut returns the sessions that start on the run's days and the users' hours, and adds to the hourly sums.
func (r *sessionRun) cut(timelines *stream.Timelines[sessionFacts], texts *sessionTexts) (*sessionRows, *userHours) {
	c := &cutter{
		run: r, rows: newSessionRows(texts), hours: newUserHours(r, texts),
		counter: newHourCounter(r, &r.sums, texts), former: newHourCounter(r, &r.formerSums, texts),
	}
	var sorter stream.Sorter[sessionFacts]
	for shard := range stream.Shards {
		sorter.EachUser(timelines, shard, func(events []sessionEvent) {
			stream.OrderTies(events, func(facts *sessionFacts) uint64 { return facts.seq })
			_, isPatched := r.plan.starts[events[0].User]
			if isPatched {
				c.recut(events)
			} else {
				c.cutUser(events)
			}
		})
	}
	return c.rows, c.hours
}

// cutUser takes one user's events in order.
func (c *cutter) cutUser(events []sessionEvent) {
	events = c.counter.takePassive(events)
	c.hours.append(events)
	for groupBySession(events); len(events) > 0; {
		session := events[:sessionLength(events)]
		events = events[len(session):]
		c.counter.add(session)
		if day := session[0].Data.day; session[0].User != 0 && c.run.builds[day] != 0 {
			last := c.run.lastDay(&session[len(session)-1])
			c.run.lastDays[day] = max(c.run.lastDays[day], last)
			c.rows.append(session, c.run.builds[day], last)
		}
	}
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
