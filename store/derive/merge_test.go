package derive_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/store/derive"
	"footfall/store/storetest"
)

func TestQuietBuildsAreMerged(t *testing.T) {
	project := storetest.Project(t, "UTC")
	for part := range 2 {
		require.NoError(t, project.DB.Exec(t.Context(), fmt.Sprintf(`
			INSERT INTO event_sums SELECT toDate('2025-03-01'), 65536, 'open', toString(number), %d FROM numbers(15000)`, part)))
	}
	const parts = "system.parts WHERE database = currentDatabase() AND table = 'event_sums' AND active"
	require.NoError(t, derive.MergeBuilds(t.Context(), project.DB, time.Hour))
	require.EqualValues(t, 2, sessionCount(t, project, parts), "a build may still be under way")
	require.NoError(t, derive.MergeBuilds(t.Context(), project.DB, 0))
	require.EqualValues(t, 1, sessionCount(t, project, parts))
	require.EqualValues(t, 30_000, sessionCount(t, project, "event_sums"))
}
