package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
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
	return errors.Join(err, s.dropLeftovers(context.WithoutCancel(ctx)))
}

func (s *Store) scratchDir() string { return filepath.Join(s.Config.Data, "scratch", s.Catalog.name) }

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
func (sc *Scratch) newDatabase(ctx context.Context) (*Database, error) {
	s, name := sc.store, sc.store.newDatabaseName()
	if err := sc.add(ctx, name); err != nil {
		return nil, err
	}
	if err := s.createDatabase(ctx, name); err != nil {
		return nil, err
	}
	db, err := s.connect(name)
	if err == nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.databases[name] = db
	}
	return db, err
}

func (s *Store) dropLeftovers(ctx context.Context) error {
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
	if free, err := mark.TryLock(); err != nil || !free || !databaseName.MatchString(name) {
		return err
	}
	projects, err := s.Projects(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(projects, func(info ProjectInfo) bool { return info.Database == name }) {
		if err := s.dropDatabase(ctx, name); err != nil {
			return err
		}
	}
	return os.Remove(mark.Path())
}

func (s *Store) dropDatabase(ctx context.Context, name string) error {
	if err := s.cluster.dropSiblings(ctx, name); err != nil {
		return err
	}
	if err := s.Catalog.Exec(ctx, "DROP DATABASE IF EXISTS "+name+" SYNC"); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	db, open := s.databases[name]
	if !open {
		return nil
	}
	delete(s.databases, name)
	return db.close()
}
