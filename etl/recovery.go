package etl

import (
	"context"
	"time"

	"footfall/etl/overlap"
	"footfall/store"
	"footfall/store/clickhouse"
)

// loadingJob marks a loader from before it stores anything until it has compared its files.
const loadingJob = "loading"

// Derivation finishes the comparisons that an interrupted load or undo has left.
var Derivation = store.Derivation{Name: "overlaps", Every: time.Minute, Run: finishInterrupted}

// Recover runs Derivation at once if a loader has died, and otherwise takes no query.
func Recover(ctx context.Context, project *store.Project) error {
	marks, err := project.DB.Marks(loadingJob)
	if err != nil || marks.Running || len(marks.Left) == 0 {
		return err
	}
	return Derivation.RunLocked(ctx, project)
}

func finishInterrupted(ctx context.Context, project *store.Project) error {
	marks, err := project.DB.Marks(loadingJob)
	if err != nil {
		return err
	}
	if len(marks.Left) == 0 {
		if due, err := overlap.IsDue(ctx, project.DB, marks.Running); err != nil || !due {
			return err
		}
	}
	return project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		// Under the write lock, a loader that has no mark yet has stored nothing.
		marks, err := w.DB.Marks(loadingJob)
		if err != nil {
			return err
		} else if marks.Running { // a new file may be one that it is still reading
			return overlap.SettleAll(ctx, w)
		}
		for {
			refused, err := overlap.SettleAbandoned(ctx, w)
			if err != nil {
				return err
			} else if len(refused) == 0 {
				return marks.Clear()
			}
			// Nobody is there to ask, so they go as if refused, and the next load of them asks.
			if err := withdrawSources(ctx, w, refused, nil); err != nil {
				return err
			}
		}
	})
}

// withdrawSources undoes the batches that hold anything of some sources, and some more.
func withdrawSources(ctx context.Context, w *store.Writer, sources, more []uint64) error {
	var batches []uint64
	sql := "SELECT groupUniqArray(batch) FROM spans WHERE source IN " + clickhouse.NumberList(sources)
	if err := w.DB.Scan(ctx, sql, nil, &batches); err != nil {
		return err
	}
	return undoBatches(ctx, w, append(batches, more...), nil, nil)
}
