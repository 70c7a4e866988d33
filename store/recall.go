package store

import (
	"os"
	"sync"
	"time"
)

// A write whose process is killed may still take effect a moment later, and leaves no stamp then. So what
// was read is kept only for as long as the database had been quiet before, within these bounds.
const shortestRecall, longestRecall = 2 * time.Second, time.Minute

// recollections keeps a few small facts about a database, which every report needs before it can start.
// Each write, by any process of the installation, stamps a file before and after, and that ends what was kept.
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

// writing stamps the beginning of a write, and returns the function that stamps its end.
func (r *recollections) writing() func() {
	r.touch()
	return r.touch
}

// touch gives the time, because the file system's own clock is too coarse.
func (r *recollections) touch() {
	r.kept.Clear()
	if now := time.Now(); os.Chtimes(r.stampFile, now, now) != nil {
		_ = os.WriteFile(r.stampFile, nil, 0o600) // if this fails too, longestRecall still holds
	}
}

// Recall returns what read returned under the same key a moment ago, if nothing has been written to the
// database since. It is for bookkeeping, such as the last day with data, and never for a report's numbers.
// Callers share the value and must not change it.
func Recall[T any](db *Database, key string, read func() (T, error)) (T, error) {
	stamp, now := db.recalled.stamp(), time.Now()
	if found, ok := db.recalled.kept.Load(key); ok {
		kept := found.(recollection)
		if kept.stamp.Equal(stamp) && now.Sub(kept.read) < min(max(kept.read.Sub(stamp), shortestRecall), longestRecall) {
			return kept.value.(T), nil
		}
	}
	value, err := read()
	if err == nil {
		db.recalled.kept.Store(key, recollection{value, stamp, now})
	}
	return value, err
}
