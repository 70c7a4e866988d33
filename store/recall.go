package store

import (
	"os"
	"sync"
	"time"
)

// recallFor bounds how long a write can go unnoticed that left no stamp, as when its process was killed.
const recallFor = 2 * time.Second

// recollections keeps a few small facts about a database, which every report needs before it can start.
// Each write, by any process of the installation, stamps a file, and that ends what was kept.
type recollections struct {
	stampFile string
	kept      sync.Map
}

type recollection struct {
	value       any
	stamp, read time.Time
}

func (r *recollections) stamp() time.Time {
	info, err := os.Stat(r.stampFile)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// written follows every write. The time is given because the file system's own clock is too coarse.
func (r *recollections) written() {
	r.kept.Clear()
	if now := time.Now(); os.Chtimes(r.stampFile, now, now) != nil {
		_ = os.WriteFile(r.stampFile, nil, 0o600) // if this fails too, recallFor still holds
	}
}

// Recall returns what read returned under the same key a moment ago, if nothing has been written to the
// database since. It is for bookkeeping, such as the last day with data, and never for a report's numbers.
// Callers share the value and must not change it.
func Recall[T any](db *Database, key string, read func() (T, error)) (T, error) {
	stamp, now := db.recalled.stamp(), time.Now()
	if found, ok := db.recalled.kept.Load(key); ok {
		if kept := found.(recollection); kept.stamp.Equal(stamp) && now.Sub(kept.read) < recallFor {
			return kept.value.(T), nil
		}
	}
	value, err := read()
	if err == nil {
		db.recalled.kept.Store(key, recollection{value, stamp, now})
	}
	return value, err
}
