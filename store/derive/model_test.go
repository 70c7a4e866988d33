package derive_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/identity"
	"footfall/store/privacy"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

// model changes a project at random. Its few users are active around the midnights of a week in which the clocks go
// forward, so that sessions join and split across days.
type model struct {
	*testing.T
	project *store.Project
	random  *rand.Rand
	batches []uint64
}

func (m *model) pick(choices ...string) string { return choices[m.random.IntN(len(choices))] }

func (m *model) midnight(day int) time.Time {
	return time.Date(2025, 3, 6+day, 0, 0, 0, 0, m.project.Location)
}

func (m *model) event() schema.Event {
	e := schema.Event{
		Time: m.midnight(m.random.IntN(7)).Add(time.Duration(m.random.IntN(13)-6) * 10 * time.Minute),
		Name: m.pick(schema.PageView, schema.PageView, "tap", "tap", schema.Install, "$exposure"), Page: m.pick("/", "/a"),
		User: m.pick("ann", "bob", "monitor", "", "", "", ""), Session: m.pick("", "", "", "", "", "s1", "s2"),
		Platform: m.pick("web", "web", "app"), Version: m.pick("1", "1", "2"), Entry: m.random.IntN(3) == 0,
		Props: []schema.Prop{{Name: "plan", Value: m.pick("free", "pro")}},
	}
	if e.User == "" {
		e.Anonymous = m.pick("v1", "v2", "v3", "v4", "v5", "v6", "bob", "")
	}
	return e
}

func (m *model) write(events ...schema.Event) {
	m.batches = append(m.batches, storetest.Write(m, m.project, events...).Number)
}

func (m *model) writeRandom(count int) {
	events := make([]schema.Event, count)
	for i := range events {
		events[i] = m.event()
	}
	m.write(events...)
}

// writeChain adds a session of three days. A page view on the first decides whether the entry on the last splits it.
func (m *model) writeChain() {
	var events []schema.Event
	for at := m.midnight(1).Add(2 * time.Hour); at.Before(m.midnight(4)); at = at.Add(25 * time.Minute) {
		events = append(events, schema.Event{Time: at, Anonymous: "chain", Name: "ping"})
	}
	events[len(events)-20].Time = events[len(events)-21].Time.Add(time.Second)
	events[len(events)-20].Name, events[len(events)-20].Entry = schema.PageView, true
	m.write(append(events, schema.Event{Time: events[len(events)-19].Time.Add(-25 * time.Minute), Anonymous: "chain", Name: "ping"})...)
}

func (m *model) run(derivations ...store.Derivation) {
	require.NoError(m, derive.Run(m.Context(), m.project, derivations...))
}

func (m *model) undo(batch uint64) {
	require.NoError(m, m.project.Write(m.Context(), func(ctx context.Context, w *store.Writer) error {
		return w.Undo(ctx, []uint64{batch})
	}))
}

func (m *model) signIn() {
	e := m.event()
	e.User, e.Anonymous = m.pick("ann", "bob", "cy"), m.pick("v1", "v2", "v3", "v4", "v5", "v6", "chain")
	m.write(e)
	m.run(identity.Derivation)
}

func (m *model) change() {
	switch m.random.IntN(10) {
	case 0:
		m.writeRandom(60)
	case 1:
		if i := 2 + m.random.IntN(len(m.batches)); i < len(m.batches) {
			m.undo(m.batches[i])
			m.run(identity.Derivation)
		}
	case 2, 3:
		m.signIn()
	default:
		m.writeRandom(1 + m.random.IntN(5))
	}
}

// upset does to the builds what may happen between a change and its run.
func (m *model) upset() {
	switch m.random.IntN(8) {
	case 0:
		_, err := derive.BuildUnpublished(m.Context(), m.project, false)
		require.NoError(m, err)
	case 1:
		ctx, cancel := context.WithTimeout(m.Context(), time.Duration(m.random.IntN(100))*time.Millisecond)
		defer cancel()
		_ = derive.Run(ctx, m.project, derive.SessionsDerivation) // it may or may not get through
	case 2:
		require.NoError(m, derive.FoldAround(m.Context(), m.project, func() { m.run(derive.SessionsDerivation) }))
	case 3:
		require.NoError(m, derive.SweepSessions(m.Context(), m.project))
	}
}

