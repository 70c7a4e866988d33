package clickhouse

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 3 * time.Millisecond

// Locked runs work while no other goroutine or process of this installation holds the named lock.
// ClickHouse has no transactions, so every read-then-write goes through here.
func (s *Server) Locked(ctx context.Context, name string, work func() error) error {
	lock := flock.New(s.lockPath(name + ".lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	return work()
}

// LockedWithin is Locked, but gives up without an error if somebody else holds the lock for too long.
func (s *Server) LockedWithin(
	ctx context.Context, patience time.Duration, name string, work func() error,
) (ran bool, err error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err = s.Locked(waiting, name, func() error {
		ran = true
		return work()
	})
	if !ran && errors.Is(err, context.DeadlineExceeded) {
		return false, ctx.Err()
	}
	return ran, err
}

// Locked runs work with the lock that a job has in this database.
func (db *Database) Locked(ctx context.Context, job string, work func() error) error {
	return db.server.Locked(ctx, db.name+"."+job, work)
}

// LockedWithin is Server.LockedWithin for the lock that a job has in this database.
func (db *Database) LockedWithin(
	ctx context.Context, patience time.Duration, job string, work func() error,
) (ran bool, err error) {
	return db.server.LockedWithin(ctx, patience, db.name+"."+job, work)
}

// Share takes a share of a job's lock, as any number may at once. Locked waits until all are released.
func (db *Database) Share(ctx context.Context, job string) (release func(), err error) {
	lock := flock.New(db.server.lockPath(db.name + "." + job + ".lock"))
	if _, err := lock.TryRLockContext(ctx, lockRetry); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return func() { _ = lock.Close() }, nil
}

func (s *Server) lockPath(name string) string { return filepath.Join(s.Config.Data, "locks", name) }
