package derive_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/derive"
	"footfall/store/identity"
	"footfall/store/schema"
	"footfall/store/storetest"
)

const busyDays, dailyVisitors = 70, 20

func noonOf(day int) time.Time { return storetest.At("2025-01-01 12:00:00").AddDate(0, 0, day) }

// busySite has one page view a day of each of some visitors, and more events.
func busySite(t *testing.T, events ...schema.Event) *store.Project {
	project := storetest.Project(t, "UTC")
	for day := range busyDays {
		for visitor := range dailyVisitors {
			events = append(events, schema.Event{Time: noonOf(day), Anonymous: fmt.Sprint("v", visitor), Name: schema.PageView})
		}
	}
	storetest.Write(t, project, events...)
	require.NoError(t, derive.Run(t.Context(), project, derive.SessionsDerivation))
	return project
}

// work is what a run does. It holds each event of a patched day twice, as it is and as it was.
type work struct{ wholeDays, events, sessions, replaced int }

func nextRun(t *testing.T, project *store.Project) work {
	whole, events, err := derive.Plan(t.Context(), project, 1000)
	require.NoError(t, err)
	sessions, replaced := sessionCount(t, project, "session_rows"), sessionCount(t, project, "session_patches")
	require.NoError(t, derive.Run(t.Context(), project, derive.SessionsDerivation))
	defer requireAsFromScratch(t, project)
	return work{
		whole, int(events), int(sessionCount(t, project, "session_rows") - sessions),
		int(sessionCount(t, project, "session_patches") - replaced),
	}
}

func TestALongSessionCostsOnlyItsOwnUser(t *testing.T) {
	t.Parallel()
	var long []schema.Event
	for day := range busyDays {
		long = append(long, schema.Event{Time: noonOf(day), User: "kiosk", Session: "forever", Name: "ping"})
	}
	project := busySite(t, long...)
	storetest.Write(t, project, schema.Event{Time: noonOf(30).Add(time.Minute), Anonymous: "v1", Name: "tap"})
	require.Equal(t, work{events: 2 * 2, sessions: 1, replaced: 1}, nextRun(t, project))

	storetest.Write(t, project, schema.Event{Time: noonOf(30), User: "kiosk", Session: "forever", Name: "ping"})
	require.Equal(t, work{events: 2 * (busyDays + 1), sessions: 1, replaced: 2}, nextRun(t, project))

	storetest.Write(t, project, schema.Event{Time: noonOf(busyDays), User: "kiosk", Session: "forever", Name: "ping"})
	require.Equal(t, work{wholeDays: 1, events: 2*(busyDays+1) + 1, sessions: 1, replaced: 1}, nextRun(t, project))
}

func TestSignInsAndLateEventsCostOnlyTheirUsers(t *testing.T) {
	t.Parallel()
	project := busySite(t)
	storetest.Write(t, project, schema.Event{Time: noonOf(69), User: "ann", Anonymous: "v1", Name: "sign_in"})
	require.NoError(t, derive.Run(t.Context(), project, identity.Derivation))
	require.Equal(t, work{events: 2 * (busyDays + 1), sessions: busyDays, replaced: 2 * busyDays}, nextRun(t, project))

	var late []schema.Event
	for day := range busyDays {
		late = append(late, schema.Event{Time: noonOf(day).Add(time.Hour), Anonymous: "v2", Name: "tap"})
	}
	storetest.Write(t, project, late...)
	whole, _, err := derive.Plan(t.Context(), project, busyDays/2)
	require.NoError(t, err)
	require.Equal(t, busyDays, whole, "without room for its users, a plan builds their days")
	require.Equal(t, work{events: 2 * 2 * busyDays, sessions: 2 * busyDays, replaced: busyDays}, nextRun(t, project))
	require.EqualValues(t, 1, sessionCount(t, project,
		"(SELECT DISTINCT _partition_id FROM session_rows WHERE build >= bitShiftLeft(toUInt64(1), 62))"))

	for i := range late {
		late[i].Time = noonOf(-1 - i)
	}
	storetest.Write(t, project, late...)
	require.Equal(t, work{events: 2 * busyDays, sessions: busyDays, replaced: busyDays}, nextRun(t, project), "on new days")
	storetest.Write(t, project, late...)
	require.Equal(t, work{events: 4 * busyDays, sessions: busyDays, replaced: busyDays}, nextRun(t, project))

	require.NoError(t, derive.Run(t.Context(), project, derive.FoldDerivation))
	m, err := derive.PublishedSessions(t.Context(), project)
	require.NoError(t, err)
	require.Equal(t, m.Manifest.Current(0, 40_000), m.Current(0, 40_000), "once they are folded, reports pay nothing")
	requireAsFromScratch(t, project)
}
