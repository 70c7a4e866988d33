package clickhouse

import (
	"crypto/rand"
	"errors"
	"os"
	"strings"

	"github.com/gofrs/flock"
)

// Marked runs work under a mark of its own, which stays behind if the work fails or its process dies.
// Any number of a job's runs may be under way at once.
func (db *Database) Marked(job string, work func() error) error {
	id := rand.Text()
	lock, mark := flock.New(db.server.lockPath(id)), db.server.lockPath(db.markPrefix(job)+id)
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	// It gets its name once it is locked, so that nobody takes it for left behind.
	if err := os.Rename(lock.Path(), mark); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return os.Remove(mark)
}

func (db *Database) markPrefix(job string) string { return db.name + "." + job + "-" }

// Marks says what has become of a job's runs.
type Marks struct {
	// Running says that one is under way.
	Running bool
	// Left lists the marks of those that did not finish.
	Left []string
}

// Marks looks at the marks of a job, which takes no query.
func (db *Database) Marks(job string) (marks Marks, err error) {
	entries, err := os.ReadDir(db.server.lockPath(""))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), db.markPrefix(job)) {
			continue
		}
		lock := flock.New(db.server.lockPath(entry.Name()), flock.SetFlag(os.O_RDONLY))
		free, err := lock.TryRLock()
		if err = errors.Join(err, lock.Close()); errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return marks, err
		}
		if marks.Running = marks.Running || !free; free {
			marks.Left = append(marks.Left, lock.Path())
		}
	}
	return marks, err
}

// Clear removes the marks that were left.
func (m Marks) Clear() error {
	for _, mark := range m.Left {
		if err := os.RemoveAll(mark); err != nil {
			return err
		}
	}
	return nil
}
