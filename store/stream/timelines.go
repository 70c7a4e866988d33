// Package stream reads millions of rows into Go, for the jobs that follow each user's events in order.
// SQL would have to sort the rows or gather them in arrays, and either costs several times as much.
package stream

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// Event is a row in one user's timeline. Time is in Unix milliseconds.
type Event[T any] struct {
	User uint64
	Time int64
	Seq  uint64
	Data T
}

const (
	// Shards is the number of parts into which Timelines divides users. One fits a processor's cache.
	Shards   = 256
	pageSize = 256
)

// Timelines takes events in any order and gives them back by user, in order.
type Timelines[T any] struct {
	shards [Shards]struct {
		full [][]Event[T]
		open []Event[T]
	}
	spare [][]Event[T]
}

// Add takes one event.
func (t *Timelines[T]) Add(event Event[T]) {
	shard := &t.shards[event.User%Shards]
	if len(shard.open) == cap(shard.open) {
		if shard.open != nil {
			shard.full = append(shard.full, shard.open)
		}
		shard.open = t.newPage()
	}
	shard.open = append(shard.open, event)
}

func (t *Timelines[T]) newPage() []Event[T] {
	if len(t.spare) == 0 {
		return make([]Event[T], 0, pageSize)
	}
	page := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	return page[:0]
}

// Reset forgets the events and keeps their memory.
func (t *Timelines[T]) Reset() {
	for i := range t.shards {
		shard := &t.shards[i]
		t.spare = append(t.spare, shard.full...)
		shard.full, shard.open = nil, shard.open[:0]
	}
}

// Sorter is the working memory of one goroutine that reads Timelines.
type Sorter[T any] struct {
	events []Event[T]
	ends   []int32
}

// EachUser calls visit with the events of each user in a shard. They are valid until it returns.
func (s *Sorter[T]) EachUser(t *Timelines[T], shard int, visit func([]Event[T])) {
	s.spread(append(slices.Clip(t.shards[shard].full), t.shards[shard].open))
	start := int32(0)
	for _, end := range s.ends {
		slot := s.events[start:end]
		start = end
		sortEvents(slot)
		for len(slot) > 0 {
			count := 1
			for count < len(slot) && slot[count].User == slot[0].User {
				count++
			}
			visit(slot[:count])
			slot = slot[count:]
		}
	}
}

// spread is a counting sort by further bits of the user's key, after which most users have a slot to themselves.
func (s *Sorter[T]) spread(pages [][]Event[T]) {
	count := (len(pages)-1)*pageSize + len(pages[len(pages)-1])
	slots := 1 << bits.Len(uint(count/2))
	s.events, s.ends = slices.Grow(s.events[:0], count)[:count], slices.Grow(s.ends[:0], slots)[:slots]
	clear(s.ends)
	mask := uint64(slots - 1)
	for _, page := range pages {
		for i := range page {
			s.ends[page[i].User/Shards&mask]++
		}
	}
	total := int32(0)
	for slot, size := range s.ends {
		s.ends[slot], total = total, total+size
	}
	for _, page := range pages {
		for i := range page {
			next := &s.ends[page[i].User/Shards&mask]
			s.events[*next] = page[i]
			*next++
		}
	}
}

func (e *Event[T]) before(other *Event[T]) bool {
	if e.User != other.User {
		return e.User < other.User
	}
	return e.Time < other.Time || e.Time == other.Time && e.Seq < other.Seq
}

// sortEvents is an insertion sort, since events arrive nearly in order, until that proves too slow.
func sortEvents[T any](events []Event[T]) {
	budget := 16 * len(events)
	for i := 1; i < len(events); i++ {
		if !events[i].before(&events[i-1]) {
			continue
		}
		moved, place := events[i], i
		for ; place > 0 && moved.before(&events[place-1]); place-- {
			events[place] = events[place-1]
		}
		events[place] = moved
		if budget -= i - place; budget < 0 {
			slices.SortFunc(events, func(a, b Event[T]) int {
				return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Time, b.Time), cmp.Compare(a.Seq, b.Seq))
			})
			return
		}
	}
}

// UserRanges returns conditions that divide users into as many equal ranges as it takes for each to
// hold about size of the rows. Events are sorted by user within a day, so a range is cheap to read.
func UserRanges(rows, size uint64) []string {
	count := max((rows+size-1)/size, 1)
	conditions := make([]string, count)
	for i := range count {
		width := math.MaxUint64 / count
		last := (i+1)*width - 1
		if i == count-1 {
			last = math.MaxUint64
		}
		conditions[i] = fmt.Sprintf("user BETWEEN %d AND %d", i*width, last)
	}
	return conditions
}
