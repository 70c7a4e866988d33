package store_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"footfall/config"
	"footfall/derivations"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// asServer returns settings that reach the shared engine as if it were somebody's server.
func asServer(t *testing.T, user, password, database string) config.Config {
	t.Helper()
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(clickhouse.EngineDir(storetest.Shared(t).Config.Data), name))
		require.NoError(t, err)
		return strings.TrimSpace(string(content))
	}
	if password == "right" {
		password = read("password")
	}
	settings := config.Default()
	settings.Data = t.TempDir()
	settings.ClickHouse.URL = "clickhouse://" + user + ":" + password + "@127.0.0.1:" + read("port") + "/" + database
	return settings
}

func TestOnlyThePasswordOpensTheEngine(t *testing.T) {
	for _, login := range [][2]string{{"app", "wrong"}, {"default", ""}} {
		_, err := store.Open(t.Context(), asServer(t, login[0], login[1], "footfall"), derivations.All())
		require.ErrorContains(t, err, "connecting to ClickHouse", login)
	}
	s, err := store.Open(t.Context(), asServer(t, "app", "right", "elsewhere"), derivations.All())
	require.NoError(t, err)
	defer s.Close()
	project, err := s.CreateProject(t.Context(), store.ProjectInfo{Name: "remote", Timezone: "UTC"})
	require.NoError(t, err)
	require.Equal(t, 1, storetest.Insert(t, project, schema.Event{Time: at("2025-03-01 10:00:00"), User: "a"}).Events)
	require.NoDirExists(t, clickhouse.EngineDir(s.Config.Data))
}

func TestADeadEngineComesBack(t *testing.T) {
	data := storetest.Data(t)
	project, err := storetest.Open(t, data).CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	storetest.Insert(t, project, schema.Event{Time: at("2025-03-01 10:00:00"), User: "a"})
	inColumns := func() (all []uint64) {
		var users proto.ColUInt64
		require.NoError(t, project.DB.Columnar(t.Context(), ch.Query{
			Body: "SELECT user FROM events", Result: proto.Results{{Data: &users}},
			OnResult: func(context.Context, proto.Block) error { all = append(all, users...); return nil },
		}))
		return all
	}
	require.Equal(t, []uint64{schema.Key("a")}, inColumns())
	storetest.KillEngine(t, data)
	require.Equal(t, "[('a')]", text(t, project, "SELECT user_id FROM events"))
	require.Equal(t, []uint64{schema.Key("a")}, inColumns())
}

func TestCommandsStartAndEndInAnyOrder(t *testing.T) {
	settings := config.Default()
	settings.Data = storetest.Data(t)
	var commands errgroup.Group
	for i := range 8 {
		commands.Go(func() error {
			time.Sleep(time.Duration(i/4*i) * 100 * time.Millisecond)
			s, err := store.Open(t.Context(), settings, derivations.All())
			if err != nil {
				return err
			}
			defer s.Close()
			_, err = s.CreateProject(t.Context(), store.ProjectInfo{Name: string(rune('a' + i)), Timezone: "UTC"})
			return err
		})
	}
	require.NoError(t, commands.Wait())
	projects, err := storetest.Open(t, settings.Data).Projects(t.Context())
	require.NoError(t, err)
	require.Len(t, projects, 8)
}

func TestMigrationsResumeAndRefuseANewerDatabase(t *testing.T) {
	ctx, project := t.Context(), storetest.Project(t, "UTC")
	newest, err := project.DB.Version(ctx)
	require.NoError(t, err)
	// interrupted gives the project a database that has had the migrations up to done, but notes another as unfinished.
	interrupted := func(done uint, noted int) *clickhouse.Database {
		db := storetest.DatabaseAt(t, project.Store, done)
		require.NoError(t, db.Insert(ctx, "schema_migrations (version, dirty, sequence)",
			[]any{int64(noted), uint8(1), uint64(time.Now().UnixNano())}))
		require.NoError(t, project.Store.UpdateProject(ctx, project.Name, func(info *store.ProjectInfo) error {
			info.Database = db.Name()
			return nil
		}))
		return db
	}
	reopen := func() (*store.Project, error) {
		return storetest.Open(t, project.Store.Config.Data).Project(ctx, project.Name)
	}
	requireWorking := func() {
		reopened, err := reopen()
		require.NoError(t, err)
		props := []schema.Prop{{Name: "k", Value: "v"}}
		storetest.Insert(t, reopened, schema.Event{Time: at("2025-03-01 10:00:00"), User: "a", Props: props})
		require.Equal(t, "[('2025-03-01')]", text(t, reopened, "SELECT day FROM first_events"))
		require.Equal(t, "[({'k':'v'})]", text(t, reopened, "SELECT props FROM events"))
	}
	const lastOfFormat1 = 9
	require.NoError(t, interrupted(lastOfFormat1, 1).Alter(ctx, "activity_view", "DROP TABLE activity_view"))
	requireWorking()
	for version := uint(lastOfFormat1 + 1); version <= newest; version++ {
		interrupted(version, int(version))
		requireWorking()
	}
	interrupted(1, 9999)
	_, err = reopen()
	require.ErrorContains(t, err, "upgrade Footfall")
}

func TestAQueryEndsWithItsCaller(t *testing.T) {
	db := storetest.Shared(t).Catalog
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(200*time.Millisecond, cancel)
	var sum uint64
	require.ErrorIs(t, db.Scan(ctx, "SELECT sum(number) AS endless FROM system.numbers", nil, &sum), context.Canceled)
	require.Eventually(t, func() bool {
		var running uint64
		err := db.Scan(t.Context(), "SELECT count() FROM system.processes WHERE startsWith(query, @start)",
			[]any{clickhouse.Named("start", "SELECT sum(number) AS endless")}, &running)
		return err == nil && running == 0
	}, 10*time.Second, 20*time.Millisecond)

	small := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"max_memory_usage": 10 << 20})
	require.ErrorIs(t, db.Scan(small, "SELECT uniqExact(number) FROM numbers(100000000)", nil, &sum), clickhouse.ErrMemoryLimit)
}

func TestRecordsKeepTheNewestValue(t *testing.T) {
	notes := catalog.RecordsOf[[]string](storetest.Shared(t).Catalog, "note")
	require.NoError(t, notes.Put(t.Context(), "p/@key", []string{`it's \ {a:b} @body`}))
	require.NoError(t, notes.Put(t.Context(), "p/gone", nil))
	require.NoError(t, notes.Delete(t.Context(), "p/gone"))
	require.NoError(t, notes.Update(t.Context(), "p/@key", func(lines *[]string) error {
		*lines = append(*lines, "more")
		return nil
	}))
	all, err := notes.List(t.Context(), "p/")
	require.NoError(t, err)
	require.Equal(t, [][]string{{`it's \ {a:b} @body`, "more"}}, all)
	_, err = notes.Get(t.Context(), "p/gone")
	require.ErrorIs(t, err, catalog.ErrNotFound)
}
