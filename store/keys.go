package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Scope says what an API key may do.
type Scope string

// A write key ships in web pages, so it must never be able to read.
const (
	ReadScope  Scope = "read"
	WriteScope Scope = "write"
)

// APIKey describes a key. The key itself is shown once and not kept.
type APIKey struct {
	// ID is the key's beginning, by which people recognise it.
	ID      string    `json:"id"`
	Hash    string    `json:"hash"`
	Project string    `json:"project"`
	Scope   Scope     `json:"scope"`
	Label   string    `json:"label"`
	Created time.Time `json:"created"`
}

const keyIDLength = 12

func (s *Store) keys() Records[APIKey] { return RecordsOf[APIKey](s, "key") }

// hashKey needs no salt or stretching, because keys are long and random.
func hashKey(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// CreateKey returns a new key for the project.
func (p *Project) CreateKey(ctx context.Context, scope Scope, label string) (secret string, err error) {
	if scope != ReadScope && scope != WriteScope {
		return "", fmt.Errorf("the scope %q is not read or write", scope)
	}
	secret = "ff" + string(scope[0]) + "_" + strings.ToLower(rand.Text()+rand.Text()[:8])
	key := APIKey{ID: secret[:keyIDLength], Hash: hashKey(secret), Project: p.Name, Scope: scope, Label: label, Created: time.Now().UTC()}
	return secret, p.Store.keys().Put(ctx, p.Name+"/"+key.ID, key)
}

// Keys lists the project's keys, oldest first.
func (p *Project) Keys(ctx context.Context) ([]APIKey, error) {
	keys, err := p.Store.keys().List(ctx, p.Name+"/")
	slices.SortFunc(keys, func(a, b APIKey) int { return a.Created.Compare(b.Created) })
	return keys, err
}

// RevokeKey ends a key, given whole or by its ID, or returns ErrNotFound.
func (p *Project) RevokeKey(ctx context.Context, id string) error {
	name := p.Name + "/" + id[:min(len(id), keyIDLength)]
	if _, err := p.Store.keys().Get(ctx, name); err != nil {
		return err
	}
	return p.Store.keys().Delete(ctx, name)
}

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
	store   *Store
	reading sync.Mutex
	latest  atomic.Pointer[keyList]
}

type keyList struct {
	byHash map[string]APIKey
	err    error
	asked  time.Time
}

// NewKeyring returns a keyring, which a server keeps for as long as it runs.
func (s *Store) NewKeyring() *Keyring {
	ring := &Keyring{store: s}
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
	keys, list.err = r.store.keys().List(ctx, "")
	for _, key := range keys {
		list.byHash[key.Hash] = key
	}
	r.latest.Store(list)
	return list
}
