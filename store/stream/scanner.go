package stream

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"golang.org/x/sync/errgroup"
)

// Workers is the number of goroutines that visit users.
var Workers = min(runtime.GOMAXPROCS(0), 8)

// Source is a query whose rows become events.
type Source[T any] struct {
	// SQL has a column user. It ends with its FROM clause or, if Filtered, with its WHERE clause.
	SQL      string
	Filtered bool
	// Only, if given, lists the users to read.
	Only proto.ColUInt64
	// Order, if given, is the order in which rows arrive.
	Order   string
	Results proto.Results
	// Add turns the block that Results holds into events. Rows may come again, so it must count nothing.
	// Other sources decode their blocks meanwhile, so it must not look at their columns or dictionaries.
	Add func(*Timelines[T]) error
}

func (s Source[T]) query(users Users) ch.Query {
	query := ch.Query{Body: s.SQL + " WHERE " + users.SQL(), Result: s.Results}
	if s.Filtered {
		query.Body = s.SQL + " AND " + users.SQL()
	}
	if s.Only != nil {
		query.Body += " AND user IN listed"
		query.ExternalTable, query.ExternalData = "listed", []proto.InputColumn{{Name: "key", Data: s.Only}}
	}
	if s.Order != "" {
		query.Body += " ORDER BY " + s.Order
	}
	return query
}

// Runner runs a query.
type Runner func(context.Context, ch.Query) error

// UserScanner bounds the memory of all the queries of one kind: it holds two ranges of users at a time, and
// divides a range that proves too large.
type UserScanner[T any] struct {
	mostEvents int
	turns      chan struct{}
	// spare saves the next query the page faults of fresh memory, which cost as much as its sorting.
	spare   atomic.Pointer[Timelines[T]]
	release *time.Timer
}

// NewUserScanner returns a scanner whose ranges hold at most some number of events.
func NewUserScanner[T any](events int) *UserScanner[T] {
	s := &UserScanner[T]{mostEvents: events, turns: make(chan struct{}, 2)}
	s.release = time.AfterFunc(0, func() { s.spare.Store(nil) })
	return s
}

const spareKeptFor = 10 * time.Second

// mostRanges ends the dividing, which cannot help where one user has most of the rows.
const mostRanges = 1 << 12

var errFull = errors.New("too many events for one range of users")

// Follow calls visit with each user's events from all the sources. Calls with one worker never overlap,
// and none overlaps a call of Add.
func (s *UserScanner[T]) Follow(
	ctx context.Context, run Runner, visit func(worker int, events []Event[T]), sources ...Source[T],
) error {
	for users := (Users{0, 1}); users.Index < users.Count; {
		switch events, err := s.scanRange(ctx, run, users, visit, sources); {
		case errors.Is(err, errFull):
			users = Users{users.Index * 4, users.Count * 4}
		case err != nil:
			return err
		default:
			users.Index++
			// Ranges widen again after a user with very many events, or thousands of queries would follow.
			for events *= 16; users.Count > 1 && users.Index%4 == 0 && events < s.mostEvents; events *= 4 {
				users = Users{users.Index / 4, users.Count / 4}
			}
		}
	}
	return nil
}

// scanRange returns how many events the range had.
func (s *UserScanner[T]) scanRange(
	ctx context.Context, run Runner, users Users, visit func(int, []Event[T]), sources []Source[T],
) (int, error) {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	timelines := cmp.Or(s.spare.Swap(nil), new(Timelines[T]))
	defer s.release.Reset(spareKeptFor)
	defer s.spare.Store(timelines)
	timelines.Reset(users)

	var adding sync.Mutex
	reads, ctx := errgroup.WithContext(ctx)
	for _, source := range sources {
		timelines.keepsOrder = source.Order != ""
		query := source.query(users)
		query.OnResult = func(context.Context, proto.Block) error {
			adding.Lock()
			defer adding.Unlock()
			if timelines.count > s.mostEvents && users.Count < mostRanges {
				return errFull
			} else if timelines.count > mostOverflow*s.mostEvents {
				return ErrTooBusy
			}
			defer timelines.Regroup()
			return source.Add(timelines)
		}
		reads.Go(func() error { return run(ctx, query) })
	}
	if err := reads.Wait(); err != nil {
		return 0, err
	}
	return timelines.count, timelines.visitAll(visit)
}

func (t *Timelines[T]) visitAll(visit func(int, []Event[T])) error {
	var workers errgroup.Group
	var taken atomic.Int32
	for worker := range Workers {
		workers.Go(func() error {
			return Safely(func() error {
				var sorter Sorter[T]
				for shard := taken.Add(1) - 1; shard < Shards; shard = taken.Add(1) - 1 {
					sorter.EachUser(t, int(shard), func(events []Event[T]) { visit(worker, events) })
				}
				return nil
			})
		})
	}
	return workers.Wait()
}
