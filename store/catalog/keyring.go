package catalog

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"footfall/store/clickhouse"
)

// ErrUnknownKey says that a key never existed or was revoked.
var ErrUnknownKey = errors.New("the API key is unknown or revoked")

const (
	// keysFreshFor is how long a revoked key may go on working.
	keysFreshFor = 2 * time.Second
	// keysPause bounds the queries that wrong keys, or a database that is away, can cause.
	keysPause   = 100 * time.Millisecond
	keysTimeout = 5 * time.Second
)

// Keyring checks keys from memory.
type Keyring struct {
	records Records[APIKey]
	reading sync.Mutex
	latest  atomic.Pointer[keyList]
}

type keyList struct {
	byHash map[string]APIKey
	err    error
	asked  time.Time
}

// NewKeyring returns a keyring, which a server keeps for as long as it runs.
func NewKeyring(db *clickhouse.Database) *Keyring {
	ring := &Keyring{records: keyRecords(db).Uncached()}
	ring.latest.Store(&keyList{})
	return ring
}

// Find describes a key, or returns ErrUnknownKey. A new key works at once. While the database is away, the keys
// that were last seen go on working, since nobody can revoke one then.
func (r *Keyring) Find(secret string) (APIKey, error) {
	if len(secret) <= keyIDLength {
		return APIKey{}, ErrUnknownKey
	}
	hash, now, list := hashKey(secret), time.Now(), r.latest.Load()
	if key, ok := list.byHash[hash]; ok && (now.Sub(list.asked) < keysFreshFor || list.err != nil) {
		if now.Sub(list.asked) > keysFreshFor/2 {
			r.readAhead(now)
		}
		return key, nil
	}
	r.reading.Lock()
	defer r.reading.Unlock()
	list = r.read(context.Background(), now)
	if key, ok := list.byHash[hash]; ok {
		return key, nil
	}
	return APIKey{}, cmp.Or(list.err, ErrUnknownKey)
}

// readAhead reads in the background, so that a busy server never waits.
func (r *Keyring) readAhead(since time.Time) {
	if r.reading.TryLock() {
		go func() {
			defer r.reading.Unlock()
			r.read(context.Background(), since)
		}()
	}
}

// KeepFresh reads the keys until ctx ends, so that an outage finds them in memory even on a quiet server.
func (r *Keyring) KeepFresh(ctx context.Context) {
	for ctx.Err() == nil {
		r.reading.Lock()
		r.read(ctx, time.Now().Add(-keysFreshFor/2))
		r.reading.Unlock()
		select {
		case <-ctx.Done():
		case <-time.After(keysFreshFor):
		}
	}
}

// read returns a list that is no older than since, or after a failure the one before with the error.
func (r *Keyring) read(ctx context.Context, since time.Time) *keyList {
	previous := r.latest.Load()
	if previous.asked.After(since) {
		return previous
	}
	time.Sleep(keysPause - min(time.Since(previous.asked), keysPause))
	ctx, cancel := context.WithTimeout(ctx, keysTimeout)
	defer cancel()
	list := &keyList{byHash: map[string]APIKey{}, asked: time.Now()}
	keys, err := r.records.List(ctx, "")
	for _, key := range keys {
		list.byHash[key.Hash] = key
	}
	if err != nil { // dated now, so that those who queued meanwhile do not each try again
		list = &keyList{byHash: previous.byHash, err: err, asked: time.Now()}
	}
	r.latest.Store(list)
	return list
}
