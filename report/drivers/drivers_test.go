package drivers_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/drivers"
	"footfall/report/people"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const day = 24 * time.Hour

func keysBehind(t *testing.T, p *store.Project, table *report.Table, column string, row []any) []uint64 {
	request := report.Request{Project: p, Values: reporttest.PeopleOf(table, column, row), Now: reporttest.Now}
	members, err := people.Finder(reports.Find).Members(t.Context(), request)
	require.NoError(t, err)
	return members.Keys
}

// newcomers act on whole days, so that many events lie on the edges of their windows. Invites help and errors harm.
func newcomers(seed uint64) (events []schema.Event) {
	random := rand.New(rand.NewPCG(seed, 2))
	for user := range 420 {
		start := storetest.At("2025-03-01 20:00:00").AddDate(0, 0, user%21)
		log := func(name string, times, from, to int) {
			for range times {
				events = append(events, schema.Event{
					Time: start.AddDate(0, 0, from+random.IntN(to-from+1)), Name: name, User: fmt.Sprint("u", user),
					OS: []string{"ios", "android"}[user%2], Props: []schema.Prop{{Name: "team", Value: fmt.Sprint("t", user%315)}},
				})
			}
		}
		invites, errors := random.IntN(5), random.IntN(3)/2
		log("$exposure", random.IntN(2), -2, 6)
		log("open", 1, 0, 0)
		log("invite", invites, 0, 2)
		log("error", errors, 0, 2)
		log("search", random.IntN(3), 0, 2)
		log("search", random.IntN(8)/7, 2, 9)
		if random.Float64() < 0.15+0.7*float64(min(invites/2, 1)*(1-errors)) {
			log([]string{"pay", "pay", "open"}[random.IntN(3)], 1, 3, 8)
		}
	}
	return append(events, schema.Event{Time: storetest.At("2025-04-02 10:00:00"), Name: "open", User: "last"})
}

type member struct {
	key       uint64
	times     map[string]int
	succeeded bool
}

// naiveCohort has early=3d and later=5d.
func naiveCohort(events []schema.Event, unit func(schema.Event) string, goal, os string, from, to time.Time) (all []member) {
	timelines := map[string][]schema.Event{}
	for _, e := range events {
		if unit(e) != "" && !schema.IsPassive(e.Name) {
			timelines[unit(e)] = append(timelines[unit(e)], e)
		}
	}
	for name, own := range timelines {
		first := slices.MinFunc(own, func(a, b schema.Event) int { return a.Time.Compare(b.Time) })
		if first.Time.Before(from) || !first.Time.Before(to) || os != "" && first.OS != os {
			continue
		}
		m := member{key: schema.Key(name), times: map[string]int{}}
		for _, e := range own {
			if age := e.Time.Sub(first.Time); age < 3*day {
				m.times[e.Name]++
			} else if age < 8*day && (goal == "" || e.Name == goal) {
				m.succeeded = true
			}
		}
		all = append(all, m)
	}
	return all
}

type naiveFinding struct {
	row  string
	p    float64
	keys []uint64
}

func naiveSearch(cohort []member) (findings []naiveFinding, tried int) {
	best := map[string]naiveFinding{}
	for _, event := range []string{"open", "invite", "error", "search", "pay"} {
		for least := 1; least < 20; least++ {
			var users, successes [2]int64
			var keys []uint64
			for _, m := range cohort {
				side := report.OneIf(m.times[event] >= least)
				users[side], successes[side] = users[side]+1, successes[side]+report.OneIf(m.succeeded)
				if side == 1 {
					keys = append(keys, m.key)
				}
			}
			if min(users[0], users[1]) < 10 || !slices.ContainsFunc(cohort, func(m member) bool { return m.times[event] == least }) {
				continue
			}
			tried++
			p := drivers.ExactP(successes[1], users[1], successes[0], users[0])
			if known, has := best[event]; !has || p < known.p {
				best[event] = naiveFinding{fmt.Sprintf("%s,%d,%d,%v,%v", event, least, users[1],
					report.Ratio(successes[1], users[1]), report.Ratio(successes[0], users[0])), p, slices.Sorted(slices.Values(keys))}
			}
		}
	}
	findings = slices.DeleteFunc(slices.Collect(maps.Values(best)), func(f naiveFinding) bool { return f.p*float64(tried) > 0.01 })
	slices.SortFunc(findings, func(a, b naiveFinding) int { return report.CompareCells(a.p, b.p) })
	return findings, tried
}

