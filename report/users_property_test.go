package report_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// population is the naive reference for the reports about users. Its events are in order.
type population struct {
	project *store.Project
	events  []schema.Event
}

// randomPopulation stores events full of equal times, in shuffled batches.
func randomPopulation(t *testing.T, seed uint64) population {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	p := population{project: storetest.Project(t, "America/New_York")}
	for seq := range 900 {
		user := random.IntN(60)
		at := storetest.At("2025-01-20 03:00:00").AddDate(0, 0, user+random.IntN(20)*random.IntN(5)).Add(time.Duration(random.IntN(3)) * time.Hour)
		p.events = append(p.events, schema.Event{
			Time: at, Seq: uint64(seq + 1), User: fmt.Sprint("u", user), Name: pick("open", "open", "buy"),
			OS: pick("ios", "android", ""), Channel: pick("all", "ads"), NotNew: random.IntN(8) == 0,
		})
	}
	random.Shuffle(len(p.events), func(i, j int) { p.events[i], p.events[j] = p.events[j], p.events[i] })
	for batch := range slices.Chunk(p.events, 300) {
		storetest.Insert(t, p.project, batch...)
	}
	slices.SortFunc(p.events, func(a, b schema.Event) int {
		if a.Time.Equal(b.Time) {
			return int(a.Seq) - int(b.Seq)
		}
		return a.Time.Compare(b.Time)
	})
	return p
}

func (p population) day(e schema.Event) calendar.Day {
	return calendar.DayOf(e.Time.In(p.project.Location))
}

// earliest gives each user's first event with a name ("" for any) between two days.
func (p population) earliest(from, to calendar.Day, name string) map[string]schema.Event {
	first := map[string]schema.Event{}
	for _, e := range p.events {
		if _, seen := first[e.User]; !seen && from <= p.day(e) && p.day(e) <= to && (name == "" || e.Name == name) {
			first[e.User] = e
		}
	}
	return first
}

func (p population) isNew(e schema.Event, name string) bool {
	return !p.earliest(0, 1<<20, "")[e.User].NotNew && p.earliest(0, 1<<20, name)[e.User].Seq == e.Seq
}

// view is a choice of filters and breakdown, as arguments and as the reference applies them.
type view struct {
	by, os, hasEvent string
}

var views = []view{{}, {by: "os"}, {by: "event", os: "ios"}, {hasEvent: "buy"}, {by: "channel", os: "android", hasEvent: "buy"}}

func (v view) args(more ...string) []string {
	more = append(more, "from=2025-02-10", "to=2025-03-20", "by="+v.by)
	if v.os != "" {
		more = append(more, "filter=os:eq:"+v.os)
	}
	if v.hasEvent != "" {
		more = append(more, "filter=event:eq:"+v.hasEvent)
	}
	return more
}

// groups returns the counted events between two days, by the cell that the breakdown adds.
func (v view) groups(p population, from, to calendar.Day, name string) map[string][]schema.Event {
	groups, matching := map[string][]schema.Event{}, p.earliest(from, to, v.hasEvent)
	for user, e := range p.earliest(from, to, name) {
		if _, has := matching[user]; has && (v.os == "" || e.OS == v.os) {
			key := map[string]string{"os": "," + e.OS, "event": "," + e.Name, "channel": "," + e.Channel}[v.by]
			groups[key] = append(groups[key], e)
		}
	}
	return groups
}

func (v view) columns(first, rest string) string {
	return strings.TrimSuffix(first+","+v.by, ",") + "," + rest
}

// naivePeriods cuts the test's range by walking the calendar, and returns each period's first day and the next one's.
func naivePeriods(interval string) (starts []calendar.Day, next func(calendar.Day) calendar.Day) {
	from, _ := calendar.ParseDay("2025-02-10")
	to, _ := calendar.ParseDay("2025-03-20")
	begins := func(d calendar.Day) bool {
		return map[string]bool{
			"day": true, "week": d.Time().Weekday() == time.Monday, "month": d.Time().Day() == 1, "none": (d-from)%(to-from+1) == 0,
		}[interval]
	}
	next = func(d calendar.Day) calendar.Day {
		for d++; !begins(d); d++ { //nolint:revive // the search is the loop's condition
		}
		return d
	}
	day := from
	for !begins(day) {
		day--
	}
	for ; day <= to; day = next(day) {
		starts = append(starts, day)
	}
	return starts, next
}

