package backup_test

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/backup"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
	"footfall/workspace"
)

const firstBackup = "testdata/first.backup"

func TestMain(m *testing.M) { storetest.Main(m) }

func empty(t *testing.T) *store.Store { return storetest.Open(t, storetest.Data(t)) }

func filled(t *testing.T) *store.Project {
	ctx, s := t.Context(), empty(t)
	project, err := s.CreateProject(ctx, store.ProjectInfo{Name: "shop", Timezone: "Asia/Shanghai", WeekStart: time.Monday})
	require.NoError(t, err)
	sample.Events(t, project)
	sample.Shop(t, project)
	_, err = project.Keys().Create(ctx, catalog.ReadScope, "reports")
	require.NoError(t, err)
	_, err = account.Open(s).Create(ctx, "admin@example.com", "Admin", true)
	require.NoError(t, err)
	require.NoError(t, workspace.AddDashboard(ctx, project, "Checkout"))
	return project
}

func restored(t *testing.T, s *store.Store, file string, replace bool) *store.Project {
	t.Helper()
	_, err := backup.Restore(t.Context(), s, file, replace)
	require.NoError(t, err)
	project, err := s.Project(t.Context(), "shop")
	require.NoError(t, err)
	return project
}

func contents(t *testing.T, project *store.Project) map[string]string {
	tables, err := project.DB.Tables(t.Context())
	require.NoError(t, err)
	all := map[string]string{"records": sample.Text(t, project, "SELECT * FROM footfall.records FINAL WHERE kind != 'project'")}
	for _, table := range tables {
		rows := cmp.Or(backup.NotSuperseded(table.Name), "true")
		all[table.Name] = sample.Text(t, project, "SELECT * FROM "+table.Name+" WHERE "+rows+" SETTINGS final = 1")
	}
	return all
}

func TestRestoreGivesTheSameRowsAndOverwritesNothingUnasked(t *testing.T) {
	ctx, original, file := t.Context(), filled(t), filepath.Join(t.TempDir(), "all.backup")
	s := original.Store
	hidden := storetest.Insert(t, original, schema.Event{Time: storetest.At("2025-03-01 12:00:00"), User: "\xff", Name: "undone"})
	require.NoError(t, original.Write(ctx, func(ctx context.Context, w *store.Writer) error { return w.Undo(ctx, []uint64{hidden.Number}) }))
	many := make([]schema.Event, 70_000) // more than one block
	for i := range many {
		many[i] = schema.Event{Time: storetest.At("2025-04-01 12:00:00"), User: "\xff", Name: "x", Props: []schema.Prop{{Name: "n", Value: "1"}}}
	}
	storetest.Insert(t, original, many...)
	want := contents(t, original)
	_, err := backup.Write(ctx, s, file)
	require.NoError(t, err)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	bad := filepath.Join(t.TempDir(), "bad")
	for content, cause := range map[string]error{
		string(whole[:len(whole)/2]): backup.ErrDamaged, string(whole[:len(whole)-1]): backup.ErrDamaged, "": backup.ErrForeign,
	} {
		require.NoError(t, os.WriteFile(bad, []byte(content), 0o600))
		_, err = backup.Restore(ctx, s, bad, true)
		require.ErrorIs(t, err, cause)
	}
	require.NoError(t, os.WriteFile(bad, []byte("time,user\n"), 0o600))
	_, err = backup.Write(ctx, s, bad)
	require.ErrorContains(t, err, "is not a Footfall backup")
	_, err = backup.Restore(ctx, s, file, false)
	require.ErrorIs(t, err, store.ErrNotEmpty)

	storetest.Insert(t, original, schema.Event{Time: storetest.At("2025-03-05 12:00:00"), User: "later", Name: "x"})
	project := restored(t, s, file, true)
	for name, rows := range contents(t, project) {
		assert.True(t, want[name] == rows, "%s: %.300s", name, rows) //nolint:testifylint // a diff would be megabytes long
		delete(want, name)
	}
	assert.Empty(t, want)
	assert.Equal(t, "(2)", sample.Text(t, project, "SELECT uniqExact(replaceRegexpOne(name, '_shard$', '')) FROM system.databases WHERE name LIKE 'footfall%'"))
}

// Every later migration must carry this file forward.
func TestTheFirstVersionsBackupStillOpens(t *testing.T) {
	project := restored(t, empty(t), firstBackup, false)
	assert.Zero(t, sample.Events(t, project).Events, "the log is known to have been loaded")
	storetest.Insert(t, project, schema.Event{Time: storetest.At("2025-03-03 01:00:00"), Anonymous: "phone-7f3", Name: "x"})
	active := reporttest.Run(t, project, "active", "from=2025-03-01", "to=2025-03-03")
	assert.Equal(t, []string{"2,2", "4,2", "2,0"}, reporttest.Rows(t, active, "active_users,new_users"))
	assert.Equal(t, "(8)", sample.Text(t, project, "SELECT count() FROM sessions"))
	assert.Equal(t, "(2,42.5)", sample.Text(t, project, "SELECT count(), sum(amount) FROM orders"))
	keys, err := project.Keys().List(t.Context())
	require.NoError(t, err)
	assert.Len(t, keys, 1)
	_, err = account.Open(project.Store).Find(t.Context(), "admin@example.com")
	require.NoError(t, err)
	assert.Equal(t, "(1)", sample.Text(t, project, "SELECT count() FROM footfall.records FINAL WHERE body LIKE '%Checkout%'"))
}
