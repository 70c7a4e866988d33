package report_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestSessionsStayRightAsEventsComeAndGo(t *testing.T) {
	for seed := range uint64(2) {
		j := newJourneys(t, seed)
		// Each batch lies within one day, so that most days are left as they were built.
		batches := map[string][]schema.Event{}
		for _, e := range randomWalks(j.random, j.project.Location, 45) {
			key := fmt.Sprint(j.day(e), j.random.IntN(2))
			batches[key] = append(batches[key], e)
		}
		keys := slices.Sorted(maps.Keys(batches))
		for i, at := range j.random.Perm(len(keys)) {
			j.insert(t, batches[keys[at]])
			if i%5 == 4 { // left unsettled, for the report to catch up with
				j.undo(t, slices.Sorted(maps.Keys(j.batches))[j.random.IntN(len(j.batches))])
			}
			want := []string{}
			for _, s := range j.sessions() {
				views := append(pageViewsOf(s), schema.Event{})
				want = append(want, fmt.Sprint(s[0].Time.Format(time.RFC3339), ",", s[0].User, ",", s[0].Session, ",", len(s), ",",
					secondsText(durationOf(s)), ",", views[0].Page, ",", views[max(len(views)-2, 0)].Page, ",", s[0].OS))
			}
			table := reporttest.Run(t, j.project, "rows", "of=sessions", "from=2024-10-25", "to=2024-11-15")
			require.Equal(t, want, reporttest.Rows(t, table, "time,user,session,events,duration_seconds,first_page,last_page,os"), "seed %d, batch %d", seed, i)
		}
		j.checkHourly(t, "")
		j.undo(t, slices.Max(slices.Collect(maps.Keys(j.batches))))
		j.checkHourly(t, "kpi=active_users") // which does not wait for sessions
	}
}

func TestSessionReportsMatchTheReference(t *testing.T) {
	j := randomJourneys(t, 1)
	for name, check := range map[string]func(*testing.T){
		"visits": j.checkVisits, "pages": j.checkPages, "paths": j.checkPaths,
		"trends": j.checkSessionTrends, "upgrades": j.checkUpgrades,
	} {
		t.Run(name, check)
	}
	j.checkHourly(t, "", "filter=platform:eq:ios", "filter=os:eq:ios", "filter=item:eq:x", "filter=event:eq:a", "split=platform", "split=none",
		"split=none kpi=events", "kpi=new_users", "kpi=active_users")
}

func (j *journeys) checkVisits(t *testing.T) {
	for args, group := range map[string]func([]schema.Event) (string, bool){
		"by=os":                    func(s []schema.Event) (string, bool) { return s[0].OS, true },
		"by=item filter=os:eq:ios": func(s []schema.Event) (string, bool) { return s[0].Item, s[0].OS == "ios" },
		"by=is_new": func(s []schema.Event) (string, bool) {
			return fmt.Sprint(j.inRange(j.earliest(0, 1<<20, "")[s[0].User])), true
		},
		"by=os filter=event:eq:c": func(s []schema.Event) (string, bool) {
			return s[0].OS, slices.ContainsFunc(s, func(e schema.Event) bool { return e.Name == "c" })
		},
		"by=page filter=event:eq:b filter=item:eq:x": func(s []schema.Event) (string, bool) {
			return s[0].Page, slices.ContainsFunc(s, func(e schema.Event) bool { return e.Name == "b" && e.Item == "x" })
		},
	} {
		visitors, sums := distinct{}, map[string][4]int64{}
		for _, s := range j.sessions() {
			views := int64(len(pageViewsOf(s)))
			if key, kept := group(s); kept && views > 0 && j.inRange(s[0]) {
				visitors.add(key, s[0].User)
				sums[key] = [4]int64{sums[key][0] + 1, sums[key][1] + views, sums[key][2] + durationOf(s), sums[key][3] + 1/views}
			}
		}
		var want []string
		for key, sum := range sums {
			want = append(want, fmt.Sprintf("%s,%d,%d,%d,%s,%d", key, len(visitors[key]), sum[0], sum[1], secondsText(sum[2]), sum[3]))
		}
		by := strings.TrimPrefix(strings.Fields(args)[0], "by=")
		require.ElementsMatch(t, want, j.rows(t, "visits", by+",visitors,sessions,page_views,duration_seconds,bounces", strings.Fields(args)...), args)
	}
	require.Equal(t, []string{"0,null"}, j.rows(t, "visits", "sessions,bounce_rate", "filter=os:eq:none"))
	require.Len(t, j.rows(t, "visits", "period,complete", "interval=day"), 4)
}

