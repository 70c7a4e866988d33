package stream

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
)

// Sorter is the working memory of one goroutine that reads Timelines.
type Sorter[T any] struct {
	events, displaced []Event[T]
	ends              []int32
}

// EachUser calls visit with the events of each user in a shard. They are valid until it returns.
func (s *Sorter[T]) EachUser(t *Timelines[T], shard int, visit func([]Event[T])) {
	if len(t.runs[shard]) == 0 {
		return
	}
	if !t.keepsOrder { // runs tend to cover a day each, so this leaves little to sort
		slices.SortFunc(t.runs[shard], func(a, b run) int {
			return cmp.Compare(t.slabs[a.slab][a.start].Time, t.slabs[b.slab][b.start].Time)
		})
	}
	s.spread(t, t.runs[shard])
	s.sort(s.events)
	for events := s.events; len(events) > 0; {
		count := 1
		for count < len(events) && events[count].User == events[0].User {
			count++
		}
		visit(events[:count])
		events = events[count:]
	}
}

// spread is a counting sort by the next bits of the user's key, after which most users have a slot to themselves.
func (s *Sorter[T]) spread(t *Timelines[T], runs []run) {
	count := 0
	for _, r := range runs {
		count += int(r.end - r.start)
	}
	slotBits := bits.Len(uint(count))
	s.events, s.ends = slices.Grow(s.events[:0], count)[:count], slices.Grow(s.ends[:0], 1<<slotBits)[:1<<slotBits]
	events, ends, stretch, shift := s.events, s.ends, t.stretch<<shardBits, (64-slotBits)&63
	clear(ends)
	for _, r := range runs {
		part := t.slabs[r.slab][r.start:r.end]
		for i := range part {
			ends[part[i].User*stretch>>shift]++
		}
	}
	total := int32(0)
	for slot, size := range ends {
		ends[slot], total = total, total+size
	}
	for _, r := range runs {
		part := t.slabs[r.slab][r.start:r.end]
		for i := range part {
			next := &ends[part[i].User*stretch>>shift]
			events[*next] = part[i]
			*next++
		}
	}
}

// before compares user and time as one number of 128 bits, which spares the processor a guess.
func (e *Event[T]) before(other *Event[T]) bool {
	const sign = 1 << 63
	_, borrow := bits.Sub64(uint64(e.Time)^sign, uint64(other.Time)^sign, 0)
	_, borrow = bits.Sub64(e.User, other.User, borrow)
	return borrow != 0
}

// sort is a merge sort that moves only what is out of place, since events arrive nearly in order.
func (s *Sorter[T]) sort(events []Event[T]) {
	if len(events) <= 48 {
		insertionSort(events)
		return
	}
	right := len(events) / 2
	s.sort(events[:right])
	s.sort(events[right:])
	place := right
	for place > 0 && events[right].before(&events[place-1]) {
		place--
	}
	s.displaced = append(s.displaced[:0], events[place:right]...)
	for left := s.displaced; len(left) > 0; place++ {
		if right < len(events) && events[right].before(&left[0]) {
			events[place], right = events[right], right+1
		} else {
			events[place], left = left[0], left[1:]
		}
	}
}

func insertionSort[T any](events []Event[T]) {
	for i := 1; i < len(events); i++ {
		if !events[i].before(&events[i-1]) {
			continue
		}
		moved, place := events[i], i
		for ; place > 0 && moved.before(&events[place-1]); place-- {
			events[place] = events[place-1]
		}
		events[place] = moved
	}
}

// OrderTies sorts those of a user's events that have the same time by a number in their data.
func OrderTies[T any](events []Event[T], seq func(*T) uint64) {
	for start, end := 0, 1; start < len(events); start, end = end, end+1 {
		for end < len(events) && events[end].Time == events[start].Time {
			end++
		}
		orderTie(events[start:end], seq)
	}
}

func orderTie[T any](tie []Event[T], seq func(*T) uint64) {
	for i := 1; i < len(tie); i++ {
		if seq(&tie[i].Data) < seq(&tie[i-1].Data) {
			sort.Slice(tie, func(a, b int) bool { return seq(&tie[a].Data) < seq(&tie[b].Data) })
			return
		}
	}
}
