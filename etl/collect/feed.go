package collect

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"time"

	"footfall/etl"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/stream"
)

const (
	// The pause between drains trades freshness for fewer, larger parts in ClickHouse. A small batch that is slow to
	// store, as one that is spread over many months is, earns a longer one.
	shortestPause, longestPause, pausePerDrain = time.Second, 4 * time.Second, 15
	// smallBatch is how many bytes may wait for longer, in a project that nobody reads.
	smallBatch = 1 << 20
	// maxBatch bounds the memory of one insert.
	maxBatch = 64 << 20
	// lastDrain is how long a stopping server goes on storing. The next start stores the rest.
	lastDrain = 10 * time.Second
)

// feed carries one project's requests from its spool to its database.
type feed struct {
	store    *store.Store
	project  string
	spool    spool
	arrivals arrivals
	// hurry takes a channel that is closed after the next drain.
	hurry chan chan struct{}
}

func (f *feed) accept(r *request) error {
	if f.spool.backlog.Load() > maxBacklog {
		return errBusy
	}
	return f.spool.append(r)
}

func (f *feed) keepDraining(ctx context.Context) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(lastDrain, cancel) })
	var drained time.Time
	var lastTook time.Duration // one slow drain may only have waited for another writer
	var hurried chan struct{}
	for failing := false; ; {
		stopping, start, small := ctx.Err() != nil, time.Now(), f.spool.unsealed() < smallBatch
		if stopping || hurried != nil || !f.mayWait(drained, f.store.Attention.Delay(f.project)) || f.spool.isWanted() {
			// While draining fails one file goes on growing, where each second would otherwise leave its own.
			err := f.tryTwice(lingering, stopping || !failing)
			if err != nil && !failing {
				slog.Error("live events wait in the spool", "project", f.project, "error", err)
			}
			drained, failing = time.Now(), err != nil
		}
		if hurried != nil {
			close(hurried)
			hurried = nil
		}
		if stopping {
			return
		}
		took, pause := min(time.Since(start), lastTook), shortestPause
		if lastTook = time.Since(start); small && !failing {
			pause = min(max(pausePerDrain*took, shortestPause), longestPause)
		}
		select {
		case <-ctx.Done():
		case hurried = <-f.hurry:
		case <-time.After(pause):
		}
	}
}

// mayWait lets a few events wait for up to half their project's delay. The end is left to chance, so that
// projects do not all take their turn at once.
func (f *feed) mayWait(drained time.Time, delay time.Duration) bool {
	size := f.spool.unsealed()
	return 0 < size && size < smallBatch && time.Since(drained) < delay/2-rand.N(delay/10+1)
}

// tryTwice drains, and repeats a failure: the engine may only have restarted, or the project moved to another database.
func (f *feed) tryTwice(ctx context.Context, seal bool) error {
	attempt := func() error {
		if seal {
			return f.drain(ctx)
		}
		return f.drainSealed(ctx)
	}
	if stream.Safely(attempt) == nil {
		return nil
	}
	return stream.Safely(attempt)
}

func (f *feed) drain(ctx context.Context) error {
	if err := f.spool.seal(); err != nil {
		return err
	}
	return f.drainSealed(ctx)
}

func (f *feed) drainSealed(ctx context.Context) error {
	files, err := f.spool.claim()
	for _, file := range files {
		defer func() { _ = release(file.File) }()
	}
	if err != nil || len(files) == 0 {
		return err
	}
	project, err := f.store.Project(ctx, f.project)
	if errors.Is(err, catalog.ErrNotFound) { // deleted, and with it its events
		return os.RemoveAll(f.spool.dir)
	}
	if err == nil { // in a Write, so that an interrupted batch has been undone
		err = project.Write(ctx,
			func(ctx context.Context, w *store.Writer) error { return seekPastStored(ctx, w, files) })
	}
	for err == nil && len(files) > 0 {
		err = f.storeBatch(ctx, project, files)
		for err == nil && len(files) > 0 && files[0].offset == files[0].size {
			if err = os.Remove(files[0].Name()); errors.Is(err, fs.ErrNotExist) {
				err = nil // another process stored it just before it was locked here
			}
			files = files[1:]
		}
	}
	return err
}

// storeBatch stores the next requests together with the positions after them, which is what makes a
// repeat after a crash skip exactly what was stored.
func (f *feed) storeBatch(ctx context.Context, project *store.Project, files []*spoolFile) error {
	in, err := readBatch(project, files)
	if err != nil {
		return err
	}
	attach := func(ctx context.Context, stored store.Stored) error {
		var rows [][]any
		for _, file := range files {
			rows = append(rows, []any{file.id, uint64(file.offset), stored.Number})
		}
		return errors.Join(etl.StoreRejects(ctx, project.DB, stored, in.rejected),
			project.DB.Insert(ctx, "drained (file, position, batch)", rows...))
	}
	return project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{in.block}, Attach: attach})
		if err == nil {
			f.arrivals.update(project, func() { f.arrivals.add(in.latest.kept...) })
		}
		return err
	})
}

func readBatch(project *store.Project, files []*spoolFile) (*intake, error) {
	in, err := newIntake(project)
	var buffer []byte
	for _, file := range files {
		for err == nil && file.offset < file.size && in.size() < maxBatch {
			var r *request
			if r, err = file.read(&buffer); r != nil {
				in.read(r)
			}
		}
	}
	return in, err
}

func seekPastStored(ctx context.Context, w *store.Writer, files []*spoolFile) error {
	var ids []uint64
	for _, file := range files {
		ids = append(ids, file.id)
	}
	var positions map[uint64]uint64
	err := w.DB.Scan(ctx, "SELECT maxMap(map(file, position)) FROM drained WHERE file IN "+clickhouse.NumberList(ids),
		nil, &positions)
	for _, file := range files {
		file.offset = min(int64(positions[file.id]), file.size)
	}
	return err
}