func TestUserReportsMatchTheNaiveReference(t *testing.T) {
	p := randomPopulation(t, 1)
	for _, v := range views {
		for _, interval := range []string{"day", "week", "month", "none"} {
			checkActive(t, p, v, interval, 1)
			checkCube(t, p, v, interval)
		}
		checkActive(t, p, v, "day", 7)
		checkUsers(t, p, v)
		checkRetention(t, p, v, "interval=day", "kind=new", "periods=70")
		checkRetention(t, p, v, "interval=day", "kind=active", "periods=9", "start=buy", "return=open")
		checkRetention(t, p, v, "interval=week", "kind=new", "periods=5", "start=buy", "mode=on_or_after")
		checkRetention(t, p, v, "interval=month", "kind=active", "periods=2", "return=buy", "mode=on_or_after")
		checkRetention(t, p, v, "interval=none", "kind=new", "periods=2", "return=buy")
	}
}

func checkActive(t *testing.T, p population, v view, interval string, window calendar.Day) {
	want := []string{}
	starts, next := naivePeriods(interval)
	for _, start := range starts {
		groups := v.groups(p, start-window+1, next(start)-1, "")
		if v.by == "" && len(groups) == 0 {
			groups[""] = nil
		}
		for key, events := range groups {
			newcomers := slices.DeleteFunc(slices.Clone(events), func(e schema.Event) bool { return !p.isNew(e, "") })
			want = append(want, fmt.Sprintf("%s%s,%d,%d", start, key, len(events), len(newcomers)))
		}
	}
	args := v.args("interval="+interval, fmt.Sprintf("window=%d", window))
	table := reporttest.Run(t, p.project, "active", args...)
	require.ElementsMatch(t, want, reporttest.Rows(t, table, v.columns("period", "active_users,new_users")), "%q", args)
}

func checkCube(t *testing.T, p population, v view, interval string) {
	if v.by == "os" || v.by == "channel" {
		v.by = ""
	}
	starts, next := naivePeriods(interval)
	span := query.Span{From: starts[0], To: next(starts[len(starts)-1]) - 1, Interval: query.Interval(interval), WeekStart: time.Monday}
	for _, metric := range []string{"active", "new", "retained"} {
		counts := map[string]int{}
		for _, start := range starts {
			before := p.earliest(span.Shift(start, -1), start-1, "")
			for key, events := range v.groups(p, start, next(start)-1, "") {
				for _, e := range events {
					earlier, wasThere := before[e.User]
					if metric == "new" && !p.isNew(e, "") || metric == "retained" && (!wasThere || !p.isNew(earlier, "")) {
						continue
					}
					for _, cells := range []string{"00,null,null", "10," + e.OS + ",null", "01,null," + e.Channel, "11," + e.OS + "," + e.Channel} {
						counts[start.String()+key+","+cells]++
					}
				}
			}
		}
		all, byChannel := []string{}, []string{}
		for cell, users := range counts {
			all = append(all, fmt.Sprint(cell, ",", users))
			if strings.Contains(cell, ",01,") {
				byChannel = append(byChannel, fmt.Sprint(cell, ",", users))
			}
		}
		for mask, want := range map[string][]string{"": all, "01": byChannel} {
			args := v.args("interval="+interval, "dims=os,channel", "metric="+metric, "mask="+mask)
			table := reporttest.Run(t, p.project, "cube", args...)
			require.ElementsMatch(t, want, reporttest.Rows(t, table, v.columns("day", "mask,os,channel,users")), "%q", args)
		}
	}
}

