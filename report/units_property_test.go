package report_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

// colleagues makes bursts of events, full of equal times. A burst keeps its workspace, while the team changes and is
// written in several ways. Some events have no user, and some are passive.
func colleagues(seed uint64) (events []schema.Event) {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for burst := range 260 {
		user, workspace := random.IntN(30), random.IntN(25)
		at := storetest.At("2025-03-01 22:00:00").AddDate(0, 0, workspace+random.IntN(4)*random.IntN(5))
		e := schema.Event{
			User: fmt.Sprint("u", user), Session: fmt.Sprint("s", burst), OS: pick("ios", "android", ""),
			Account: pick(fmt.Sprint("a", workspace/2), fmt.Sprint("a", workspace/2), ""),
		}
		if user == 0 {
			e.User = ""
		}
		for range 1 + random.IntN(12) {
			e.Time, e.Seq = at.Add(time.Duration(random.IntN(5))*time.Hour), 1+random.Uint64N(1<<40)
			e.Name, e.Page = pick("open", "open", "trial", "pay", "$exposure"), pick("/a", "/b")
			e.Value, e.HasValue = random.Int64N(9)*1_000_000, true
			e.Props = []schema.Prop{
				{Name: "team", Value: fmt.Sprint((workspace+random.IntN(3))%20, pick("", ".0", "e0"))},
				{Name: "tags", Value: pick(`["x"]`, `["x","y"]`, "[]")},
			}
			if workspace%8 != 0 {
				e.Props = append(e.Props, schema.Prop{Name: "workspace", Value: fmt.Sprint("w", workspace)})
			}
			events = append(events, e)
		}
	}
	return append(events, schema.Event{ // so that the data ends on one day, whatever the unit
		User: "u9", Session: "last", Account: "a1", Name: "open", Time: storetest.At("2025-04-09 12:00:00"),
		Props: []schema.Prop{{Name: "team", Value: "1"}, {Name: "workspace", Value: "w1"}},
	})
}

func propertyOf(name string) func(schema.Event) string {
	return func(e schema.Event) string {
		if i := slices.IndexFunc(e.Props, func(p schema.Prop) bool { return p.Name == name }); i >= 0 {
			return strings.TrimSuffix(strings.TrimSuffix(e.Props[i].Value, ".0"), "e0")
		}
		return ""
	}
}

// asUsers stores the events that have a unit, with that as their user.
func asUsers(t *testing.T, events []schema.Event, unit func(schema.Event) string) *store.Project {
	project, kept := storetest.Project(t, "UTC"), []schema.Event{}
	for _, e := range events {
		if e.User = unit(e); e.User != "" {
			kept = append(kept, e)
		}
	}
	storetest.Insert(t, project, kept...)
	return project
}

var unitQuestions = []string{
	"active", "active by=os interval=week", "active by=os", "active by=page filter=os:eq:ios", "active window=7",
	"active filter=event:eq:pay", "active by=prop.tags filter=page:eq:/a interval=week",
	"cube dims=os,page interval=week", "cube dims=os metric=new", "cube dims=os metric=retained filter=event:eq:pay",
	"trends measure=users", "trends measure=users by=os interval=week", "trends measure=users event=pay cumulative=true",
	"trends measure=users by=times interval=week", "trends event=pay first=true",
	"trends measure=sum event=pay measure2=users formula=A/B by=prop.tags interval=week",
	"funnel step=trial step=pay window=3d", "funnel step=open step=trial step=pay by=os filter=page:eq:/a window=7d",
	"funnel step=trial step=pay order=strict", "funnel step=trial step=pay step=open hold=page exclude=$exposure",
	"retention", "retention interval=week by=os kind=active", "retention start=trial return=pay mode=on_or_after by=page",
	"retention filter=os:ne:ios filter=event:eq:open", "lifecycle", "lifecycle interval=week by=os filter=page:eq:/b",
	"stickiness", "stickiness event=pay by=os filter=os:set",
	"why dims=os", "why dims=os metric=new", "why dims=os metric=retention", "why metric=funnel step=trial step=pay",
	"active segment=event:eq:pay segment=os:eq:ios", "active filter=segment:eq:payers", "retention filter=segment:ne:payers interval=week",
}

func TestAUnitEqualsItsFieldLoadedAsTheUser(t *testing.T) {
	events, project := colleagues(1), storetest.Project(t, "UTC")
	late := len(events) - 40 // these stay outside the copy by name
	storetest.Insert(t, project, slices.Clone(events[:late])...)
	staff := []string{"u1", "u2", "u3", "u4", "u5", "u6"}
	var keys []uint64
	for _, id := range staff {
		keys = append(keys, schema.Key(id))
	}
	_, err := segments.Of(project).Create(t.Context(), "staff", nil, keys)
	require.NoError(t, err)
	storetest.Write(t, project, slices.Clone(events[late:])...)

	for i, c := range []struct {
		asked string
		unit  func(schema.Event) string
	}{
		{"unit=prop.workspace", propertyOf("workspace")},
		{"unit=prop.team", propertyOf("team")},
		{"unit=account", func(e schema.Event) string { return e.Account }},
		{"unit=session", func(e schema.Event) string { return e.Session }},
		{"unit=prop.workspace filter=segment:ne:staff", func(e schema.Event) string {
			return map[bool]string{false: propertyOf("workspace")(e)}[slices.Contains(staff, e.User)]
		}},
	} {
		twin, field := asUsers(t, events, c.unit), strings.TrimPrefix(strings.Fields(c.asked)[0], "unit=")
		rule := segments.Rule{Actions: []segments.Action{{Event: "pay", Times: 3}}, Traits: []string{"os:set"}}
		ofUnits, payers := rule, fmt.Sprint("payers", i)
		ofUnits.Unit = field
		for p, rule := range map[*store.Project]*segments.Rule{twin: &rule, project: &ofUnits} {
			_, err := segments.Of(p).Create(t.Context(), payers, rule, nil)
			require.NoError(t, err)
		}
		for n, question := range unitQuestions {
			if i > 1 && n%3 != i%3 || strings.Contains(c.asked, "staff") && strings.Contains(question, "payers") {
				continue // the first two take every path, and a segment's rule leaves out nobody's events
			}
			args := strings.Fields(strings.ReplaceAll(question, "payers", payers) + " from=2025-03-12 to=2025-03-22")
			want := reporttest.Run(t, twin, args[0], args[1:]...)
			got := reporttest.Run(t, project, args[0], slices.Concat(args[1:], strings.Fields(c.asked))...)
			require.Equal(t, want.Rows, got.Rows, "%s %s", question, c.asked)
			require.Equal(t, want.Meta.Extra, got.Meta.Extra, "%s %s", question, c.asked)
		}
	}
}