func TestDriversAgreeWithANaiveSearch(t *testing.T) {
	t.Parallel()
	units := map[string]func(schema.Event) string{
		"user": func(e schema.Event) string { return e.User },
		"prop.team": func(e schema.Event) string {
			if e.Props == nil {
				return ""
			}
			return e.Props[0].Value
		},
	}
	for seed := range uint64(2) {
		events, p := newcomers(seed), storetest.Project(t, "UTC")
		storetest.Insert(t, p, events...)
		for _, c := range [][3]string{{"user"}, {"user", "pay"}, {"user", "", "ios"}, {"prop.team"}, {"prop.team", "pay"}} {
			args := []string{"from=2025-03-03", "to=2025-03-20", "early=3d", "later=5d", "unit=" + c[0], "goal=" + c[1]}
			if c[2] != "" {
				args = append(args, "filter=os:eq:"+c[2])
			}
			table := reporttest.Run(t, p, "drivers", args...)
			cohort := naiveCohort(events, units[c[0]], c[1], c[2], storetest.At("2025-03-03 00:00:00"), storetest.At("2025-03-21 00:00:00"))
			want, tried := naiveSearch(cohort)
			summary, _ := drivers.SummaryOf(table)
			require.Equal(t, []int{len(cohort), tried, len(want)}, []int{int(summary.Users), summary.Tried, len(table.Rows)}, c)
			require.NotEmpty(t, want, c)
			assert.Equal(t, []string{drivers.Association}, table.Meta.Notes)
			for i, row := range reporttest.Rows(t, table, "event,at_least,users,rate_with,rate_without") {
				assert.Equal(t, want[i].row, row, c)
				assert.InDelta(t, want[i].p*float64(tried), table.Rows[i][table.Index("p_value")], 1e-9)
				assert.Equal(t, want[i].keys, keysBehind(t, p, table, "users", table.Rows[i]), c)
			}
			assert.Len(t, keysBehind(t, p, table, "others", table.Rows[0]), len(cohort)-len(want[0].keys))
		}
	}
}

func TestTooLittleDataGivesASentence(t *testing.T) {
	t.Parallel()
	p, start := storetest.Project(t, "UTC"), storetest.At("2025-03-01 00:00:00")
	assert.Equal(t, []string{drivers.TooFew}, reporttest.Run(t, p, "drivers").Meta.Notes)
	var events []schema.Event
	for user := range 60 {
		e := schema.Event{Time: start.Add(time.Duration(user/40) * time.Millisecond), User: fmt.Sprint(user), Name: "open"}
		if events = append(events, e); user%2 == 0 {
			e.Time = start.Add(27*day + 23*time.Hour)
			events = append(events, e)
		}
	}
	storetest.Insert(t, p, events...)
	for argument, want := range map[string]drivers.Summary{
		"later=21d": {Users: 40, WithOutcome: 20}, "later=20d": {Users: 60}, "later=22d": {},
	} {
		table := reporttest.Run(t, p, "drivers", argument)
		summary, _ := drivers.SummaryOf(table)
		assert.Equal(t, want, summary, "only windows that have closed count: %s", argument)
		assert.Empty(t, table.Rows)
		note := map[int64]string{40: drivers.NothingToShow, 60: drivers.OneOutcome, 0: drivers.TooFew}[want.Users]
		assert.Equal(t, []string{note}, table.Meta.Notes)
	}
}
