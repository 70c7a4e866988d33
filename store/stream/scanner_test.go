package stream_test

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/stretchr/testify/require"

	"footfall/store/storetest"
	"footfall/store/stream"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestAUserScannerDividesUsersUntilTheyFit(t *testing.T) {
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
	require.NoError(t, stream.NewUserScanner[uint64](2000).Follow(t.Context(), run, func(_ int, events []stream.Event[uint64]) {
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

// countingSource gives an event for each row of a query with the column user.
func countingSource(sql string) stream.Source[struct{}] {
	var users proto.ColUInt64
	return stream.Source[struct{}]{SQL: sql, Results: proto.Results{{Data: &users}}, Add: func(into *stream.Timelines[struct{}]) error {
		events := into.Add(users)
		for i := range events {
			events[i].Time = 0
		}
		return nil
	}}
}

func TestOneBusyUserCostsFewQueries(t *testing.T) {
	queries := 0
	run := func(ctx context.Context, query ch.Query) error {
		queries++
		query.Body += " SETTINGS max_block_size = 500"
		return storetest.Shared(t).Catalog.Columnar(ctx, query)
	}
	var users, events atomic.Int64
	require.NoError(t, stream.NewUserScanner[struct{}](2000).Follow(t.Context(), run, func(_ int, own []stream.Event[struct{}]) {
		users.Add(1)
		events.Add(int64(len(own)))
	}, countingSource("SELECT if(number < 5000, 1, intHash64(number)) AS user FROM numbers(5100)")))

	require.Equal(t, []int64{101, 5100}, []int64{users.Load(), events.Load()})
	require.Equal(t, 6+1+6*3, queries, "six ranges are too large, and each has three more quarters")
}

func TestAUserTooBusyForMemoryIsRefused(t *testing.T) {
	run := func(ctx context.Context, query ch.Query) error {
		query.Body += " SETTINGS max_block_size = 500"
		return storetest.Shared(t).Catalog.Columnar(ctx, query)
	}
	err := stream.NewUserScanner[struct{}](500).Follow(t.Context(), run, func(int, []stream.Event[struct{}]) {},
		countingSource("SELECT if(number % 3 = 0, 1, intHash64(number)) AS user FROM numbers(30000)"))
	require.ErrorIs(t, err, stream.ErrTooBusy)
}

func TestAPanicFailsOnlyItsOwnQuery(t *testing.T) {
	scanner, run := stream.NewUserScanner[struct{}](2000), storetest.Shared(t).Catalog.Columnar
	source := countingSource("SELECT number AS user FROM numbers(10)")
	broken := source
	broken.Add = func(*stream.Timelines[struct{}]) error { panic("in adding") }
	ignore := func(int, []stream.Event[struct{}]) {}

	require.ErrorContains(t, scanner.Follow(t.Context(), run, ignore, broken), "in adding")
	require.ErrorContains(t, scanner.Follow(t.Context(), run, func(int, []stream.Event[struct{}]) { panic("in visiting") }, source), "in visiting")
	require.NoError(t, scanner.Follow(t.Context(), run, ignore, source))
}
