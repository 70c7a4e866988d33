package derive

import (
	"cmp"
	"context"
	"slices"

	"footfall/calendar"
	"footfall/store/schema"
)

type hourSumsKey struct {
	day                      calendar.Day
	split, platform, version string
}

type daySums [24]hourSums

type hourSums struct {
	events, pageViews, users, installs, sessions, sessionMS uint64

	// Users and their sessions come one after another, so remembering the last one counts distinct ones.
	user, installer, session uint64
	time                     int64
}

// hourTotals gathers sums over all passes.
type hourTotals struct {
	days map[hourSumsKey]*daySums
	// sessions counts the sessions seen so far, which gives each a number.
	sessions uint64
}

type hourCodes struct{ day, platform, version uint32 }

// hourCounter adds the events of one pass to a run's hourly sums.
type hourCounter struct {
	run               *sessionRun
	totals            *hourTotals
	texts             *sessionTexts
	install           uint32
	platform, version int
	byCodes           map[hourCodes][3]*daySums
	// unwanted takes the events of days that are only read.
	unwanted daySums
}

func newHourCounter(run *sessionRun, totals *hourTotals, texts *sessionTexts) *hourCounter {
	return &hourCounter{
		run: run, totals: totals, texts: texts, install: texts.names.Code(schema.Install),
		byCodes:  map[hourCodes][3]*daySums{},
		platform: slices.Index(schema.Dimensions, "platform"), version: slices.Index(schema.Dimensions, "version"),
	}
}

func (c *hourCounter) add(session []sessionEvent) {
	c.totals.sessions++
	var splits [3]*daySums
	for i := range session {
		event := &session[i]
		if i == 0 || event.Data.day != session[i-1].Data.day || event.Data.profile != session[i-1].Data.profile {
			splits = c.sumsOf(&event.Data)
		}
		for _, sums := range splits {
			c.count(&sums[event.Data.hour], event)
		}
	}
}

// takePassive counts a user's passive events, which are nothing but events, and returns the others.
func (c *hourCounter) takePassive(events []sessionEvent) []sessionEvent {
	kept := 0
	for i := range events {
		if facts := &events[i].Data; facts.isPassive {
			for _, sums := range c.sumsOf(facts) {
				sums[facts.hour].events++
			}
			continue
		}
		if kept < i {
			events[kept] = events[i]
		}
		kept++
	}
	return events[:kept]
}

func (c *hourCounter) count(hour *hourSums, event *sessionEvent) {
	hour.events++
	if event.Data.isPageView {
		hour.pageViews++
	}
	if event.User == 0 {
		return
	}
	if hour.user != event.User {
		hour.users, hour.user = hour.users+1, event.User
	}
	if event.Data.name == c.install && hour.installer != event.User {
		hour.installs, hour.installer = hour.installs+1, event.User
	}
	if hour.session != c.totals.sessions {
		hour.sessions, hour.session, hour.time = hour.sessions+1, c.totals.sessions, event.Time
	}
	hour.sessionMS, hour.time = hour.sessionMS+uint64(event.Time-hour.time), event.Time
}

func (c *hourCounter) sumsOf(event *sessionFacts) [3]*daySums {
	if c.run.builds[event.day] == 0 {
		return [3]*daySums{&c.unwanted, &c.unwanted, &c.unwanted}
	}
	profile := c.texts.profile(event.profile)
	codes := hourCodes{uint32(event.day), profile[c.platform], profile[c.version]}
	splits, known := c.byCodes[codes]
	if known {
		return splits
	}
	day, platform, version := calendar.Day(event.day), c.texts.dimensions[c.platform].Values[codes.platform],
		c.texts.dimensions[c.version].Values[codes.version]
	for i, key := range []hourSumsKey{{day, "version", platform, version}, {day, "platform", platform, ""},
		{day, "none", "", ""}} {
		if c.totals.days[key] == nil {
			c.totals.days[key] = new(daySums)
		}
		splits[i] = c.totals.days[key]
	}
	c.byCodes[codes] = splits
	return splits
}

func (s *hourSums) amounts() [6]uint64 {
	return [...]uint64{s.events, s.pageViews, s.users, s.installs, s.sessions, s.sessionMS}
}

// insertHourSums stores what the run adds to the sums, and returns the events that it adds to each day. A patch
// removes no event, so every former sum has a present one.
func (r *sessionRun) insertHourSums(ctx context.Context) (map[calendar.Day]uint64, error) {
	var rows [][]any
	events, run := map[calendar.Day]uint64{}, r.plan.manifest.Run
	for key, sums := range r.sums.days {
		build, former := run.Build(key.day), cmp.Or(r.formerSums.days[key], new(daySums))
		if !r.plan.whole[key.day] {
			build = run.patch(key.day)
		}
		for hour := range sums {
			now, before := sums[hour].amounts(), former[hour].amounts()
			if now == before {
				continue
			}
			row := []any{key.day.Time(), build, key.split, key.platform, key.version, uint8(hour)}
			for i := range now {
				row = append(row, now[i]-before[i])
			}
			if rows = append(rows, row); key.split == "none" {
				events[key.day] += now[0] - before[0]
			}
		}
	}
	return events, r.plan.project.DB.Insert(ctx, "hour_sums", rows...)
}
