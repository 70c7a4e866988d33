package collect

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"footfall/etl"
	"footfall/store"
)

const (
	// drainPause trades freshness for fewer, larger parts in ClickHouse.
	drainPause = time.Second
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
	failing  atomic.Bool
}

func (f *feed) accept(r *request) error {
	switch {
	case f.failing.Load():
		return refuse(http.StatusServiceUnavailable, "the database is not taking events; send these again shortly")
	case f.spool.backlog.Load() > maxBacklog:
		return errBusy
	}
	return f.spool.append(r)
}

func (f *feed) keepDraining(ctx context.Context) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(lastDrain, cancel) })
	for {
		stopping := ctx.Err() != nil
		err := f.drain(lingering)
		if store.IsUnavailable(err) { // the engine may only have restarted
			err = f.drain(lingering)
		}
		if wasFailing := f.failing.Swap(err != nil); err != nil && !wasFailing {
			slog.Error("live events wait in the spool, and new ones are refused", "project", f.project, "error", err)
		}
		if stopping {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(drainPause):
		}
	}
}

func (f *feed) drain(ctx context.Context) error {
	if err := f.spool.seal(); err != nil {
		return err
	}
	files, err := f.spool.claim()
	for _, file := range files {
		defer file.Close()
	}
	if err != nil || len(files) == 0 {
		return err
	}
	project, err := f.store.Project(ctx, f.project)
	if errors.Is(err, store.ErrNotFound) { // deleted, and with it its events
		return os.RemoveAll(f.spool.dir)
	}
	for err == nil && len(files) > 0 {
		err = project.Write(ctx, func(ctx context.Context, w *store.Writer) error { return f.storeBatch(ctx, w, files) })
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
func (f *feed) storeBatch(ctx context.Context, w *store.Writer, files []*spoolFile) error {
	if err := seekPastStored(ctx, w, files); err != nil {
		return err
	}
	in, err := newIntake(w.Project)
	if err != nil {
		return err
	}
	var buffer []byte
	for _, file := range files {
		for file.offset < file.size && in.size() < maxBatch {
			r, err := file.read(&buffer)
			if err != nil {
				return err
			}
			if r != nil {
				in.read(r)
			}
		}
	}
	_, err = w.Insert(ctx, store.Batch{Blocks: []*store.Block{in.block}, Attach: func(ctx context.Context, stored store.Stored) error {
		var rows [][]any
		for _, file := range files {
			rows = append(rows, []any{file.id, uint64(file.offset), stored.Number})
		}
		return errors.Join(etl.StoreRejects(ctx, w.DB, stored, in.rejected), w.DB.Insert(ctx, "drained (file, position, batch)", rows...))
	}})
	if err == nil {
		f.arrivals.add(in.latest.list()...)
	}
	return err
}

func seekPastStored(ctx context.Context, w *store.Writer, files []*spoolFile) error {
	var ids []uint64
	for _, file := range files {
		ids = append(ids, file.id)
	}
	var positions map[uint64]uint64
	err := w.DB.Scan(ctx, "SELECT maxMap(map(file, position)) FROM drained WHERE file IN "+store.NumberList(ids), nil, &positions)
	for _, file := range files {
		file.offset = min(int64(positions[file.id]), file.size)
	}
	return err
}
