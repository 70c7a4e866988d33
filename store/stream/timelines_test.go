package stream_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store/stream"
)

func TestTimelinesGiveEachUserOnceAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byTime := func(a, b stream.Event[int]) int { return cmp.Compare(a.Time, b.Time) }
	var timelines stream.Timelines[int]
	var sorter stream.Sorter[int]
	for round, size := range []int{50_000, 0, 3, 9000} {
		timelines.Reset(stream.Users{Count: uint64(round + 1)})
		want, got := map[uint64][]stream.Event[int]{}, map[uint64][]stream.Event[int]{}
		var block []stream.Event[int]
		for i := range size {
			// A few users have most events, and many share the leading bits of their keys.
			event := stream.Event[int]{User: random.Uint64N(1+random.Uint64N(40)) << random.IntN(60), Time: random.Int64N(50) - 5, Data: i}
			if block = append(block, event); random.IntN(300) == 0 || i == size-1 {
				var users []uint64
				for _, event := range block {
					users = append(users, event.User)
				}
				copy(timelines.Add(users), block)
				block = nil
			}
			want[event.User] = append(want[event.User], event)
		}
		for _, events := range want {
			slices.SortStableFunc(events, byTime)
		}
		for shard := range stream.Shards {
			sorter.EachUser(&timelines, shard, func(events []stream.Event[int]) {
				require.True(t, slices.IsSortedFunc(events, byTime))
				require.Nil(t, got[events[0].User])
				stream.OrderTies(events, func(arrival *int) uint64 { return uint64(*arrival) })
				got[events[0].User] = slices.Clone(events)
			})
		}
		require.True(t, maps.EqualFunc(want, got, slices.Equal), "round %d", round)
	}
}

func TestUserRangesLeaveNoGap(t *testing.T) {
	require.Equal(t, []stream.Users{{Index: 0, Count: 1}}, stream.UserRanges(0, 10))
	var conditions []string
	for _, users := range stream.UserRanges(21, 10) {
		conditions = append(conditions, users.SQL())
	}
	require.Equal(t, []string{
		"user BETWEEN 0 AND 6148914691236517204",
		"user BETWEEN 6148914691236517205 AND 12297829382473034409",
		"user BETWEEN 12297829382473034410 AND 18446744073709551615",
	}, conditions)
}

func TestNumberingAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var numbering stream.Numbering
	want := map[stream.Pair]uint32{}
	for range 20_000 {
		pair := stream.PairOf(random.Uint32N(100), random.Uint32N(100)<<random.IntN(20))
		if _, known := want[pair]; !known {
			want[pair] = uint32(len(want))
		}
		require.Equal(t, want[pair], numbering.Number(pair))
		require.Equal(t, pair, numbering.Pairs[want[pair]])
	}
}

func TestRegroupingKeepsEveryEventAndTheOrderOfTies(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var timelines stream.Timelines[int]
	var sorter stream.Sorter[int]
	timelines.Reset(stream.Users{Count: 1})
	want, got := map[uint64][]int{}, map[uint64][]int{}
	for block, size := range []int{20_000, 10, 5000} {
		users := make([]uint64, size)
		for i := range users {
			users[i] = random.Uint64N(3000) << 52
		}
		events := timelines.Add(users)
		for i, user := range users {
			events[i].Time, events[i].Data = int64(block), i
			want[user] = append(want[user], i)
		}
		timelines.Regroup()
	}
	for shard := range stream.Shards {
		sorter.EachUser(&timelines, shard, func(events []stream.Event[int]) {
			for _, event := range events {
				got[event.User] = append(got[event.User], event.Data)
			}
		})
	}
	require.True(t, maps.EqualFunc(want, got, slices.Equal))
}
