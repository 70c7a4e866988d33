package backup_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/backup"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

func TestABackupLeavesOutSupersededBuildsAndGivesTheSameNumbers(t *testing.T) {
	t.Parallel()
	ctx, s, file := t.Context(), empty(t), filepath.Join(t.TempDir(), "all.backup")
	original, err := s.CreateProject(ctx, store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	view := func(at, user string) schema.Event {
		return schema.Event{
			Time: storetest.At("2025-03-" + at), User: user, Name: schema.PageView, Page: "/",
			Props: []schema.Prop{{Name: "plan", Value: "pro"}},
		}
	}
	storetest.Insert(t, original, view("01 10:00:00", "a"), view("02 10:00:00", "a"))
	undone := storetest.Insert(t, original, view("02 11:00:00", "b"))
	require.NoError(t, original.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		return w.Undo(ctx, []uint64{undone.Number})
	}))
	storetest.Insert(t, original, view("02 12:00:00", "c"))
	storetest.Write(t, original, view("03 10:00:00", "d")) // not built yet
	const builds = "SELECT toDayOfMonth(day), uniqExact(build) FROM %s WHERE build < bitShiftLeft(toUInt64(1), 62) GROUP BY day"
	tables := []string{"events_by_name", "event_sums", "property_counts", "session_rows", "user_hours", "hour_sums"}
	for _, table := range tables {
		require.Regexp(t, `^\(1,\d\) \(2,[23]\)$`, sample.Text(t, original, fmt.Sprintf(builds, table)), table)
	}
	_, err = backup.Write(ctx, s, file)
	require.NoError(t, err)

	project := restored(t, s, file, true)
	for _, table := range tables {
		assert.Equal(t, "(1,1) (2,1)", sample.Text(t, project, fmt.Sprintf(builds, table)), table)
	}
	ask := func(name, columns string, values ...string) []string {
		return reporttest.Rows(t, reporttest.Run(t, project, name, append(values, "from=2025-03-01", "to=2025-03-03")...), columns)
	}
	assert.Equal(t, []string{"1", "2", "1"}, ask("trends", "value", "filter=prop.plan:eq:pro"))
	assert.Equal(t, []string{"1", "2", "1"}, ask("visits", "sessions", "interval=day"))
	assert.Equal(t, "(4)", sample.Text(t, project, "SELECT count() FROM sessions"))
}
