package experiment_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"footfall/calendar"
	"footfall/report"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

const day = 24 * time.Hour

var (
	zone, _ = time.LoadLocation("America/New_York") // its clocks change on March 9
	launch  = time.Date(2025, 3, 5, 0, 0, 0, 0, zone)
)

// randomEvents fall on a coarse grid, so that many share a moment or lie on the edge of a window. The first
// property is the team, and an exposure's second its variant.
func randomEvents(random *rand.Rand) (events []schema.Event) {
	for range 9000 {
		user := random.IntN(1 + random.IntN(900))
		e := schema.Event{
			User: fmt.Sprint("u", user), OS: []string{"ios", "android"}[random.IntN(2)], Seq: uint64(len(events) + 1),
			Name:  []string{"$exposure", "$exposure", "buy", "open", "open"}[random.IntN(5)],
			Time:  launch.Add(time.Duration(random.IntN(100)-40) * 6 * time.Hour),
			Value: (random.Int64N(5000) - 300) * 10_000, HasValue: random.IntN(5) > 0,
			Props: []schema.Prop{{Name: "team", Value: fmt.Sprint("t", user/2)}},
		}
		if e.Name == "$exposure" && e.Time.Before(launch) {
			continue
		} else if e.Name == "$exposure" && random.IntN(20) > 0 {
			e.Props = append(e.Props, schema.Prop{Name: "arm", Value: string(rune('a' + (user/2+random.IntN(30)/29)%3))})
		}
		if random.IntN(100) == 0 {
			e.User = ""
		}
		events = append(events, e)
	}
	slices.SortStableFunc(events, func(a, b schema.Event) int { return a.Time.Compare(b.Time) })
	return events
}

type question struct {
	from, to, window, lookback int // in days, the first two from the launch
	byTeam, adjust, onIOS      bool
	event, measure             string
}

func (q question) args() []string {
	text := fmt.Sprintf("exposure=$exposure variant=prop.arm test=fixed from=%s to=%s lookback=%dd adjust=%t event=%s measure=%s",
		calendar.DayOf(launch.AddDate(0, 0, q.from)), calendar.DayOf(launch.AddDate(0, 0, q.to)), q.lookback, q.adjust,
		q.event, q.measure)
	for arg, applies := range map[string]bool{
		fmt.Sprintf(" window=%dd", q.window): q.window > 0, " unit=prop.team": q.byTeam, " filter=os:eq:ios": q.onIOS,
	} {
		if applies {
			text += arg
		}
	}
	return strings.Fields(text)
}

// arm lists its units' pasts and outcomes.
type arm struct {
	x, y      []float64
	converted []string
}

// measured is the goal over the events that pass a test.
func (q question) measured(events []schema.Event, counts func(time.Time) bool) (value float64, found bool) {
	for _, e := range events {
		if !counts(e.Time) || e.Name != q.event && (q.event != "" || e.Name == "$exposure") {
			continue
		}
		switch found = true; {
		case q.measure == "users":
			value = 1
		case q.measure == "events":
			value++
		case e.HasValue:
			value += float64(e.Value) / 1e6
		}
	}
	return value, found
}

// naive follows the definitions unit by unit, as far as the events before a moment go.
func (q question) naive(events []schema.Event, until time.Time) (arms map[string]*arm, mixed, early int64) {
	units, arms := map[string][]schema.Event{}, map[string]*arm{"a": {}, "b": {}, "c": {}}
	for _, e := range events {
		unit := map[bool]string{false: e.User, true: e.Props[0].Value}[q.byTeam]
		units[unit] = append(units[unit], e)
	}
	delete(units, "")
	start, end := launch.AddDate(0, 0, q.from), launch.AddDate(0, 0, q.to+1)
	window, lookback := time.Duration(q.window)*day, time.Duration(q.lookback)*day
	for id, own := range units {
		var seen []schema.Event
		wasEarly := false
		for _, e := range own {
			switch {
			case len(e.Props) < 2 || q.onIOS && e.OS != "ios" || !e.Time.Before(end):
			case !e.Time.Before(start):
				seen = append(seen, e)
			case calendar.DayOf(e.Time.In(zone)) >= calendar.DayOf(start.Add(-lookback)):
				wasEarly = true
			}
		}
		if slices.ContainsFunc(seen, func(e schema.Event) bool { return e.Props[1] != seen[0].Props[1] }) {
			mixed++
		} else if seen != nil {
			joined, a := seen[0].Time, arms[seen[0].Props[1].Value]
			if early += report.OneIf(wasEarly); !joined.Before(until) {
				continue
			}
			x, _ := q.measured(own, func(at time.Time) bool { return at.Before(joined) && joined.Sub(at) <= lookback })
			y, converted := q.measured(own, func(at time.Time) bool {
				return !at.Before(joined) && at.Before(until) && (window == 0 && at.Before(end) || at.Sub(joined) <= window)
			})
			if a.x, a.y = append(a.x, x), append(a.y, y); converted {
				a.converted = append(a.converted, id)
			}
		}
	}
	return arms, mixed, early
}

