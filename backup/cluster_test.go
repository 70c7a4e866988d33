package backup_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/backup"
	"footfall/derivations"
	"footfall/store"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

func TestABackupMovesAProjectToOtherShards(t *testing.T) {
	three := storetest.Open(t, storetest.NewCluster(t).Data[0])
	original, err := three.CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	sample.Events(t, original)
	want, file := contents(t, original), filepath.Join(t.TempDir(), "all.backup")
	_, err = backup.Write(t.Context(), three, file)
	require.NoError(t, err)

	settings := three.Config
	settings.ClickHouse.Cluster = storetest.TwoShards
	two, err := store.Open(t.Context(), settings, derivations.All())
	require.NoError(t, err)
	defer two.Close()
	moved := restored(t, two, file, true)
	require.Equal(t, want, contents(t, moved))
	require.Equal(t, "(1,0) (2,1)", sample.Text(t, moved, "SELECT DISTINCT _shard_num, user % 2 FROM events"))
}
