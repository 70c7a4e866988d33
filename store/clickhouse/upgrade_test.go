package clickhouse_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store/clickhouse"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestAnUpgradeWithoutRoomChangesNothing(t *testing.T) {
	ctx, s := t.Context(), storetest.Shared(t)
	db := storetest.DatabaseAt(t, s, 9)
	require.NoError(t, db.Exec(ctx, "INSERT INTO events (day, user) VALUES ('2025-03-01', 1)"))
	usual := *clickhouse.RoomFactor
	*clickhouse.RoomFactor = 1e14
	require.ErrorIs(t, s.Migrate(ctx, db, clickhouse.ProjectSchema), clickhouse.ErrNoRoomToUpgrade)
	version, err := db.Version(ctx)
	require.NoError(t, err)
	require.EqualValues(t, 9, version)
	*clickhouse.RoomFactor = usual
	require.NoError(t, s.Migrate(ctx, db, clickhouse.ProjectSchema))
}
