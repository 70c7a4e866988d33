package report_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/funnel"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// naiveFunnel follows the definition word for word, in quadratic time or worse.
type naiveFunnel struct {
	steps                []string
	order                string
	window               time.Duration
	exclude, hold        bool
	onlyIOS, secondOnIOS bool
	onlyX                bool
}

func (f naiveFunnel) args() []string {
	args := []string{"by=os,platform", "order=" + f.order, fmt.Sprint("window=", f.window.Minutes(), "m")}
	for _, step := range f.steps {
		args = append(args, "step="+step)
	}
	for arg, given := range map[string]bool{
		"exclude=install": f.exclude, "hold=item": f.hold, "filter=os:eq:ios": f.onlyIOS, "filter2=os:eq:ios": f.secondOnIOS, "filter=item:eq:x": f.onlyX,
	} {
		if given {
			args = append(args, arg)
		}
	}
	return args
}

func (f naiveFunnel) fills(e schema.Event, step int) bool {
	return slices.Contains(strings.Split(f.steps[step], "|"), e.Name) && (!f.onlyX || e.Item == "x") && (!f.secondOnIOS || step != 1 || e.OS == "ios")
}

// fit reports whether the events can each be given a step of their own.
func (f naiveFunnel) fit(events []schema.Event, used int) bool {
	for step := range f.steps {
		if len(events) > 0 && used>>step&1 == 0 && f.fills(events[0], step) && f.fit(events[1:], used|1<<step) {
			return true
		}
	}
	return len(events) == 0
}

func (f naiveFunnel) attempt(events []schema.Event) (taken []schema.Event) {
	for i, e := range events {
		if len(taken) == len(f.steps) || e.Time.Sub(events[0].Time) > f.window || i > 0 && f.exclude && e.Name == "install" {
			break
		}
		advances := f.fills(e, len(taken))
		if f.order == "any" {
			advances = f.fit(append(slices.Clone(taken), e), 0)
		}
		if advances && (!f.hold || e.Item == events[0].Item) {
			taken = append(taken, e)
		} else if i == 0 || f.order == "strict" && e.Name != "impression" {
			break
		}
	}
	return taken
}

func (f naiveFunnel) rows(j *journeys) (rows []string) {
	byUser, users, waits := map[string][]schema.Event{}, distinct{}, map[string][]int64{}
	for _, e := range j.events {
		byUser[e.User] = append(byUser[e.User], e)
	}
	delete(byUser, "")
	groups := map[string]bool{}
	count := func(first schema.Event, step int, wait time.Duration) {
		if group := first.OS + "," + first.Platform; !f.onlyIOS || first.OS == "ios" {
			key := fmt.Sprint(group, ",", step+1)
			users.add(key, first.User)
			if groups[group] = true; step > 0 && f.order != "independent" {
				waits[key] = append(waits[key], wait.Milliseconds())
			}
		}
	}
	for _, events := range byUser {
		var first, best []schema.Event
		for i, e := range events {
			if taken := f.attempt(events[i:]); j.inRange(e) && len(taken) > len(best) && f.order != "independent" {
				first, best = append(first, e), taken
			}
		}
		for step := range f.steps {
			at := slices.IndexFunc(events, func(e schema.Event) bool { return j.inRange(e) && f.fills(e, step) })
			if f.order == "independent" && at >= 0 {
				count(events[at], step, 0)
			} else if step < len(best) {
				count(first[0], step, best[step].Time.Sub(best[max(step-1, 0)].Time))
			}
		}
	}
	for group := range groups {
		for step := range f.steps {
			key, median := fmt.Sprint(group, ",", step+1), "null"
			if ms := slices.Sorted(slices.Values(waits[key])); ms != nil {
				median = secondsText((ms[len(ms)/2] + ms[(len(ms)-1)/2]) / 2)
			}
			rows = append(rows, fmt.Sprintf("%s,%d,%s", key, len(users[key]), median))
		}
	}
	return rows
}

