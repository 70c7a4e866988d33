package store_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

// call is an event, or without a name an identify call.
type call struct {
	schema.Event
	plan string
}

func send(t *testing.T, project *store.Project, calls ...call) (batch uint64) {
	t.Helper()
	block := project.NewBlock()
	for _, c := range calls {
		switch {
		case c.Name != "":
			block.Append(&c.Event)
		case c.plan != "":
			block.Identify(&c.Event, []schema.Prop{{Name: "plan", Value: c.plan}})
		default:
			block.Identify(&c.Event, nil)
		}
	}
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		stored, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		batch = stored.Number
		return err
	}))
	return batch
}

func randomCalls(random *rand.Rand, count int) (calls []call) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for i := range count {
		c := call{Event: schema.Event{
			Time: at("2025-03-01 10:00:00").Add(time.Duration(random.IntN(8)) * 290 * time.Hour), Seq: uint64(i + 1),
			Anonymous: pick("v1", "v2", "v3", "v4", "v5", "v6", "bob", "null"), Name: "open", OS: pick("ios", "android"),
		}}
		switch random.IntN(8) {
		case 0:
			c.User, c.Name, c.plan = pick("ann", "bob", "cy", "undefined"), "", pick("free", "pro")
		case 1:
			c.User = pick("ann", "bob", "cy")
		case 2:
			c.User, c.Anonymous, c.Name, c.plan = pick("ann", "cy"), "", pick("open", ""), "team"
		case 3:
			c.User, c.Name, c.plan = c.Anonymous, "", "trial"
		default:
			c.User = c.Anonymous
		}
		calls = append(calls, c)
	}
	return calls
}

// resolved is the naive reference: the same calls, each sent under its final user and no other id.
func resolved(calls []call) (plain []call) {
	calls = slices.SortedFunc(slices.Values(calls), func(a, b call) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq)) })
	isID := func(id string) bool { return id != "" && id != "null" && id != "undefined" }
	owners, known := map[string]string{}, map[string]bool{}
	for _, c := range calls {
		if isID(c.User) && isID(c.Anonymous) && c.User != c.Anonymous {
			known[c.User], owners[c.Anonymous] = true, cmp.Or(owners[c.Anonymous], c.User)
		} else if c.Name == "" && c.Anonymous == "" {
			known[c.User] = true
		}
	}
	for _, c := range calls {
		if isID(c.Anonymous) && (c.User == c.Anonymous || !isID(c.User)) {
			if c.User = c.Anonymous; !known[c.User] {
				c.User = cmp.Or(owners[c.User], c.User)
			}
		}
		c.Anonymous = ""
		plain = append(plain, c)
	}
	return plain
}

func requireResolved(t *testing.T, project, reference *store.Project, calls []call) {
	t.Helper()
	batch := send(t, reference, resolved(calls)...)
	for _, sql := range []string{
		"SELECT time, seq, user, user_id, os, " + sample.Trait("plan") + " FROM events",
		"SELECT * FROM user_days FINAL", "SELECT * FROM first_events FINAL", "SELECT * FROM day_masks FINAL",
	} {
		require.Equal(t, text(t, reference, sql), text(t, project, sql), sql)
	}
	undo(t, reference, batch)
}

func undo(t *testing.T, project *store.Project, batch uint64) {
	t.Helper()
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error { return w.Undo(ctx, []uint64{batch}) }))
}

func TestLinksDoNotDependOnArrivalAndCanBeUndone(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			project, reference := storetest.Project(t, "UTC"), storetest.Project(t, "UTC")
			calls := randomCalls(rand.New(rand.NewPCG(seed, 1)), 60)
			var batches []uint64
			for some := range slices.Chunk(calls, 15) {
				batches = append(batches, send(t, project, some...))
				require.NoError(t, derive.RunDerivations(t.Context(), project))
			}
			requireResolved(t, project, reference, calls)
			undo(t, project, batches[0])
			undo(t, project, batches[1])
			require.NoError(t, derive.RunDerivations(t.Context(), project))
			requireResolved(t, project, reference, calls[30:])
		})
	}
}

func TestInterruptedMovesNeitherDoubleNorLose(t *testing.T) {
	data := storetest.Data(t)
	s := storetest.Open(t, data)
	project, err := s.CreateProject(t.Context(), store.ProjectInfo{Name: "crashing", Timezone: "UTC"})
	require.NoError(t, err)
	calls := randomCalls(rand.New(rand.NewPCG(7, 1)), 80)
	for i, some := range slices.Collect(slices.Chunk(calls, 40)) {
		send(t, project, some...)
		// Ever more patience stops the move at ever later points, until it gets through.
		for patience, attempt := 10*time.Millisecond, 0; ; patience, attempt = patience*5/4, attempt+1 {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			err := derive.RunDerivations(ctx, project)
			cancel()
			if err == nil {
				break
			}
			require.Less(t, patience, time.Minute, err)
			if attempt == 6+3*i {
				storetest.KillEngine(t, data)
			}
			require.Eventually(t, func() bool {
				return project.Write(t.Context(), func(context.Context, *store.Writer) error { return nil }) == nil
			}, time.Minute, time.Millisecond)
			require.Equal(t, "[(1)]", text(t, project, "SELECT toUInt8(count() = uniqExact(seq)) FROM events"))
		}
	}
	requireResolved(t, project, storetest.Project(t, "UTC"), calls)
}

func TestLaterEventsOfALinkedVisitorNeedNoMove(t *testing.T) {
	project := storetest.Project(t, "UTC")
	visit := func(when string) call {
		return call{Event: schema.Event{Time: at(when), User: "v", Anonymous: "v", Name: "open"}}
	}
	send(t, project, visit("2025-03-01 10:00:00"), call{Event: schema.Event{Time: at("2025-03-01 10:00:00"), User: "other", Name: "open"}})
	linked := send(t, project, call{Event: schema.Event{Time: at("2025-03-05 10:00:00"), User: "ann", Anonymous: "v"}})
	require.NoError(t, derive.RunDerivations(t.Context(), project))
	changes, err := project.ReadChanges(t.Context(), linked)
	require.NoError(t, err)
	require.Equal(t, []calendar.Day{calendar.DayOf(at("2025-03-01 10:00:00"))}, changes.Changed)

	later := send(t, project, visit("2025-03-06 10:00:00"), call{Event: schema.Event{Time: at("2025-03-06 10:00:00"), User: "ann", Anonymous: "v"}})
	require.Equal(t, "[('ann',2),('other',1)]", text(t, project, "SELECT user_id, count() FROM events WHERE user = xxh3(user_id) GROUP BY user_id"))
	require.NoError(t, derive.RunDerivations(t.Context(), project))
	changes, err = project.ReadChanges(t.Context(), later)
	require.NoError(t, err)
	require.Empty(t, changes.Changed)
}
