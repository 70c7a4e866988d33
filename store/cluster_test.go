package store_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/derivations"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// crowd is one event of each of 30 users, which is enough for some to fall to every shard.
func crowd(when string) (events []schema.Event) {
	for i := range 30 {
		events = append(events, schema.Event{Time: at(when), Seq: uint64(i + 1), User: fmt.Sprint("user", i)})
	}
	return events
}

func shardedProject(t *testing.T) (*storetest.Cluster, *store.Project) {
	t.Helper()
	cluster := storetest.NewCluster(t)
	project, err := storetest.Open(t, cluster.Data[0]).CreateProject(t.Context(), store.ProjectInfo{Name: "spread", Timezone: "UTC"})
	require.NoError(t, err)
	storetest.Insert(t, project, crowd("2025-03-01 10:00:00")...)
	for _, table := range []string{"events", "first_events", "session_rows"} {
		require.Equal(t, "[(1,0),(2,1),(3,2)]", text(t, project, "SELECT DISTINCT _shard_num, user % 3 FROM "+table))
	}
	return cluster, project
}

func TestADeadShardGivesErrorsAndLosesNothing(t *testing.T) {
	cluster, project := shardedProject(t)
	before := everything(t, project)
	block := project.NewBlock()
	for _, event := range crowd("2025-02-01 10:00:00") {
		block.Append(&event)
	}
	insert := func(before func(), attach func(context.Context, store.Stored) error) error {
		return project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
			before()
			_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}, Attach: attach})
			return err
		})
	}
	kill := func() { cluster.Kill(t, 2) }
	recoverWrite := func() error {
		return project.Write(t.Context(), func(context.Context, *store.Writer) error { return nil })
	}

	require.Error(t, insert(kill, nil), "the shard died before its rows came")
	for _, table := range []string{"events", "day_masks FINAL", "sessions", "users"} {
		err := project.DB.Scan(t.Context(), "SELECT count() FROM "+table, nil, new(uint64))
		require.True(t, clickhouse.IsUnavailable(err), "%s: %v", table, err)
	}
	require.ErrorContains(t, recoverWrite(), "shard 3")
	require.NoError(t, cluster.Revive())
	require.NoError(t, recoverWrite())
	require.Equal(t, before, everything(t, project))

	require.Error(t, insert(func() {}, func(context.Context, store.Stored) error {
		kill()
		return errors.New("the writer died with the shard, which has its rows")
	}))
	require.ErrorContains(t, recoverWrite(), "shard 3")
	require.NoError(t, cluster.Revive())
	require.NoError(t, recoverWrite())
	require.Equal(t, before, everything(t, project))
}

func TestADeletionOnShardsCanReadTheEntryServersTables(t *testing.T) {
	_, project := shardedProject(t)
	require.NoError(t, project.DB.Exec(t.Context(), "INSERT INTO known_users SELECT user, seq FROM events"))
	for _, step := range []struct{ condition, left string }{
		{"(user, seq) IN (SELECT user, batch FROM known_users WHERE 0) OR user IN (SELECT user FROM known_users WHERE 0)", "[(30)]"},
		{"(user, seq) IN (SELECT user, batch FROM known_users WHERE batch = 1)", "[(29)]"},
		{"user IN (SELECT user FROM known_users WHERE batch = 2)", "[(28)]"},
		{"(user, seq) IN (SELECT user, batch FROM known_users WHERE batch <= 4)", "[(26)]"},
		{"user IN (SELECT user FROM known_users WHERE batch IN (SELECT number FROM numbers(21)))", "[(10)]"},
	} {
		require.NoError(t, project.DB.Alter(t.Context(), "events", "DELETE FROM events WHERE "+step.condition))
		require.Equal(t, step.left, text(t, project, "SELECT count() FROM events"), step.condition)
	}
}

func TestAProjectIsNeverReadWithOtherShards(t *testing.T) {
	_, project := shardedProject(t)
	open := func(cluster string) (*store.Store, error) {
		settings := project.Store.Config
		settings.ClickHouse.Cluster = cluster
		s, err := store.Open(t.Context(), settings, derivations.All())
		if err == nil {
			t.Cleanup(func() { require.NoError(t, s.Close()) })
		}
		return s, err
	}
	_, err := open("misspelt")
	require.ErrorContains(t, err, `no cluster "misspelt"`)

	var single *store.Store
	for _, cluster := range []string{storetest.TwoShards, ""} {
		single, err = open(cluster)
		require.NoError(t, err)
		_, err = single.Project(t.Context(), project.Name)
		require.ErrorIs(t, err, clickhouse.ErrLayout)
		require.ErrorContains(t, err, "3 shards")
	}

	whole, err := single.CreateProject(t.Context(), store.ProjectInfo{Name: "whole", Timezone: "UTC"})
	require.NoError(t, err)
	storetest.Insert(t, whole, crowd("2025-03-01 10:00:00")...)
	whole, err = project.Store.Project(t.Context(), "whole")
	require.NoError(t, err)
	storetest.Insert(t, whole, crowd("2025-03-02 10:00:00")...)
	require.Equal(t, "[(60,30)]", text(t, whole, "SELECT count(), uniqExact(user) FROM sessions"))
}