// contents lists a manifest's rows of all three tables.
func contents(t *testing.T, project *store.Project, m *derive.SessionManifest, sessions string) []string {
	return strings.Split(sample.Text(t, project, `
		SELECT toString(tuple(* EXCEPT build)) FROM `+sessions+`
		UNION ALL SELECT toString(tuple(* EXCEPT build)) FROM user_hours WHERE `+m.Current(0, 40_000)+`
		UNION ALL SELECT toString(tuple(day, split, platform, version, hour,
			sum(events), sum(page_views), sum(users), sum(installs), sum(sessions), sum(session_ms)))
		FROM hour_sums WHERE `+m.CurrentSums(0, 40_000)+" GROUP BY day, split, platform, version, hour"), ") (")
}

func requireAsFromScratch(t *testing.T, project *store.Project) {
	t.Helper()
	published, err := derive.PublishedSessions(t.Context(), project)
	require.NoError(t, err)
	scratch, err := derive.BuildUnpublished(t.Context(), project, true)
	require.NoError(t, err)
	want := contents(t, project, scratch, "session_rows WHERE "+scratch.Current(0, 40_000))
	require.Equal(t, want, contents(t, project, published, "session_rows WHERE "+published.Current(0, 40_000)))
	require.Equal(t, want, contents(t, project, published, "sessions"))
}

// sessionReports ask for nothing but sessions, some of them together with their events.
var sessionReports = []string{
	"visits", "visits by=prop.plan", "visits filter=prop.plan:eq:pro", "pages", "pages filter=prop.plan:eq:pro", "paths",
	"trends event=tap measure=sessions", "hourly kpi=sessions kpi=session_seconds kpi=events",
	"hourly kpi=sessions filter=prop.plan:eq:pro",
}

func answers(t *testing.T, project *store.Project, questions ...string) (all []string) {
	for _, question := range questions {
		words := append(strings.Fields(question), "from=2025-03-05", "to=2025-03-12")
		all = append(all, fmt.Sprint(question, reporttest.Run(t, project, words[0], words[1:]...).Rows))
	}
	return all
}

func TestPatchesGiveWhatABuildFromScratchGives(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &model{T: t, project: storetest.Project(t, "America/New_York"), random: rand.New(rand.NewPCG(seed, 17))}
			m.writeRandom(300)
			m.writeChain()
			m.run(derive.SessionsDerivation)
			for range 10 {
				for range 1 + m.random.IntN(2) {
					m.change()
				}
				m.upset()
				m.run(derive.SessionsDerivation)
				requireAsFromScratch(t, m.project)
			}
			if seed == 0 {
				_, err := privacy.Erase(t.Context(), m.project, "ann")
				require.NoError(t, err)
				requireAsFromScratch(t, m.project)
			}

			m.writeRandom(10)
			m.run(derive.SessionsDerivation)
			questions := slices.Concat(sessionReports, []string{"hourly kpi=active_users filter=version:eq:1", "upgrades"})
			require.NotZero(t, sessionCount(t, m.project, "session_patches"))
			patched := answers(t, m.project, questions...)
			require.NoError(t, derive.FoldAround(t.Context(), m.project, func() {}))
			require.NoError(t, derive.SweepSessions(t.Context(), m.project))
			require.Zero(t, sessionCount(t, m.project, "session_patches"))
			require.Equal(t, sessionCount(t, m.project, "sessions"), sessionCount(t, m.project, "session_rows"))
			require.Equal(t, patched, answers(t, m.project, questions...))
			requireAsFromScratch(t, m.project)
		})
	}
}

func TestAPageViewDaysEarlierSplitsASession(t *testing.T) {
	t.Parallel()
	m := &model{T: t, project: storetest.Project(t, "UTC")}
	m.writeChain()
	m.run(derive.SessionsDerivation)
	expect := func(sessions int) {
		m.run(derive.SessionsDerivation)
		require.EqualValues(t, sessions, sessionCount(t, m.project, "sessions"))
		requireAsFromScratch(t, m.project)
	}
	m.write(schema.Event{Time: m.midnight(1).Add(3 * time.Hour), Anonymous: "chain", Name: schema.PageView})
	expect(2)
	m.undo(m.batches[1])
	expect(1)
}
