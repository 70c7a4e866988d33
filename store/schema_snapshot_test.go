package store_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store/clickhouse"
	"footfall/store/storetest"
)

var update = flag.Bool("update", false, "write migrations/snapshot.sql again")

// definitions lists the statements that make a database's tables and then its views, on the shards too.
func definitions(t *testing.T, db *clickhouse.Database) (all []string) {
	require.NoError(t, db.Everywhere(func(holder *clickhouse.Database) error {
		var own []string
		err := holder.Scan(t.Context(), `
			SELECT groupArray(replaceAll(create_table_query, ?, '')) FROM (
				SELECT create_table_query FROM system.tables
				WHERE database = currentDatabase() AND name != 'schema_migrations' ORDER BY engine LIKE '%View', name)`,
			[]any{holder.Name() + "."}, &own)
		for _, statement := range own {
			all = append(all, strings.ReplaceAll(statement, db.Name(), ""))
		}
		return err
	}))
	return all
}

func TestTheSnapshotMakesWhatTheMigrationsMake(t *testing.T) {
	t.Parallel()
	s := storetest.Shared(t)
	migrated := storetest.DatabaseAt(t, s, 1)
	require.NoError(t, s.Migrate(t.Context(), migrated, clickhouse.ProjectSchema))
	version, err := migrated.Version(t.Context())
	require.NoError(t, err)
	want := definitions(t, migrated)
	var seeded uint64
	require.NoError(t, migrated.Scan(t.Context(), `
		SELECT count() FROM system.parts WHERE database = currentDatabase() AND table != 'schema_migrations' AND rows > 0`,
		nil, &seeded))
	require.Zero(t, seeded, "a snapshot holds no rows, so no migration may give a new project any")
	if *update {
		text := regexp.MustCompile(`(?m)^CREATE (TABLE|VIEW|MATERIALIZED VIEW)`).
			ReplaceAllString(strings.Join(want, ";\n\n"), "$0 IF NOT EXISTS")
		text = fmt.Sprintf("-- Migrations 1 to %d in one step. Generated: see migrations.go.\n\n%s\n", version, text)
		require.NoError(t, os.WriteFile(filepath.Join(storetest.Root(), "migrations", "snapshot.sql"), []byte(text), 0o644))
		return
	}

	fresh := storetest.Project(t, "UTC").DB
	assert.Equal(t, want, definitions(t, fresh), "after editing a migration, run go test ./store -run Snapshot -update")
	var first, last uint64
	require.NoError(t, fresh.Scan(t.Context(),
		"SELECT toUInt64(min(version)), toUInt64(max(version)) FROM schema_migrations", nil, &first, &last))
	assert.Greater(t, first, uint64(1), "the early migrations did not run")
	assert.EqualValues(t, version, last)
}
