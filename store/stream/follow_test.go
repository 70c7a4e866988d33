package stream_test

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/stretchr/testify/require"

	"footfall/store/storetest"
	"footfall/store/stream"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestAFollowerDividesUsersUntilTheyFit(t *testing.T) {
	var users, numbers proto.ColUInt64
	source := stream.Source[uint64]{
		SQL:     "SELECT intHash64(number % 1000) AS user, number FROM numbers(20000)",
		Order:   "number DESC",
		Results: proto.Results{{Data: &users}, {Data: &numbers}},
		Add: func(into *stream.Timelines[uint64]) error {
			events := into.Add(users)
			for i, number := range numbers {
				events[i].Time, events[i].Data = -int64(number/3000), number // ties stay in the order that was asked for
			}
			return nil
		},
	}
	queries := 0
	run := func(ctx context.Context, query ch.Query) error {
		queries++
		query.Body += " SETTINGS max_block_size = 500"
		return storetest.Shared(t).Catalog.Columnar(ctx, query)
	}
	var mutex sync.Mutex
	got := map[uint64][]uint64{}
	require.NoError(t, stream.NewFollower[uint64](2000).Follow(t.Context(), run, func(_ int, events []stream.Event[uint64]) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, event := range events {
			got[event.Data%1000] = append(got[event.Data%1000], event.Data)
		}
	}, source))

	want := map[uint64][]uint64{}
	for number := uint64(20000); number > 0; number-- {
		want[(number-1)%1000] = append(want[(number-1)%1000], number-1)
	}
	require.True(t, maps.EqualFunc(want, got, slices.Equal))
	require.Equal(t, 1+1+16, queries, "all users and a quarter are too many, and a sixteenth fits")
}
