package derive_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func sessionCount(t *testing.T, project *store.Project, from string) (count uint64) {
	t.Helper()
	require.NoError(t, project.DB.Scan(t.Context(), "SELECT count() FROM "+from, nil, &count))
	return count
}

func visitAt(user, at string) schema.Event {
	return schema.Event{User: user, Name: schema.PageView, Page: "/", Time: storetest.At(at)}
}

func TestReplacedAndUnpublishedSessionsAreHiddenAndSwept(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, visitAt("a", "2025-03-01 10:00:00"), visitAt("a", "2025-03-10 10:00:00"), visitAt("a", "2025-04-10 10:00:00"))
	early, _, err := derive.Sessions(t.Context(), project, 0, 0)
	require.NoError(t, err)
	storetest.Insert(t, project, visitAt("b", "2025-03-10 10:00:00"), visitAt("b", "2025-04-10 10:00:00"))
	// This is what a run leaves when it is killed before it publishes.
	require.NoError(t, project.DB.Exec(t.Context(), "INSERT INTO session_rows SELECT * REPLACE (build + 65536 AS build) FROM sessions"))

	require.EqualValues(t, 5, sessionCount(t, project, "sessions"))
	require.EqualValues(t, 3, sessionCount(t, project, "session_rows WHERE "+early.Current(0, 40_000)), "a running report keeps its state")
	require.EqualValues(t, 12, sessionCount(t, project, "session_rows"), "only the changed days are built again")

	require.NoError(t, derive.SweepSessions(t.Context(), project))
	require.EqualValues(t, 5, sessionCount(t, project, "sessions"))
	require.EqualValues(t, 5, sessionCount(t, project, "session_rows"))
	require.EqualValues(t, 3, sessionCount(t, project, "hour_sums WHERE split = 'none'"))
}

func TestSessionsOfABusyDayLagAndSaySo(t *testing.T) {
	project := storetest.Project(t, "UTC")
	event, block := visitAt("", "2025-03-10 10:00:00"), project.NewBlock()
	for seq := range 1_000_001 {
		if event.Seq = uint64(seq); seq%1000 == 0 {
			event.User = fmt.Sprint("u", seq)
		}
		block.Append(&event)
	}
	before := time.Now().Truncate(time.Microsecond)
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
	day := calendar.DayOf(event.Time)
	lag := func(day calendar.Day) time.Time {
		_, asOf, err := derive.Sessions(t.Context(), project, day, day)
		require.NoError(t, err)
		return asOf
	}
	require.WithinRange(t, lag(day), before, time.Now())
	require.Zero(t, lag(day-5), "other days do not lag")
	require.NoError(t, derive.RunDerivations(t.Context(), project))
	require.Zero(t, lag(day))
	require.EqualValues(t, 1001, sessionCount(t, project, "sessions"))
}
