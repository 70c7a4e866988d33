package store_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/engine"
	"footfall/store/storetest"
)

func TestTheEngineAndTheComposeStackShareTheirSettings(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	for sql, want := range map[string]any{
		"value FROM system.merge_tree_settings WHERE name = 'old_parts_lifetime'":            60,
		"value FROM system.merge_tree_settings WHERE name = 'min_rows_to_fsync_after_merge'": 1,
		"value FROM system.settings WHERE name = 'low_cardinality_max_dictionary_size'":      65000,
		"value FROM system.settings WHERE name = 'min_free_disk_space_for_temporary_data'":   engine.Reserve,
		"keep_free_space FROM system.disks WHERE name = 'default'":                           engine.Reserve,
		"engine FROM system.databases WHERE name = currentDatabase()":                        "Atomic",
	} {
		var got string
		require.NoError(t, project.DB.Scan(t.Context(), "SELECT toString(*) FROM (SELECT "+sql+")", nil, &got))
		assert.Equal(t, fmt.Sprint(want), got, sql)
	}
	compose, err := os.ReadFile(filepath.Join(storetest.Root(), "compose.yaml"))
	require.NoError(t, err)
	assert.Contains(t, string(compose), "./configs/clickhouse.xml:/etc/clickhouse-server/config.d/")
	assert.Contains(t, string(compose), "./configs/clickhouse-profile.xml:/etc/clickhouse-server/users.d/")
}

func TestABackgroundJobOutlivesItsPanic(t *testing.T) {
	t.Parallel()
	project, err := storetest.Open(t, storetest.Data(t)).CreateProject(t.Context(), store.ProjectInfo{Name: "shop"})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	runs := 0
	work := func(_ context.Context, _ *store.Project) error {
		if runs++; runs == 1 {
			panic("a fault")
		}
		stop()
		return nil
	}
	project.Store.ForEachProject(ctx, store.Job{Name: "faulty", Pause: time.Millisecond, Work: work})
	assert.Equal(t, 2, runs)
}

func TestABackgroundJobPassesOverProjectsThatNobodyWritesTo(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, storetest.Data(t))
	idle, err := s.CreateProject(t.Context(), store.ProjectInfo{Name: "idle"})
	require.NoError(t, err)
	_, err = s.CreateProject(t.Context(), store.ProjectInfo{Name: "written"})
	require.NoError(t, err)
	require.NoError(t, idle.DB.Exec(t.Context(), "TRUNCATE TABLE known_users"))
	longAgo := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(s.Config.Data, "locks", idle.Database+".written"), longAgo, longAgo))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var runs []string
	work := func(ctx context.Context, p *store.Project) error {
		switch runs = append(runs, p.Name); {
		case len(runs) == 4:
			p = idle
		case len(runs) == 5:
			stop()
			return nil
		case p.Name == "idle":
			return nil
		}
		return p.DB.Exec(ctx, "TRUNCATE TABLE known_users")
	}
	s.ForEachProject(ctx, store.Job{Name: "count", Pause: time.Millisecond, IdlePause: time.Hour, Work: work})
	assert.Equal(t, []string{"idle", "written", "written", "written", "idle"}, runs[:5])
}
