// Package engine runs the embedded ClickHouse as a detached child process.
//
// Nobody owns the engine. It holds engine.lock while it lives, every client holds a share of
// clients.lock, and it shuts down once it can take that lock alone. Whoever needs a connection
// while engine.lock is free starts an engine, which is also how a dead one comes back.
package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// User is the only account that can log in to the engine.
const User = "app"

// LibraryVariable names the environment variable that overrides where the engine's library lies.
const LibraryVariable = "FOOTFALL_ENGINE_LIBRARY"

// StartTimeout is generous because an engine checks every part after a crash.
const StartTimeout = 2 * time.Minute

const pollInterval = 5 * time.Millisecond

// Engine is one client's claim on the engine of a folder.
type Engine struct {
	Password string
	dir      string
	memory   uint64
	claim    *flock.Flock
}

// Attach keeps the engine in dir alive until Close. The first Dial starts it, capped at memory bytes.
func Attach(ctx context.Context, dir string, memory uint64) (*Engine, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	password, err := keepPassword(dir)
	if err != nil {
		return nil, err
	}
	claim := flock.New(filepath.Join(dir, "clients.lock"))
	if _, err := claim.TryRLockContext(ctx, pollInterval); err != nil {
		return nil, err
	}
	return &Engine{Password: password, dir: dir, memory: memory, claim: claim}, nil
}

// Close lets the engine stop if no other client is left.
func (e *Engine) Close() error { return e.claim.Close() }

// Dial connects to the engine, starting it if none runs.
func (e *Engine) Dial(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, StartTimeout)
	defer cancel()
	var exited <-chan error
	for {
		if exited == nil {
			var err error
			if exited, err = e.startIfAbsent(); err != nil {
				return nil, err
			}
		}
		if port, _ := os.ReadFile(e.path("port")); strings.HasSuffix(string(port), "\n") {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
			if err == nil {
				return conn, nil
			}
		}
		select {
		case err := <-exited:
			if refusal := diskRefusal(err); refusal != nil {
				return nil, fmt.Errorf("the embedded ClickHouse cannot write to %s: %w", e.dir, refusal)
			}
			if !wasKilled(err) {
				return nil, fmt.Errorf("the embedded ClickHouse did not start: %s", e.logTail())
			}
			exited = nil
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for the embedded ClickHouse (see %s): %w", e.path("engine.log"), ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// WaitForExit blocks until no engine runs in dir.
func WaitForExit(dir string) error {
	running := flock.New(filepath.Join(dir, "engine.lock"))
	return errors.Join(running.Lock(), running.Close())
}

// startIfAbsent returns a nil channel when an engine already runs.
func (e *Engine) startIfAbsent() (<-chan error, error) {
	// The child inherits the lock, so there is no moment in which a second engine could start.
	running, err := os.OpenFile(e.path("engine.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	defer running.Close()
	if err := syscall.Flock(int(running.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := errors.Join(os.RemoveAll(e.path("port")), e.writeSettings()); err != nil {
		return nil, err
	}
	return e.spawn(running)
}

func (e *Engine) spawn(running *os.File) (<-chan error, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	library, err := Library()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(e.path("engine.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	child := exec.Command(self, childArgument, library)
	child.Dir = e.dir
	child.Env = []string{"TZ=UTC", "HOME=" + e.dir}
	child.Stdout, child.Stderr = log, log
	child.ExtraFiles = []*os.File{running}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := child.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	return exited, nil
}

// diskRefusal returns the error that made guardWrites end the engine, if one did.
func diskRefusal(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		switch number := syscall.Errno(exit.ExitCode()); number {
		case syscall.ENOSPC, syscall.EDQUOT, syscall.EIO, syscall.EFBIG, syscall.EROFS:
			return number
		}
	}
	return nil
}

func wasKilled(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return false
	}
	status, ok := exit.Sys().(syscall.WaitStatus)
	return ok && status.Signal() == syscall.SIGKILL
}

func (e *Engine) path(name string) string { return filepath.Join(e.dir, name) }

func (e *Engine) logTail() string {
	log, _ := os.ReadFile(e.path("engine.log"))
	return strings.TrimSpace(string(log[max(0, len(log)-2000):]))
}

// keepPassword makes the folder's password on first use. A link either appears whole or fails,
// so commands that start together agree on one.
func keepPassword(dir string) (string, error) {
	path := filepath.Join(dir, "password")
	if password, err := os.ReadFile(path); err == nil {
		return string(password), nil
	}
	draft, err := os.CreateTemp(dir, "password-")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(rand.Text())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return "", err
	}
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	password, err := os.ReadFile(path)
	return string(password), err
}