func checkUsers(t *testing.T, p population, v view) {
	starts, next := naivePeriods("none")
	counted := slices.Concat(slices.Collect(maps.Values(v.groups(p, starts[0], next(starts[0])-1, "")))...)
	for _, kind := range []string{"active", "new"} {
		want, got := []string{}, []string{}
		for _, e := range p.events {
			if slices.ContainsFunc(counted, func(c schema.Event) bool { return c.Seq == e.Seq }) && (kind == "active" || p.isNew(e, "")) {
				want = append(want, fmt.Sprintf("%s,%s,%t,%s", e.User, e.Time.In(p.project.Location).Format(time.RFC3339), p.isNew(e, ""), e.OS))
			}
		}
		for offset, more := 0, true; more; {
			table := reporttest.Run(t, p.project, "users", v.args("kind="+kind, "limit=20", fmt.Sprint("offset=", offset))...)
			got = append(got, reporttest.Rows(t, table, "user,first_time,is_new,os")...)
			offset, more = table.Meta.NextOffset, table.Meta.Truncated
		}
		require.Equal(t, want, got)
	}
}

func checkRetention(t *testing.T, p population, v view, args ...string) {
	option := map[string]string{}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		option[name] = value
	}
	want, horizon := []string{}, p.day(p.events[len(p.events)-1])
	starts, next := naivePeriods(option["interval"])
	for _, cohort := range starts {
		for key, members := range v.groups(p, cohort, next(cohort)-1, option["start"]) {
			members = slices.DeleteFunc(members, func(e schema.Event) bool { return option["kind"] == "new" && !p.isNew(e, option["start"]) })
			for n, start := 0, cohort; len(members) > 0 && start <= horizon; n, start = n+1, next(start) {
				end := map[bool]calendar.Day{false: next(start) - 1, true: horizon}[option["mode"] != ""]
				returned := p.earliest(start, end, option["return"])
				retained := slices.DeleteFunc(slices.Clone(members), func(e schema.Event) bool { return returned[e.User].Seq == 0 })
				want = append(want, fmt.Sprintf("%s%s,%d,%d,%d", cohort, key, len(members), n, len(retained)))
				if fmt.Sprint(n) == option["periods"] {
					break
				}
			}
		}
	}
	table := reporttest.Run(t, p.project, "retention", v.args(args...)...)
	require.ElementsMatch(t, want, reporttest.Rows(t, table, v.columns("cohort", "size,period,retained")), "%q", v.args(args...))
}

func TestCubePagesJoinUp(t *testing.T) {
	p, columns := randomPopulation(t, 2), "day,mask,os,channel,users"
	run := func(more ...string) *report.Table {
		return reporttest.Run(t, p.project, "cube", view{}.args(append(more, "dims=os,channel")...)...)
	}
	inPages := func(more ...string) (paged []string) {
		for offset, truncated := 0, true; truncated; {
			table := run(append(more, "limit=70", fmt.Sprint("offset=", offset))...)
			paged = append(paged, reporttest.Rows(t, table, columns)...)
			offset, truncated = table.Meta.NextOffset, table.Meta.Truncated
		}
		return paged
	}
	whole := run()
	require.True(t, slices.IsSortedFunc(whole.Rows, func(a, b []any) int {
		return slices.CompareFunc([]any{a[0], a[1], b[4], a[2], a[3]}, []any{b[0], b[1], a[4], b[2], b[3]}, report.CompareCells)
	}), "by day and mask, then the largest first, and then by name")
	require.Equal(t, reporttest.Rows(t, whole, columns), inPages())

	slices.SortStableFunc(whole.Rows, func(a, b []any) int { return report.CompareCells(b[4], a[4]) })
	require.Equal(t, reporttest.Rows(t, whole, columns), inPages("sort=-users"))
	require.Equal(t, reporttest.Rows(t, whole, columns)[3:8], reporttest.Rows(t, run("sort=-users", "limit=5", "offset=3"), columns))

	whole.Rows = slices.DeleteFunc(whole.Rows, func(row []any) bool { return row[1] == "00" || row[1] == "11" })
	require.Equal(t, reporttest.Rows(t, whole, columns), inPages("sort=-users", "mask=10,01"))
}
