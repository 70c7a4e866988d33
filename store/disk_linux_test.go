package store_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestAFailedWriteIsNeverAcknowledged(t *testing.T) {
	project, err := storetest.Open(t, storetest.Data(t)).CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	storetest.Insert(t, project, schema.Event{Time: at("2025-03-01 10:00:00"), User: "a"})
	err = project.DB.Exec(t.Context(), "INSERT INTO FUNCTION file('/dev/full', TSV, 'n UInt8') SELECT 1")
	require.True(t, clickhouse.IsUnavailable(err), "the engine should have ended, but: %v", err)
	require.Equal(t, "[('a')]", text(t, project, "SELECT user_id FROM events"))
}

func TestAFullDiskIsNamed(t *testing.T) {
	project := storetest.Project(t, "UTC")
	require.NoError(t, project.DB.Exec(t.Context(),
		"CREATE TABLE greedy (n UInt8) ENGINE = MergeTree ORDER BY n SETTINGS min_free_disk_bytes_to_perform_insert = 1000000000000000000"))
	require.ErrorIs(t, project.DB.Insert(t.Context(), "greedy", []any{uint8(1)}), clickhouse.ErrDiskFull)
}

func TestAWritePastTheFileSizeLimitIsNeverAcknowledged(t *testing.T) {
	data := storetest.Data(t)
	project, err := storetest.Open(t, data).CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	noted, err := os.ReadFile(filepath.Join(clickhouse.EngineDir(data), "pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(string(noted))
	require.NoError(t, err)
	require.NoError(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 16, Max: 1 << 16}, nil))
	err = project.DB.Exec(t.Context(), "INSERT INTO known_users (user, batch) SELECT rand64(), 0 FROM numbers(50000)")
	require.True(t, clickhouse.IsUnavailable(err), "the engine should have ended, but: %v", err)
	require.Equal(t, "[(0)]", text(t, project, "SELECT count() FROM known_users"))
}
