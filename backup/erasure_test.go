package backup_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/backup"
	"footfall/query"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/privacy"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

// withTinyDropLimit stands for tables above 50 GB: its server refuses to drop more than a byte.
func withTinyDropLimit(t *testing.T) *store.Store {
	data := storetest.Data(t)
	folder := filepath.Join(clickhouse.EngineDir(data), "config.d")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "limit.xml"), []byte(`<clickhouse>
		<max_table_size_to_drop>1</max_table_size_to_drop><max_partition_size_to_drop>1</max_partition_size_to_drop>
		</clickhouse>`), 0o600))
	return storetest.Open(t, data)
}

func TestRestoringBringsBackNobodyErasedAndDropsTablesOfAnySize(t *testing.T) {
	t.Parallel()
	ctx, file := t.Context(), filepath.Join(t.TempDir(), "all.backup")
	project := restored(t, withTinyDropLimit(t), firstBackup, false)
	s := project.Store
	require.NoError(t, project.SetUnits(ctx, query.UnitNames{{Field: "account"}}, "account"))
	_, err := backup.Write(ctx, s, file)
	require.NoError(t, err)
	_, err = privacy.Erase(ctx, project, "acct-41")
	require.NoError(t, err)
	check := func(project *store.Project) {
		t.Helper()
		assert.Equal(t, "('bob') ('kiosk-2')", sample.Text(t, project, "SELECT DISTINCT user_id FROM events"))
		assert.Equal(t, "('ord-bob')", sample.Text(t, project, "SELECT order_id FROM order_facts"))
		late := schema.Event{Time: storetest.At("2025-03-05 12:00:00"), User: "ann@example.com", Name: "x"}
		assert.Equal(t, 1, storetest.Write(t, project, late).Withheld)
	}
	require.NoError(t, project.SetUnits(ctx, nil, ""))
	project = restored(t, s, file, true)
	check(project)
	assert.Equal(t, query.UnitName{Field: "account", Singular: "account", Plural: "accounts"}, project.Units[0])
	assert.Equal(t, "account", project.DefaultUnit)

	require.NoError(t, project.Delete(ctx))
	project = restored(t, s, firstBackup, true)
	check(project)
	assert.Equal(t, "(2)", sample.Text(t, project,
		"SELECT uniqExact(replaceRegexpOne(name, '_shard$', '')) FROM system.databases WHERE name LIKE 'footfall%'"))
}
