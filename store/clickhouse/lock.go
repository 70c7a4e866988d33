package clickhouse

import (
	"context"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Locked runs work while no other goroutine or process of this installation holds the named lock.
// ClickHouse has no transactions, so every read-then-write goes through here.
func (s *Server) Locked(ctx context.Context, name string, work func() error) error {
	lock := flock.New(s.lockPath(name + ".lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 3*time.Millisecond); err != nil {
		return err
	}
	return work()
}

// Locked runs work with the lock that a job has in this database.
func (db *Database) Locked(ctx context.Context, job string, work func() error) error {
	return db.server.Locked(ctx, db.name+"."+job, work)
}

func (s *Server) lockPath(name string) string { return filepath.Join(s.Config.Data, "locks", name) }
