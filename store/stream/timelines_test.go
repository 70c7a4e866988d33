package stream_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store/stream"
)

func TestTimelinesGiveEachUserOnceAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var timelines stream.Timelines[int]
	var sorter stream.Sorter[int]
	for _, size := range []int{50_000, 0, 3, 9000} {
		timelines.Reset()
		want, got := map[uint64][]stream.Event[int]{}, map[uint64][]stream.Event[int]{}
		for i, seq := range random.Perm(size) {
			// A few users have most events, and many share the low bits of their keys.
			event := stream.Event[int]{User: random.Uint64N(1+random.Uint64N(40)) << random.IntN(30), Time: random.Int64N(50), Seq: uint64(seq), Data: i}
			timelines.Add(event)
			want[event.User] = append(want[event.User], event)
		}
		for _, events := range want {
			slices.SortFunc(events, func(a, b stream.Event[int]) int {
				return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Seq, b.Seq))
			})
		}
		for shard := range stream.Shards {
			sorter.EachUser(&timelines, shard, func(events []stream.Event[int]) { got[events[0].User] = slices.Clone(events) })
		}
		require.Equal(t, want, got)
	}
}

func TestUserRangesLeaveNoGap(t *testing.T) {
	require.Equal(t, []string{"user BETWEEN 0 AND 18446744073709551615"}, stream.UserRanges(0, 10))
	require.Equal(t, []string{
		"user BETWEEN 0 AND 9223372036854775806", "user BETWEEN 9223372036854775807 AND 18446744073709551615",
	}, stream.UserRanges(11, 10))
}