func (j *journeys) checkPages(t *testing.T) {
	for args, group := range map[string]func(schema.Event) (string, bool){
		"by=os filter=page:ne:/": func(e schema.Event) (string, bool) { return e.Page + "," + e.OS, e.Page != "/" },
		"by=os filter=item:eq:x": func(e schema.Event) (string, bool) { return e.Page + "," + e.OS, e.Item == "x" },
		"by=os group=/item/*": func(e schema.Event) (string, bool) {
			return strings.NewReplacer("1", "*", "2", "*").Replace(e.Page) + "," + e.OS, true
		},
	} {
		counts, stays := distinct{}, map[string][]int64{}
		for _, s := range j.sessions() {
			views := pageViewsOf(s)
			for i, e := range views {
				key, kept := group(e)
				if !kept || !j.inRange(e) {
					continue
				}
				counts.add(key, e.Seq)
				counts.add("users"+key, e.User)
				counts.add(fmt.Sprint("entry", i == 0, key), e.Seq)
				counts.add(fmt.Sprint("exit", i == len(views)-1, key), e.Seq)
				if e.HasDuration {
					stays[key] = append(stays[key], int64(e.DurationMS))
				} else if i+1 < len(views) {
					stays[key] = append(stays[key], views[i+1].Time.Sub(e.Time).Milliseconds())
				}
			}
		}
		var want []string
		for key := range counts {
			if key[0] != '/' {
				continue
			}
			mean, total := any("null"), int64(0)
			for _, stay := range stays[key] {
				total += stay
				mean = float64(total) / float64(len(stays[key])) / 1000
			}
			want = append(want, fmt.Sprintf("%s,%d,%d,%d,%d,%v", key, len(counts[key]), len(counts["users"+key]),
				len(counts["entrytrue"+key]), len(counts["exittrue"+key]), mean))
		}
		require.ElementsMatch(t, want, j.rows(t, "pages", "page,os,views,visitors,entries,exits,avg_seconds", strings.Fields(args)...), args)
	}
}

func (j *journeys) checkPaths(t *testing.T) {
	for _, test := range []struct {
		over, start, end, group string
		depth, top              int
		collapse, back          bool
	}{
		{depth: 5}, {depth: 3, top: 2}, {depth: 4, top: 1, collapse: true}, {depth: 3, start: "/cart"}, {depth: 9, end: "/", top: 2},
		{depth: 4, start: "/", end: "/cart"}, {depth: 4, group: "/item/*", start: "/item/*", collapse: true}, {depth: 4, over: "events", top: 3, start: "a"},
		{depth: 3, end: "/cart", back: true}, {depth: 9, end: "/cart", top: 1, collapse: true, back: true}, {depth: 4, start: "/", end: "/cart", top: 1, back: true},
	} {
		var all [][]string
		for _, s := range j.sessions() {
			var path []string
			for _, e := range s {
				switch {
				case test.over == "events":
					path = append(path, e.Name)
				case e.Name == schema.PageView && test.group != "" && strings.HasPrefix(e.Page, "/item/"):
					path = append(path, test.group)
				case e.Name == schema.PageView:
					path = append(path, e.Page)
				}
			}
			for test.start != "" && len(path) > 0 && path[0] != test.start {
				path = path[1:]
			}
			if test.end != "" {
				path = path[:slices.Index(path, test.end)+1]
			}
			if test.collapse {
				path = slices.Compact(path)
			}
			if test.back {
				slices.Reverse(path)
			}
			if j.inRange(s[0]) {
				all = append(all, path)
			}
		}
		anchor, terminal := "start", test.end
		if test.back {
			anchor, terminal = "end", test.start
		}
		want := naiveLinks(all, test.depth, cmp.Or(test.top, 99), terminal, test.back)
		require.NotEmpty(t, want)
		require.ElementsMatch(t, want, j.rows(t, "paths", "step,source,target,sessions", "over="+test.over, "start="+test.start, "end="+test.end,
			"anchor="+anchor, "group="+test.group, fmt.Sprint("depth=", test.depth), fmt.Sprint("top=", test.top), fmt.Sprint("collapse=", test.collapse)), "%+v", test)
	}
	var filtered []string
	for _, os := range []string{"ios", "web"} {
		for _, row := range j.rows(t, "paths", "step,source,target,sessions", "top=2", "filter=os:eq:"+os) {
			filtered = append(filtered, os+","+row)
		}
	}
	require.Equal(t, filtered, j.rows(t, "paths", "os,step,source,target,sessions", "top=2", "by=os"))
}

