// Package catalog keeps small values, such as projects, API keys and the names of events, in the database
// that all projects share.
package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	db   *clickhouse.Database
	kind string
}

// RecordsOf returns the records of one kind.
func RecordsOf[T any](db *clickhouse.Database, kind string) Records[T] {
	return Records[T]{db: db, kind: kind}
}

// Get returns the value under key, or ErrNotFound.
func (r Records[T]) Get(ctx context.Context, key string) (T, error) {
	found, err := r.read(ctx, "key = @key", key)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s %q: %w", r.kind, key, ErrNotFound)
	}
	if err != nil {
		return *new(T), err
	}
	return found[0], nil
}

// List returns the values whose keys start with prefix, in key order.
func (r Records[T]) List(ctx context.Context, prefix string) ([]T, error) {
	return r.read(ctx, "startsWith(key, @key)", prefix)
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
	return r.db.Locked(ctx, r.kind, work)
}

func (r Records[T]) read(ctx context.Context, condition, key string) ([]T, error) {
	var found []T
	sql := "SELECT body FROM records FINAL WHERE kind = @kind AND " + condition + " AND NOT deleted ORDER BY key"
	args := []any{clickhouse.Named("kind", r.kind), clickhouse.Named("key", key)}
	err := r.db.Each(ctx, sql, args, func(row clickhouse.Row) error {
		var body string
		if err := row.Scan(&body); err != nil {
			return err
		}
		found = append(found, *new(T))
		return json.Unmarshal([]byte(body), &found[len(found)-1])
	})
	return found, err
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
