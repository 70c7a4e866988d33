// Package storetest gives tests projects in a real embedded engine, or with FOOTFALL_TEST_SHARDS=1 on three.
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/derivations"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/engine"
	"footfall/store/schema"
)

var (
	sharedData string
	shared     *store.Store
	openShared = sync.OnceValue(func() (err error) {
		if sharded() {
			err = newCluster(sharedData).start()
		}
		if err != nil {
			return err
		}
		shared, err = store.Open(context.Background(), settings(sharedData), derivations.All())
		return err
	})
)

// Main runs a package's tests, and stops the engine that they share. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if os.Getenv(openerVariable) != "" {
		err = runOpener(os.Args[1], os.Args[2], os.Args[3])
	} else {
		err = runTests(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) (err error) {
	if sharedData, err = os.MkdirTemp("", "footfall-test-"); err == nil {
		err = os.Setenv(engine.LibraryVariable, filepath.Join(Root(), "bin", "libchdb.so"))
	}
	if err == nil {
		m.Run()
		if shared != nil {
			err = shared.Close()
		}
		if c, found := clusters.Load(sharedData); found {
			err = errors.Join(err, c.(*Cluster).stop())
		} else if shared != nil {
			err = errors.Join(err, engine.WaitForExit(clickhouse.EngineDir(sharedData)))
		}
		err = errors.Join(err, os.RemoveAll(sharedData))
	}
	return err
}

// Root is the folder that holds go.mod.
func Root() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

func settings(data string) config.Config {
	settings := config.Default()
	settings.Data = data
	if _, found := clusters.Load(data); found {
		settings.ClickHouse.Cluster = ThreeShards
	}
	return settings
}

// Shared returns the installation that a package's tests have in common.
func Shared(t testing.TB) *store.Store {
	t.Helper()
	require.NoError(t, openShared())
	return shared
}

// Data returns an empty data folder, for a test that kills the engine or needs an empty installation.
// The test's end waits for the folder's engine to stop.
func Data(t testing.TB) string {
	t.Helper()
	if sharded() {
		return NewCluster(t).Data[0]
	}
	data := t.TempDir()
	t.Cleanup(func() {
		if err := engine.WaitForExit(clickhouse.EngineDir(data)); !errors.Is(err, os.ErrNotExist) {
			require.NoError(t, err)
		}
	})
	return data
}

// Open opens the installation in a folder from Data, until the test ends.
func Open(t testing.TB, data string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), settings(data), derivations.All())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// KillEngine ends the engine of a data folder as a crash would.
func KillEngine(t testing.TB, data string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(clickhouse.EngineDir(data), "pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(string(text))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
}

// Project returns a new project in the shared installation, with weeks that start on Monday.
func Project(t testing.TB, timezone string) *store.Project {
	t.Helper()
	name := "test-" + strings.ToLower(rand.Text()[:8])
	project, err := Shared(t).CreateProject(t.Context(),
		store.ProjectInfo{Name: name, Timezone: timezone, WeekStart: time.Monday})
	require.NoError(t, err)
	return project
}

// DatabaseAt returns a project's database that has had only the migrations up to a version.
func DatabaseAt(t testing.TB, s *store.Store, version uint) *clickhouse.Database {
	t.Helper()
	db, err := s.NewDatabase(t.Context(), s.Catalog.Name()+"_"+strings.ToLower(rand.Text()[:10]))
	require.NoError(t, err)
	stop := errors.New("no further")
	require.ErrorIs(t, db.Restore(t.Context(), clickhouse.ProjectSchema, version, nil, func() error { return stop }), stop)
	return db
}

var lastSeq atomic.Uint64

// Insert stores events as one batch and runs the derivations. Events without a Seq stand in the order given.
func Insert(t testing.TB, project *store.Project, events ...schema.Event) store.Stored {
	t.Helper()
	stored := Write(t, project, events...)
	require.NoError(t, derive.RunDerivations(t.Context(), project))
	return stored
}

// Write is Insert without the derivations, as live events arrive.
func Write(t testing.TB, project *store.Project, events ...schema.Event) (stored store.Stored) {
	t.Helper()
	block := project.NewBlock()
	for _, event := range events {
		if event.Seq == 0 {
			event.Seq = lastSeq.Add(1)
		}
		block.Append(&event)
	}
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) (err error) {
		stored, err = w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
	return stored
}

// At reads a UTC time like "2025-03-01 10:00:00".
func At(text string) time.Time {
	t, err := time.Parse(time.DateTime, text)
	if err != nil {
		panic(err)
	}
	return t
}
