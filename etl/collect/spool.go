package collect

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// spool makes one project's requests durable by appending them to a file. Requests that arrive
// during one fsync share the next. The open file is locked, so any file that can be locked is
// complete, whether its writer sealed it or died.
type spool struct {
	dir string
	// reserve is how many bytes of the disk stay free.
	reserve uint64
	// backlog is about the number of bytes that wait in dir.
	backlog atomic.Int64

	gathering sync.Mutex
	next      *commit

	writing sync.Mutex
	file    *os.File
	size    int64
}

type commit struct {
	frames []byte
	done   chan struct{}
	err    error
}

// append returns once the request would survive a crash.
func (s *spool) append(r *request) error {
	s.gathering.Lock()
	first := s.next == nil
	if first {
		s.next = &commit{done: make(chan struct{})}
	}
	mine := s.next
	mine.frames = r.appendFrame(mine.frames)
	s.gathering.Unlock()
	if first {
		s.writing.Lock()
		s.gathering.Lock()
		s.next = nil
		s.gathering.Unlock()
		mine.err = s.write(mine.frames)
		s.writing.Unlock()
		close(mine.done)
	}
	<-mine.done
	return mine.err
}

func (s *spool) write(frames []byte) (err error) {
	if s.file == nil {
		if s.file, err = createFile(s.dir); err != nil {
			return err
		}
	}
	if err := s.checkRoom(len(frames)); err != nil {
		return err
	}
	if _, err = s.file.Write(frames); err == nil {
		err = s.file.Sync()
	}
	if err != nil { // what was refused must not be stored, and nothing may follow a torn frame
		return errors.Join(err, s.file.Truncate(s.size), s.closeFile())
	}
	s.size += int64(len(frames))
	s.backlog.Add(int64(len(frames)))
	return nil
}

// checkRoom leaves the reserve free, without which the engine could not come back to store what waits here.
func (s *spool) checkRoom(size int) error {
	var disk unix.Statfs_t
	if err := unix.Fstatfs(int(s.file.Fd()), &disk); err != nil {
		return err
	}
	if disk.Bavail*uint64(disk.Bsize) < s.reserve+uint64(size) {
		return fmt.Errorf("writing to %s: %w", s.dir, syscall.ENOSPC)
	}
	return nil
}

// unsealed is the size of the open file.
func (s *spool) unsealed() int64 {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.size
}

// seal hands the open file over to whoever drains next.
func (s *spool) seal() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.closeFile()
}

func (s *spool) closeFile() error {
	file := s.file
	if s.file, s.size = nil, 0; file == nil {
		return nil
	}
	return release(file)
}

// createFile locks a file before giving it its name, or a drain could take it for an empty leftover.
func createFile(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "new-")
	if err != nil {
		return nil, err
	}
	name := filepath.Join(dir, fmt.Sprintf("%d%03d%s", time.Now().UnixMicro(), rand.IntN(1000), spoolSuffix))
	err = errors.Join(tryLock(file), os.Rename(file.Name(), name), syncDir(dir), syncDir(filepath.Dir(dir)))
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// release unlocks before it closes, because a child process that is just starting shares the descriptor.
func release(file *os.File) error {
	return errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_UN), file.Close())
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
