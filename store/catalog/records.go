// Package catalog keeps small values, such as projects, API keys and the names of events, in the database
// that all projects share.
package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/store/clickhouse"
)

// ErrNotFound says that nothing is stored under a name.
var ErrNotFound = errors.New("not found")

// ErrExists says that a name is taken.
var ErrExists = errors.New("already exists")

// Records keeps small values of one kind in the catalogue, as JSON under text keys.
// Things that belong to a project start their key with its name and a slash.
type Records[T any] struct {
	db       *clickhouse.Database
	kind     string
	uncached bool
}

// RecordsOf returns the records of one kind.
func RecordsOf[T any](db *clickhouse.Database, kind string) Records[T] {
	return Records[T]{db: db, kind: kind}
}

// Uncached returns the same records, read from the database each time.
func (r Records[T]) Uncached() Records[T] {
	r.uncached = true
	return r
}

// Get returns the value under key, or ErrNotFound.
func (r Records[T]) Get(ctx context.Context, key string) (value T, err error) {
	rows, err := r.from(ctx, key)
	if err != nil {
		return value, err
	}
	if len(rows) == 0 || rows[0].Key != key {
		return value, fmt.Errorf("%s %q: %w", r.kind, key, ErrNotFound)
	}
	err = json.Unmarshal([]byte(rows[0].Body), &value)
	return value, err
}

// List returns the values whose keys start with prefix, in key order.
func (r Records[T]) List(ctx context.Context, prefix string) (found []T, err error) {
	rows, err := r.from(ctx, prefix)
	for i := 0; err == nil && i < len(rows) && strings.HasPrefix(rows[i].Key, prefix); i++ {
		found = append(found, *new(T))
		err = json.Unmarshal([]byte(rows[i].Body), &found[i])
	}
	return found, err
}

// Put stores value under key.
func (r Records[T]) Put(ctx context.Context, key string, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return r.write(ctx, key, false, string(body))
}

// Update changes the value under key without losing a change made at the same time.
func (r Records[T]) Update(ctx context.Context, key string, change func(*T) error) error {
	return r.Locked(ctx, func() error {
		value, err := r.Get(ctx, key)
		if err != nil {
			return err
		}
		if err := change(&value); err != nil {
			return err
		}
		return r.Put(ctx, key, value)
	})
}

// Delete removes the value under key.
func (r Records[T]) Delete(ctx context.Context, key string) error { return r.write(ctx, key, true, "") }

// Locked runs work while nobody else is in Locked or Update for this kind.
func (r Records[T]) Locked(ctx context.Context, work func() error) error {
	return r.db.Locked(ctx, r.kind, func() error {
		r.db.Forget() // what is about to be changed must be read as it is now
		return work()
	})
}

type record struct {
	Key  string `ch:"key"`
	Body string `ch:"body"`
}

// from returns the records from a key on. All of the kind are kept in memory, since every request and every
// background job asks for some. They stay text, because callers change their copies.
func (r Records[T]) from(ctx context.Context, key string) (rows []record, err error) {
	read := func() ([]record, error) {
		return clickhouse.Select[record](ctx, r.db,
			"SELECT key, body FROM records FINAL WHERE kind = ? AND NOT deleted ORDER BY key", r.kind)
	}
	if r.uncached {
		rows, err = read()
	} else {
		rows, err = clickhouse.Cached(r.db, "records "+r.kind, read)
	}
	first, _ := slices.BinarySearchFunc(rows, key, func(row record, key string) int { return cmp.Compare(row.Key, key) })
	return rows[first:], err
}

// write numbers the version above the stored one, so that a clock set back cannot hide a change.
func (r Records[T]) write(ctx context.Context, key string, deleted bool, body string) error {
	return r.db.Exec(ctx, `
		INSERT INTO records (kind, key, version, deleted, body)
		SELECT @kind, @key, greatest(max(version) + 1, toUInt64(@now)), @deleted, @body
		FROM records WHERE kind = @kind AND key = @key`,
		clickhouse.Named("kind", r.kind), clickhouse.Named("key", key), clickhouse.Named("now", time.Now().UnixMicro()),
		clickhouse.Named("deleted", deleted), clickhouse.Named("body", body))
}
