package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"footfall/store/clickhouse"
)

// Scratch holds databases that are dropped in the end, unless a project then points to them. That is
// right for old and new ones alike, wherever a switch is interrupted. Each is marked by a locked file,
// so that what a crash leaves can be told from what is in use.
type Scratch struct {
	store *Store
	marks []*flock.Flock
}

// WithScratch runs work, and drops the databases that it leaves unused.
func (s *Store) WithScratch(ctx context.Context, work func(*Scratch) error) error {
	scratch := &Scratch{store: s}
	err := work(scratch)
	for _, mark := range scratch.marks {
		err = errors.Join(err, mark.Close())
	}
	return errors.Join(err, s.DropLeftovers(context.WithoutCancel(ctx)))
}

func (s *Store) scratchDir() string { return filepath.Join(s.Config.Data, "scratch", s.Catalog.Name()) }

func (sc *Scratch) add(ctx context.Context, name string) error {
	if err := os.MkdirAll(sc.store.scratchDir(), 0o700); err != nil {
		return err
	}
	mark := flock.New(filepath.Join(sc.store.scratchDir(), name))
	sc.marks = append(sc.marks, mark)
	return sc.store.Locked(ctx, "scratch", func() error {
		_, err := mark.TryLockContext(ctx, 10*time.Millisecond)
		return err
	})
}

// newDatabase returns a database without tables.
func (sc *Scratch) newDatabase(ctx context.Context) (*clickhouse.Database, error) {
	name := sc.store.newDatabaseName()
	if err := sc.add(ctx, name); err != nil {
		return nil, err
	}
	return sc.store.NewDatabase(ctx, name)
}

// DropLeftovers drops the scratch databases that nobody uses any more.
func (s *Store) DropLeftovers(ctx context.Context) error {
	marks, _ := os.ReadDir(s.scratchDir()) // the folder is missing until it is first needed
	for _, mark := range marks {
		if err := s.Locked(ctx, "scratch", func() error { return s.dropLeftover(ctx, mark.Name()) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) dropLeftover(ctx context.Context, name string) error {
	mark := flock.New(filepath.Join(s.scratchDir(), name))
	defer mark.Close()
	if free, err := mark.TryLock(); err != nil || !free || !clickhouse.IsIdentifier(name) {
		return err
	}
	projects, err := s.Projects(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(projects, func(info ProjectInfo) bool { return info.Database == name }) {
		if err := s.DropDatabase(ctx, name); err != nil {
			return err
		}
	}
	return os.Remove(mark.Path())
}
