// Package stream reads millions of rows into Go, for the jobs that look at each user's rows together.
// SQL would have to sort, join or gather them in arrays, and each of those costs several times as much.
package stream

import (
	"fmt"
	"math"
	"math/bits"
)

// Event is a row in one user's timeline.
type Event[T any] struct {
	User uint64
	Time int64
	Data T
}

const (
	shardBits = 9
	// Shards is the number of parts into which Timelines divides users. One fits a processor's cache.
	Shards = 1 << shardBits
	// A slab is as large as all before it together, up to this many events.
	largestSlab = 1 << 18
)

// Users is one of Count equal ranges of keys. Tables are sorted by user within a day, so a range is cheap to read.
type Users struct{ Index, Count uint64 }

// UserRanges divides users into as many ranges as it takes for each to hold about size of the rows.
func UserRanges(rows, size uint64) []Users {
	ranges := make([]Users, max((rows+size-1)/size, 1))
	for i := range ranges {
		ranges[i] = Users{uint64(i), uint64(len(ranges))}
	}
	return ranges
}

// SQL is the condition for the range.
func (u Users) SQL() string {
	if u.Count == 1 {
		return "1"
	}
	first, _ := bits.Div64(u.Index, 0, u.Count)
	last := uint64(math.MaxUint64)
	if u.Index+1 < u.Count {
		last, _ = bits.Div64(u.Index+1, 0, u.Count)
		last--
	}
	return fmt.Sprintf("user BETWEEN %d AND %d", first, last)
}

// Timelines takes events in any order and gives them back by user, in order of time. Neighbours
// with one user and time stay together and in order.
// It divides users by the leading bits of their keys, so rows that come sorted by user fall into long runs.
type Timelines[T any] struct {
	runs  [Shards][]run
	slabs [][]Event[T]
	// filling is the slab that takes the next events.
	filling, count int
	// stretch spreads a range of keys over all 64 bits.
	stretch uint64
	// keepsOrder keeps events of equal time in the order of their arrival, even from different blocks.
	keepsOrder bool
	// last is the latest block, and lastRuns the number of runs that it fell into.
	last     run
	lastRuns int
	unsorted []Event[T]
}

// run is a stretch of a slab that belongs to one shard.
type run struct{ slab, start, end int32 }

// Reset readies the timelines for a range of users. It forgets the events and keeps their memory.
func (t *Timelines[T]) Reset(users Users) {
	t.filling, t.count, t.lastRuns, t.stretch = 0, 0, 0, users.Count
	for i := range t.runs {
		t.runs[i] = t.runs[i][:0]
	}
	for i := range t.slabs {
		t.slabs[i] = t.slabs[i][:0]
	}
}

// Add takes an event for each of some users. The caller must set the time and all the data of each.
func (t *Timelines[T]) Add(users []uint64) []Event[T] {
	for t.filling < len(t.slabs) && cap(t.slabs[t.filling])-len(t.slabs[t.filling]) < len(users) {
		t.filling++
	}
	if t.count += len(users); t.filling == len(t.slabs) {
		t.slabs = append(t.slabs, make([]Event[T], 0, max(len(users), min(t.count, largestSlab))))
	}
	offset := len(t.slabs[t.filling])
	t.slabs[t.filling] = t.slabs[t.filling][:offset+len(users)]
	events, stretch := t.slabs[t.filling][offset:], t.stretch
	t.last, t.lastRuns = run{int32(t.filling), int32(offset), int32(offset + len(users))}, 0
	for start, end := 0, 0; start < len(users); start = end {
		t.lastRuns++
		shard := users[start] * stretch >> (64 - shardBits)
		for ; end < len(users) && users[end]*stretch>>(64-shardBits) == shard; end++ {
			events[end].User = users[end]
		}
		t.runs[shard] = append(t.runs[shard], run{int32(t.filling), int32(offset + start), int32(offset + end)})
	}
	return events
}

// shortRun is the length below which a run costs more to keep and to sort than its events do to move.
const shortRun = 8

// Regroup makes one run for each shard of the latest block, once that is filled, if it did not come sorted by user.
// The events of other units than users never do.
func (t *Timelines[T]) Regroup() {
	if t.lastRuns <= 2*Shards || t.lastRuns*shortRun < int(t.last.end-t.last.start) {
		return
	}
	slab, next := t.slabs[t.last.slab], t.last.start
	t.unsorted, t.lastRuns = append(t.unsorted[:0], slab[t.last.start:t.last.end]...), 0
	for shard, runs := range t.runs {
		first := len(runs)
		for first > 0 && runs[first-1].slab == t.last.slab && runs[first-1].start >= t.last.start {
			first--
		}
		whole := run{t.last.slab, next, next}
		for _, r := range runs[first:] {
			whole.end += int32(copy(slab[whole.end:], t.unsorted[r.start-t.last.start:r.end-t.last.start]))
		}
		if next = whole.end; first < len(runs) {
			t.runs[shard] = append(runs[:first], whole)
		}
	}
}
