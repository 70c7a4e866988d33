package property

import (
	"sync"
	"time"

	"footfall/store/clickhouse"
)

const (
	maxMemos = 5000
	// An answer that took slowAnswer or longer is kept, even if events arrive, for graceFactor times as long.
	slowAnswer, graceFactor = 200 * time.Millisecond, 20
)

// memos keeps the summaries that this process has read. Unlike a cache's entries they never expire,
// because each says what it was made from.
var memos = struct {
	sync.Mutex
	kept map[memoKey]memo
}{kept: map[memoKey]memo{}}

type memoKey struct{ database, subject string }

// memoVersion is a manifest's run, and the latest change for what was read from events.
type memoVersion struct{ run, change uint64 }

type memo struct {
	version   memoVersion
	summaries []summary
	grace     time.Time
}

// remember returns what read last returned for the same version. Callers must not change it.
func remember(
	db *clickhouse.Database, subject string, version memoVersion, read func() ([]summary, error),
) ([]summary, error) {
	key, start := memoKey{db.Name(), subject}, time.Now()
	memos.Lock()
	kept, found := memos.kept[key]
	memos.Unlock()
	if found && (kept.version == version || kept.version.run == version.run && start.Before(kept.grace)) {
		return kept.summaries, nil
	}
	summaries, err := read()
	if err != nil {
		return nil, err
	}
	kept = memo{version: version, summaries: summaries}
	if took := time.Since(start); took >= slowAnswer && len(summaries) > 0 {
		kept.grace = start.Add(graceFactor * took)
	}
	memos.Lock()
	defer memos.Unlock()
	if len(memos.kept) >= maxMemos {
		clear(memos.kept)
	}
	memos.kept[key] = kept
	return summaries, nil
}
