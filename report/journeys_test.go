package report_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// journeys is the naive reference for the reports about behaviour. Its events are in order.
type journeys struct {
	population
	random  *rand.Rand
	batches map[uint64][]schema.Event
}

// The clocks of New York go back on the second of these days.
var journeysFrom, journeysTo = mustDay("2024-11-02"), mustDay("2024-11-05")

func mustDay(text string) calendar.Day { return calendar.DayOf(storetest.At(text + " 00:00:00")) }

// randomWalks makes events that crowd around midnights, with equal times and pauses at the limit.
func randomWalks(random *rand.Rand, location *time.Location, walks int) (events []schema.Event) {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for range walks {
		user := random.IntN(14)
		at := (journeysFrom + calendar.Day(random.IntN(8)-2)).Start(location).Add(time.Duration(random.IntN(9)-6) * 20 * time.Minute)
		version, session := pick("v1.9", "v1.10", "2.0", ""), pick("", "", "", "s1", fmt.Sprint("s", random.IntN(30)))
		for range 1 + random.IntN(14) {
			at = at.Add([]time.Duration{0, 0, 1, 10, 20, 30, 30, 31}[random.IntN(8)] * time.Minute)
			if random.IntN(12) == 0 {
				version = pick("v1.9", "v1.10", "2.0")
			}
			e := schema.Event{
				Time: at, Seq: uint64(len(events) + 1), User: fmt.Sprint("u", user), Session: session, Version: version,
				Name: pick("page_view", "page_view", "page_view", "a", "a", "b", "c", "impression", "install"),
				Page: pick("/", "/item/1", "/item/2", "/cart"), Item: pick("x", "y"), Platform: []string{"ios", "web"}[user%2],
				OS: pick("ios", "ios", "ios", "ios", "ios", "ios", "web"), Entry: random.IntN(5) == 0,
				DurationMS: uint32(random.IntN(3) * 1500), HasDuration: user%4 == 0 && random.IntN(3) > 0,
			}
			if user == 13 {
				e.User = ""
			}
			events = append(events, e)
		}
	}
	return events
}

func newJourneys(t *testing.T, seed uint64) *journeys {
	return &journeys{
		population: population{project: storetest.Project(t, "America/New_York")},
		random:     rand.New(rand.NewPCG(seed, 4)), batches: map[uint64][]schema.Event{},
	}
}

// randomJourneys stores events in shuffled batches.
func randomJourneys(t *testing.T, seed uint64) *journeys {
	j := newJourneys(t, seed)
	events := randomWalks(j.random, j.project.Location, 130)
	j.random.Shuffle(len(events), func(a, b int) { events[a], events[b] = events[b], events[a] })
	for batch := range slices.Chunk(events, 400) {
		j.insert(t, batch)
	}
	return j
}

func (j *journeys) insert(t *testing.T, events []schema.Event) {
	j.batches[storetest.Insert(t, j.project, events...).Number] = events
	j.gather()
}

func (j *journeys) undo(t *testing.T, batch uint64) {
	require.NoError(t, j.project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error { return w.Undo(ctx, []uint64{batch}) }))
	delete(j.batches, batch)
	j.gather()
}

func (j *journeys) gather() {
	j.events = nil
	for _, batch := range j.batches {
		j.events = append(j.events, batch...)
	}
	slices.SortFunc(j.events, func(a, b schema.Event) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq)) })
}

func (j *journeys) inRange(e schema.Event) bool {
	return journeysFrom <= j.day(e) && j.day(e) <= journeysTo
}

// rows runs a report over the range of the journeys, unless the arguments name another.
func (j *journeys) rows(t *testing.T, name, columns string, args ...string) []string {
	t.Helper()
	return reporttest.Rows(t, reporttest.Run(t, j.project, name, append(args, "from="+journeysFrom.String(), "to="+journeysTo.String())...), columns)
}

func pageViewsOf(events []schema.Event) []schema.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e schema.Event) bool { return e.Name != schema.PageView })
}

func (j *journeys) sessions() (sessions [][]schema.Event) {
	running := map[[2]string]int{}
	for _, e := range j.events {
		key := [2]string{e.User, e.Session}
		at, found := running[key]
		if found && e.Session == "" {
			session := sessions[at]
			found = e.Time.Sub(session[len(session)-1].Time) <= 30*time.Minute &&
				(!e.Entry || e.Name != schema.PageView || len(pageViewsOf(session)) == 0)
		}
		if found {
			sessions[at] = append(sessions[at], e)
		} else if e.User != "" {
			running[key], sessions = len(sessions), append(sessions, []schema.Event{e})
		}
	}
	return sessions
}

func durationOf(session []schema.Event) (ms int64) {
	timed := slices.DeleteFunc(pageViewsOf(session), func(e schema.Event) bool { return !e.HasDuration })
	for _, e := range timed {
		ms += int64(e.DurationMS)
	}
	if len(timed) == 0 {
		return session[len(session)-1].Time.Sub(session[0].Time).Milliseconds()
	}
	return ms
}

func secondsText(ms int64) string { return strconv.FormatFloat(float64(ms)/1000, 'f', -1, 64) }

// distinct counts the different things seen under each key.
type distinct map[string]map[any]bool

func (d distinct) add(key string, thing any) {
	if d[key] == nil {
		d[key] = map[any]bool{}
	}
	d[key][thing] = true
}

func (d distinct) rows() (rows []string) {
	for key, things := range d {
		rows = append(rows, fmt.Sprint(key, ",", len(things)))
	}
	return rows
}
