package derive

import (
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

type hourCodes struct{ day, platform, version uint32 }

// hourCounter adds the events of one pass to a run's hourly sums.
type hourCounter struct {
	run               *sessionRun
	texts             *sessionTexts
	install           uint32
	platform, version int
	byCodes           map[hourCodes][3]*daySums
}

func newHourCounter(run *sessionRun, texts *sessionTexts) *hourCounter {
	return &hourCounter{
		run: run, texts: texts, install: texts.names.Code(schema.Install), byCodes: map[hourCodes][3]*daySums{},
		platform: slices.Index(schema.Dimensions, "platform"), version: slices.Index(schema.Dimensions, "version"),
	}
}

func (c *hourCounter) add(session []sessionEvent) {
	c.run.sessions++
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
	if hour.session != c.run.sessions {
		hour.sessions, hour.session, hour.time = hour.sessions+1, c.run.sessions, event.Time
	}
	hour.sessionMS, hour.time = hour.sessionMS+uint64(event.Time-hour.time), event.Time
}

func (c *hourCounter) sumsOf(event *sessionFacts) [3]*daySums {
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
		if c.run.sums[key] == nil {
			c.run.sums[key] = new(daySums)
		}
		splits[i] = c.run.sums[key]
	}
	c.byCodes[codes] = splits
	return splits
}

func (r *sessionRun) insertHourSums(ctx context.Context) error {
	var rows [][]any
	for key, sums := range r.sums {
		for hour, sum := range sums {
			if sum.events > 0 && r.wanted[key.day] {
				rows = append(rows, []any{
					key.day.Time(), r.number.Build(key.day), key.split, key.platform, key.version, uint8(hour),
					sum.events, sum.pageViews, sum.users, sum.installs, sum.sessions, sum.sessionMS,
				})
			}
		}
	}
	return r.project.DB.Insert(ctx, "hour_sums", rows...)
}
