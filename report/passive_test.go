package report_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/people"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/privacy"
	"footfall/store/rebuild"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

const flagCalled = "$feature_flag_called"

func answerTo(t *testing.T, project *store.Project, question, columns string) []string {
	t.Helper()
	args := strings.Fields(question)
	if args[0] != "timeline" && args[0] != "people" {
		args = append(args, "from=2025-03-01", "to=2025-03-04")
	}
	table := reporttest.Run(t, project, args[0], args[1:]...)
	if columns == "" {
		return []string{fmt.Sprint(table.Rows)}
	}
	return reporttest.Rows(t, table, columns)
}

func TestPassiveEventsChangeNoActivity(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 0))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	var all []schema.Event
	for seq := range 400 {
		visitor := random.IntN(40)
		e := schema.Event{
			Time: storetest.At("2025-03-01 22:00:00").AddDate(0, 0, random.IntN(3)).
				Add(time.Duration(random.IntN(150)) * time.Minute),
			Seq: uint64(seq + 1), Anonymous: fmt.Sprint("v", visitor), Name: pick("page_view", "a", flagCalled, "$exposure"),
			Page: pick("/", "/x"), OS: pick("ios", "android"), Version: pick("1", "2"),
		}
		if visitor < 5 {
			e.Name = flagCalled
		}
		if visitor%3 == 0 {
			e.Session = pick("s1", "s2")
		}
		if visitor > 30 && seq > 300 && !schema.IsPassive(e.Name) {
			e.User = fmt.Sprint("u", visitor/2)
		}
		all = append(all, e)
	}
	with, without := storetest.Project(t, "UTC"), storetest.Project(t, "UTC")
	same := func(stage string, questions ...string) {
		for _, question := range questions {
			require.Equal(t, answerTo(t, without, question, ""), answerTo(t, with, question, ""), "%s: %s", stage, question)
		}
	}
	both := func(events []schema.Event, write func(testing.TB, *store.Project, ...schema.Event) store.Stored) {
		write(t, with, events...)
		write(t, without, slices.DeleteFunc(slices.Clone(events), func(e schema.Event) bool { return schema.IsPassive(e.Name) })...)
	}
	unbuilt := []string{
		"active by=os", "active by=page", "trends measure=users by=os", "trends measure=users filter=page:eq:/x",
		"retention", "retention filter=page:eq:/x", "upgrades", "hourly kpi=active_users",
		"funnel step=page_view step=a order=strict",
	}
	both(all[:300], storetest.Write)
	same("before any build", unbuilt...)
	both(all[300:], storetest.Insert)
	same("after linking", append(unbuilt, "lifecycle", "stickiness", "visits", "visits by=page", "pages by=os",
		"visits filter=page:eq:/x", "paths over=events", "trends measure=sessions by=os", "people",
		"hourly kpi=sessions filter=os:eq:ios")...)

	undone := storetest.Insert(t, with, schema.Event{Time: all[0].Time, User: "undone", Name: "a"})
	require.NoError(t, with.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		return w.Undo(ctx, []uint64{undone.Number})
	}))
	same("after an undo", "active by=os", "retention")
	for _, project := range []**store.Project{&with, &without} {
		require.NoError(t, rebuild.InTimezone(t.Context(), *project, "Europe/Madrid"))
		moved, err := (*project).Store.Project(t.Context(), (*project).Name)
		require.NoError(t, err)
		*project = moved
	}
	same("in another zone", "active by=os", "trends measure=users filter=page:eq:/x", "visits")
}

func TestQuestionsThatNameAPassiveEventSeeIt(t *testing.T) {
	t.Parallel()
	project, at := storetest.Project(t, "UTC"), storetest.At
	flag := func(when, visitor, variant string) schema.Event {
		return schema.Event{Time: at(when), Anonymous: visitor, Name: flagCalled, Props: []schema.Prop{{Name: "variant", Value: variant}}}
	}
	storetest.Insert(t, project,
		flag("2025-03-01 09:00:00", "device", "first"), flag("2025-03-02 10:05:00", "device", "a"),
		flag("2025-03-02 12:00:00", "idle", "b"), flag("2025-03-02 18:00:00", "bob", "b"),
		schema.Event{Time: at("2025-03-02 10:00:00"), Anonymous: "device", Name: "page_view"},
		schema.Event{Time: at("2025-03-02 10:00:00"), Anonymous: "bob", Name: "page_view"})
	storetest.Insert(t, project, schema.Event{Time: at("2025-03-02 10:10:00"), Anonymous: "device", User: "ann", Name: "buy"})
	_, err := segments.Of(project).Create(t.Context(), "exposed",
		&segments.Rule{Actions: []segments.Action{{Event: flagCalled, Times: 1}}}, nil)
	require.NoError(t, err)
	for question, want := range map[string]string{
		"trends interval=none":                                      "value 7",
		"trends interval=none measure=users":                        "value 2",
		"trends interval=none measure=users event=" + flagCalled:    "value 3",
		"trends interval=none measure=users by=event":               "event,value " + flagCalled + ",3 page_view,2 buy,1",
		"trends interval=none measure=sessions event=" + flagCalled: "value 1",
		"active interval=none filter=event:eq:" + flagCalled:        "active_users 2",
		"active interval=none filter=prop.variant:eq:b":             "active_users 1",
		"active window=2 filter=prop.variant:eq:a":                  "period,active_users 2025-03-01,0 2025-03-02,1 2025-03-03,1 2025-03-04,0",
		"active window=2 filter=prop.variant:eq:first":              "period,active_users 2025-03-01,0 2025-03-02,1 2025-03-03,0 2025-03-04,0",
		"visits interval=none filter=event:eq:" + flagCalled:        "sessions 1",
		"funnel step=" + flagCalled + " step=buy window=7d":         "users 3 1",
		"people filter=segment:eq:exposed":                          "user,active_days ann,1 bob,1 idle,0",
		"timeline user=idle":                                        "event " + flagCalled,
		"timeline user=ann":                                         "session_events 2 2 2 null",
	} {
		columns, rows, _ := strings.Cut(want, " ")
		assert.ElementsMatch(t, strings.Fields(rows), answerTo(t, project, question, columns), question)
	}
	ann := reporttest.Run(t, project, "timeline", "user=ann").Meta.Extra["person"].(*people.Person)
	assert.Equal(t, []any{"page_view", 1}, []any{ann.FirstEvent, ann.ActiveDays})

	footprint, err := privacy.Subject{ID: "idle"}.Footprint(t.Context(), project)
	require.NoError(t, err)
	assert.EqualValues(t, 1, footprint.Events)
}