func naiveLinks(paths [][]string, depth, top int, terminal string, back bool) []string {
	shown := func(path []string, step int) string {
		if step >= len(path) {
			return "null"
		}
		visits := map[string]int{}
		for _, other := range paths {
			if step < len(other) && other[step] != terminal {
				visits[other[step]]++
			}
		}
		ranked := slices.SortedFunc(maps.Keys(visits), func(a, b string) int { return cmp.Or(visits[b]-visits[a], cmp.Compare(a, b)) })
		if slices.Index(ranked, path[step]) >= top {
			return "(other)"
		}
		return path[step]
	}
	links := distinct{}
	for session, path := range paths {
		for step := range min(depth, len(path)) {
			switch near, far := shown(path, step), shown(path, step+1); {
			case terminal != "" && far == "null":
			case back:
				links.add(fmt.Sprintf("%d,%s,%s", -step-1, far, near), session)
			default:
				links.add(fmt.Sprintf("%d,%s,%s", step+1, near, far), session)
			}
		}
	}
	return links.rows()
}

func (j *journeys) checkHourly(t *testing.T, variants ...string) {
	for _, args := range variants {
		filter, _, _ := strings.Cut(args, " ")
		keyOf := func(e schema.Event) (string, int, bool) {
			kept := j.inRange(e) && (!strings.HasPrefix(args, "filter") ||
				slices.Contains([]string{"filter=platform:eq:" + e.Platform, "filter=os:eq:" + e.OS, "filter=item:eq:" + e.Item, "filter=event:eq:" + e.Name}, filter))
			if strings.HasPrefix(args, "split=none") {
				e.Platform, e.Version = "null", "null"
			}
			if args == "split=platform" {
				e.Version = "null"
			}
			return fmt.Sprintf("%s,%s,%s,", j.day(e), e.Platform, e.Version), e.Time.In(j.project.Location).Hour(), kept
		}
		counts, keys, ms := distinct{}, map[string]bool{}, map[string]int64{}
		firsts := j.earliest(0, 1<<20, "")
		for _, e := range j.events {
			if key, hour, kept := keyOf(e); kept {
				keys[key] = true
				for kpi, thing := range map[string]any{"events": e.Seq, "page_views": e.Seq, "active_users": e.User, "installs": e.User, "new_users": e.User} {
					if thing != "" && (kpi != "page_views" || e.Name == schema.PageView) && (kpi != "installs" || e.Name == "install") && (kpi != "new_users" || firsts[e.User].Seq == e.Seq) {
						counts.add(fmt.Sprint(key, kpi, hour), thing)
					}
				}
			}
		}
		for number, s := range j.sessions() {
			previous := map[string]time.Time{}
			for _, e := range s {
				if key, hour, kept := keyOf(e); kept {
					cell := fmt.Sprint(key, "session_seconds", hour)
					counts.add(fmt.Sprint(key, "sessions", hour), number)
					ms[cell] += e.Time.Sub(cmp.Or(previous[cell], e.Time)).Milliseconds()
					previous[cell] = e.Time
				}
			}
		}
		kpis, columns := []string{"active_users", "new_users", "installs", "sessions", "session_seconds", "events", "page_views"}, "day,platform,version,kpi"
		if _, kpi, only := strings.Cut(args, "kpi="); only {
			kpis = []string{kpi}
		}
		var want []string
		for key := range keys {
			for _, kpi := range kpis {
				row := key + kpi
				for hour := range 24 {
					row += "," + secondsText(ms[fmt.Sprint(key, kpi, hour)]+1000*int64(len(counts[fmt.Sprint(key, kpi, hour)])))
				}
				want = append(want, row)
			}
		}
		for hour := range 24 {
			columns += fmt.Sprintf(",hour%02d", hour)
		}
		require.ElementsMatch(t, want, j.rows(t, "hourly", columns, strings.Fields(args)...), args)
	}
}