// welch adjusts each outcome, and then tests as a textbook does.
func welch(control, variant *arm, adjust bool) (lift, p float64) {
	var products, squares float64
	for _, a := range []*arm{control, variant} {
		products += stat.Covariance(a.x, a.y, nil) * float64(len(a.x)-1)
		squares += stat.Variance(a.x, nil) * float64(len(a.x)-1)
	}
	theta, centre := float64(report.OneIf(adjust))*products/squares, stat.Mean(slices.Concat(control.x, variant.x), nil)
	var means, errors, freedom [2]float64
	for i, a := range []*arm{control, variant} {
		adjusted := slices.Clone(a.y)
		for n := range adjusted {
			adjusted[n] -= theta * (a.x[n] - centre)
		}
		means[i], errors[i] = stat.Mean(adjusted, nil), stat.Variance(adjusted, nil)/float64(len(adjusted))
		freedom[i] = errors[i] * errors[i] / float64(len(adjusted)-1)
	}
	both := errors[0] + errors[1]
	student := distuv.StudentsT{Sigma: 1, Nu: both * both / (freedom[0] + freedom[1])}
	return means[1]/means[0] - 1, 2 * student.CDF(-math.Abs(means[1]-means[0])/math.Sqrt(both))
}

func TestTheReportAgreesWithANaiveReference(t *testing.T) {
	random, project := rand.New(rand.NewPCG(20, 1)), storetest.Project(t, zone.String())
	events := randomEvents(random)
	late := len(events) - 900 // these stay outside the copy by name
	storetest.Insert(t, project, slices.Clone(events[:late])...)
	storetest.Write(t, project, slices.Clone(events[late:])...)
	adjusted, points := 0, 0
	for range 40 {
		q := question{
			from: random.IntN(4) / 3 * 3, to: 7 + random.IntN(9), window: random.IntN(4), lookback: 1 + random.IntN(8),
			byTeam: random.IntN(3) == 0, adjust: random.IntN(4) > 0, onIOS: random.IntN(3) == 0,
			event: []string{"buy", "open", ""}[random.IntN(3)], measure: []string{"users", "events", "sum"}[random.IntN(3)],
		}
		table := reporttest.Run(t, project, "experiment", append(q.args(), "event2=nothing")...)
		summary := summaryOf(table)
		arms, mixed, early := q.naive(events, launch.AddDate(1, 0, 0))
		require.Equal(t, []int64{mixed, early}, []int64{summary.Mixed, summary.Early}, q.args())
		require.Equal(t, q.adjust && q.from == 0, summary.Adjusted, q.args())
		adjusted += int(report.OneIf(summary.Adjusted))
		look := random.IntN(len(summary.Days))
		then, _, _ := q.naive(events, (summary.Days[look] + 1).Start(zone))
		for v, name := range slices.Sorted(maps.Keys(arms)) {
			row, a := table.Rows[v], arms[name]
			require.Equal(t, []any{name, int64(len(a.y)), int64(len(a.converted))}, row[1:4], q.args())
			require.InDelta(t, stat.Mean(a.y, nil), row[table.Index("mean")], 1e-7, q.args())
			if v == 0 {
				continue
			}
			lift, p := welch(arms["a"], a, summary.Adjusted)
			_, other := welch(arms["a"], arms[map[string]string{"b": "c", "c": "b"}[name]], summary.Adjusted)
			require.InDelta(t, lift, row[table.Index("lift")], 1e-7, q.args())
			require.InDelta(t, min(max(p, 2*min(p, other)), 1), row[table.Index("p_value")], 1e-7, q.args())
			if point := summary.History[v][look]; point.Lift != nil {
				lift, _ := welch(then["a"], then[name], summary.Adjusted)
				require.InDelta(t, lift, point.Lift, 1e-7, "%s after %s", q.args(), summary.Days[look])
				points++
			}
		}
		asked, err := reports.Find("experiment").NewQuery(t.Context(),
			report.Request{Project: project, Values: table.Asked, Now: reporttest.Now})
		require.NoError(t, err)
		people, err := asked.FindPeople(t.Context(), "converted", table.KeysOf(table.Rows[1]))
		require.NoError(t, err)
		var want []uint64
		for _, id := range arms["b"].converted {
			want = append(want, schema.Key(id))
		}
		require.ElementsMatch(t, want, people.Keys, q.args())
	}
	require.Greater(t, adjusted, 10)
	require.Greater(t, points, 30)
}
