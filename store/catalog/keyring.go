package catalog

import (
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
	ring := &Keyring{records: keyRecords(db)}
	ring.latest.Store(&keyList{})
	return ring
}

// Find describes a key, or returns ErrUnknownKey. A new key works at once.
func (r *Keyring) Find(secret string) (APIKey, error) {
	if len(secret) <= keyIDLength {
		return APIKey{}, ErrUnknownKey
	}
	hash, now, list := hashKey(secret), time.Now(), r.latest.Load()
	if key, ok := list.byHash[hash]; ok && now.Sub(list.asked) < keysFreshFor {
		if now.Sub(list.asked) > keysFreshFor/2 && r.reading.TryLock() {
			go func() { // ahead of time, so that a busy server never waits
				defer r.reading.Unlock()
				r.read(now)
			}()
		}
		return key, nil
	}
	r.reading.Lock()
	defer r.reading.Unlock()
	list = r.read(now)
	if key, ok := list.byHash[hash]; ok || list.err != nil {
		return key, list.err
	}
	return APIKey{}, ErrUnknownKey
}

// read returns a list that is no older than since.
func (r *Keyring) read(since time.Time) *keyList {
	list := r.latest.Load()
	if list.asked.After(since) {
		return list
	}
	time.Sleep(keysPause - min(time.Since(list.asked), keysPause))
	ctx, cancel := context.WithTimeout(context.Background(), keysTimeout)
	defer cancel()
	list = &keyList{byHash: map[string]APIKey{}, asked: time.Now()}
	var keys []APIKey
	keys, list.err = r.records.List(ctx, "")
	for _, key := range keys {
		list.byHash[key.Hash] = key
	}
	r.latest.Store(list)
	return list
}
