package derive

import (
	"context"
	"fmt"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/stream"
)

// recut is cutUser for a user whose days are patched. Their events come as they are now, and as they were when the
// sessions were published, since a patch of the sums is the difference.
func (c *cutter) recut(events []sessionEvent) {
	user, plan := events[0].User, c.run.plan
	var before, now []sessionEvent
	for i := range events {
		if events[i].Data.isFormer {
			before = append(before, events[i])
		} else {
			now = append(now, events[i])
		}
	}
	active := slices.DeleteFunc(slices.Clone(now), func(e sessionEvent) bool { return e.Data.isPassive })
	for groupBySession(active); len(active) > 0; active = active[sessionLength(active):] {
		if start := (userDay{user, calendar.Day(active[0].Data.day)}); plan.needs[start] == needCut {
			plan.needs[start] = needWrite
		}
	}
	var patched []calendar.Day
	for i := range events {
		if day := calendar.Day(events[i].Data.day); c.run.builds[day] == 0 && plan.needs[userDay{user, day}] == needWrite {
			c.run.builds[day], patched = plan.manifest.Run.patch(day), append(patched, day)
		}
	}
	c.cutUser(now)
	c.countFormer(before, plan.starts[user])
	for _, day := range patched {
		c.run.builds[day] = 0
	}
}

// countFormer cuts where the stored sessions begin, since the events that decided this may be gone.
func (c *cutter) countFormer(events []sessionEvent, starts []position) {
	slices.SortFunc(starts, position.compare)
	startsThrough := func(e *sessionEvent) int {
		count, isStart := slices.BinarySearchFunc(starts, position{e.Time, e.Data.seq}, position.compare)
		if isStart {
			count++
		}
		return count
	}
	events = c.former.takePassive(events)
	for groupBySession(events); len(events) > 0; {
		id, started, length := events[0].Data.session, startsThrough(&events[0]), 1
		for length < len(events) && events[length].Data.session == id &&
			(id != 0 || startsThrough(&events[length]) == started) {
			length++
		}
		c.former.add(events[:length])
		events = events[length:]
	}
}

// insertPatches stores whose days the run has patched, and returns how many they are on each day.
func (r *sessionRun) insertPatches(ctx context.Context) (counts map[calendar.Day]uint64, err error) {
	var days proto.ColDate
	var builds, users proto.ColUInt64
	counts = map[calendar.Day]uint64{}
	for key, n := range r.plan.needs {
		if _, built := r.plan.manifest.Builds[key.day]; built && n == needWrite {
			days, users = append(days, proto.Date(key.day)), append(users, key.user)
			builds = append(builds, r.plan.manifest.Run.patch(key.day))
			counts[key.day]++
		}
	}
	if len(days) == 0 {
		return nil, nil
	}
	input := proto.Input{{Name: "day", Data: &days}, {Name: "build", Data: &builds}, {Name: "user", Data: &users}}
	return counts, r.plan.project.DB.Columnar(ctx, ch.Query{Body: input.Into("session_patches"), Input: input})
}

// patchedEvents selects a range of users' events on the days that they need, now and as they were published.
func (p *sessionPlan) patchedEvents(users stream.Users) ch.Query {
	former, among := p.manifest.FormerUser, "1"
	if former == "" {
		former, among = "user", users.SQL()
	}
	both := fmt.Sprintf(`(
		SELECT if(was, former, present) AS user, was, %s FROM (
			SELECT user AS present, %s AS former, %[1]s, arrayJoin(if(batch <= %[3]d, [false, true], [false])) AS was
			FROM events PREWHERE %s AND %s WHERE %s))`,
		sessionColumns, former, p.manifest.Through, isNeededSQL, among, p.finished())
	return p.withNeeds(ch.Query{Body: sessionEventsSQL("was", both, users.SQL())})
}