func TestFunnelsMatchTheReference(t *testing.T) {
	j := randomJourneys(t, 2)
	for round := range 80 {
		sometimes := func() bool { return j.random.IntN(4) == 0 }
		f := naiveFunnel{
			order:   []string{"ordered", "strict", "any", "any", "independent"}[round%5],
			window:  []time.Duration{1, 30, 60, 24 * 60}[j.random.IntN(4)] * time.Minute,
			onlyIOS: sometimes(), secondOnIOS: sometimes(), onlyX: sometimes(),
		}
		if f.order != "independent" {
			f.exclude, f.hold = sometimes(), sometimes()
		}
		for range 2 + j.random.IntN(4) {
			f.steps = append(f.steps, []string{"a", "a", "b", "c", "page_view", "a|b", "b|c|page_view", "impression"}[j.random.IntN(8)])
		}
		require.ElementsMatch(t, f.rows(j), j.rows(t, "funnel", "os,platform,step,users,median_seconds", f.args()...), "%q", f.args())
		if f.order != "independent" {
			f.checkPeriods(t, j)
		}
	}
}

func TestFunnelTellsOpenAttemptsAndTimes(t *testing.T) {
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for user, path := range map[string]string{
		"quick": "a -50h b -49h59m", "slow": "a -30h b -28h", "late": "a -25h", "waiting": "a -60h a -23h", "limit": "a -24h", "ended": "a -2h help -1h",
	} {
		for pair := range slices.Chunk(strings.Fields(path), 2) {
			ago, _ := time.ParseDuration(pair[1])
			events = append(events, schema.Event{User: user, Name: pair[0], Time: reporttest.Now.Add(ago)})
		}
	}
	storetest.Insert(t, project, events...)
	table := reporttest.Run(t, project, "funnel", "step=a", "step=b", "exclude=help", "days=3")
	require.Equal(t, []string{"a,6,1,null,null,2", "b,2,0.3333333333333333,0.3333333333333333,3630,0"},
		reporttest.Rows(t, table, "name,users,rate_from_first,rate_from_previous,median_seconds,open"))
	bins := slices.DeleteFunc(table.Meta.Extra["time_to_convert"].([]funnel.ConversionBin), func(b funnel.ConversionBin) bool { return b.Users == 0 })
	require.Equal(t, []funnel.ConversionBin{{From: 30, To: 60, Users: 1}, {From: 3600, To: 10800, Users: 1}}, bins)
	require.Equal(t, []funnel.ConversionPeriod{
		{Period: mustDay("2025-06-13"), Entered: 2, Converted: 1, Rate: 0.5, Complete: true},
		{Period: mustDay("2025-06-14"), Entered: 4, Converted: 1, Rate: 0.25},
		{Period: mustDay("2025-06-15"), Entered: 1, Rate: 0.0},
	}, table.Meta.Extra["over_time"])

	for args, param := range map[string]string{"step=a": "step", "step=a&step=b&filter3=os:set": "filter3", "step=a&step=b&order=independent&hold=item": "order"} {
		values, _ := url.ParseQuery(args)
		_, err := reports.Find("funnel").Answer(t.Context(), report.Request{Project: project, Values: values})
		require.ErrorContains(t, err, param+": ")
	}
}

// An attempt from each of these events fails only at the very end, which a quadratic search would not survive.
func TestFunnelOfOneBusyUser(t *testing.T) {
	project := storetest.Project(t, "UTC")
	events := make([]schema.Event, 200_000)
	for i := range events {
		events[i] = schema.Event{User: "bot", Name: "a", Time: reporttest.Now.Add(time.Duration(i/3) * time.Millisecond)}
	}
	events[len(events)-1].Name = "b"
	storetest.Insert(t, project, events...)
	for _, order := range []string{"ordered", "strict", "any"} {
		table := reporttest.Run(t, project, "funnel", "step=a", "step=a", "step=b", "step=c", "hold=item", "order="+order)
		require.Equal(t, []string{"1", "1", "1", "0"}, reporttest.Rows(t, table, "users"), order)
	}
}
