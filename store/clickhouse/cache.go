package clickhouse

import (
	"os"
	"sync"
	"time"
)

// A write whose process is killed may still take effect a moment later, and leaves no stamp then. So what
// was read is kept only for as long as the database had been quiet before, within these bounds.
const shortestKept, longestKept = 2 * time.Second, time.Minute

// Cache keeps a few small facts about a database, which every report needs before it can start.
// Each write, by any process of the installation, stamps a file before and after, and that ends what was kept.
type Cache struct {
	stampFile string
	kept      sync.Map
}

type cacheEntry struct {
	value       any
	stamp, read time.Time
}

func (s *Server) stampFile(database string) string { return s.lockPath(database + ".written") }

// LastWrite says when a database was last written to, without opening it.
func (s *Server) LastWrite(database string) time.Time {
	return (&Cache{stampFile: s.stampFile(database)}).Stamp()
}

// Stamp changes whenever the cache is emptied.
func (c *Cache) Stamp() time.Time {
	info, err := os.Stat(c.stampFile)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Writing stamps the beginning of a write, and returns the function that stamps its end.
func (c *Cache) Writing() func() {
	c.touch()
	return c.touch
}

// touch gives the time, because the file system's own clock is too coarse.
func (c *Cache) touch() {
	c.kept.Clear()
	if now := time.Now(); os.Chtimes(c.stampFile, now, now) != nil {
		_ = os.WriteFile(c.stampFile, nil, 0o600) // if this fails too, longestKept still holds
	}
}

// Cached returns what read returned under the same key a moment ago, if nothing has been written to the
// database since. It is for bookkeeping, such as the last day with data, and never for a report's numbers.
// Callers share the value and must not change it.
func Cached[T any](db *Database, key string, read func() (T, error)) (T, error) {
	return CachedIn(&db.cache, key, read)
}

// Forget empties what Cached has kept in this process.
func (db *Database) Forget() { db.cache.kept.Clear() }

// CachedIn is Cached for a cache that only some writes empty.
func CachedIn[T any](c *Cache, key string, read func() (T, error)) (T, error) {
	stamp, now := c.Stamp(), time.Now()
	if found, ok := c.kept.Load(key); ok {
		kept := found.(cacheEntry)
		if kept.stamp.Equal(stamp) && now.Sub(kept.read) < min(max(kept.read.Sub(stamp), shortestKept), longestKept) {
			return kept.value.(T), nil
		}
	}
	value, err := read()
	if err == nil {
		c.kept.Store(key, cacheEntry{value, stamp, now})
	}
	return value, err
}