func (j *journeys) checkSessionTrends(t *testing.T) {
	daily, undivided, total := distinct{}, distinct{}, distinct{}
	for number, s := range j.sessions() {
		for _, e := range s {
			if j.inRange(e) && e.Name == "a" {
				daily.add(j.day(e).String()+","+e.OS, number)
				undivided.add(j.day(e).String(), number)
				total.add(journeysTo.String(), number)
			}
		}
	}
	require.ElementsMatch(t, daily.rows(), j.rows(t, "trends", "period,os,value", "measure=sessions", "event=a", "by=os"))
	require.ElementsMatch(t, undivided.rows(), j.rows(t, "trends", "period,value", "measure=sessions", "event=a"))
	require.Equal(t, total.rows(), j.rows(t, "trends", "period,value", "measure=sessions", "event=a", "cumulative=true")[3:])
}

func (j *journeys) checkUpgrades(t *testing.T) {
	rank := map[string]int{"v1.9": 1, "v1.10": 2, "2.0": 3}
	all, users, previous, rows := distinct{}, distinct{}, map[string]string{}, []string{}
	for _, e := range j.events {
		if e.Version == "" || e.User == "" {
			continue
		}
		if from := previous[e.User]; from != "" && rank[from] < rank[e.Version] && j.inRange(e) {
			key := fmt.Sprintf("%s,%s,%s,%s", j.day(e), from, e.Version, e.OS)
			if all.add(key, e.User); e.Item == "x" {
				users.add(key, e.User)
				rows = append(rows, e.User+","+from+","+e.Version)
			}
		}
		previous[e.User] = e.Version
	}
	require.NotEmpty(t, rows)
	require.ElementsMatch(t, all.rows(), j.rows(t, "upgrades", "day,from_version,to_version,os,users", "by=os"))
	require.ElementsMatch(t, users.rows(), j.rows(t, "upgrades", "day,from_version,to_version,os,users", "by=os", "filter=item:eq:x"))
	require.Equal(t, rows, j.rows(t, "rows", "user,from_version,to_version", "of=upgrades", "filter=item:eq:x"))
}

// Busy steps count their common links in another way than their rare ones.
func TestPathsOfManySessions(t *testing.T) {
	project, want := storetest.Project(t, "UTC"), map[string]int{}
	var events []schema.Event
	for user := range 80_000 {
		source, target := fmt.Sprint("/", user%300), fmt.Sprint("/", user%7)
		want[source+","+target]++
		for _, page := range []string{source, target} {
			events = append(events, schema.Event{Time: reporttest.Now.Add(-time.Hour), User: fmt.Sprint("u", user), Name: schema.PageView, Page: page})
		}
	}
	storetest.Insert(t, project, events...)
	got := map[string]int{}
	for _, row := range reporttest.Run(t, project, "paths", "depth=1", "top=0").Rows {
		got[fmt.Sprint(row[1], ",", row[2])] = int(row[3].(int64))
	}
	require.True(t, maps.Equal(want, got))
}
