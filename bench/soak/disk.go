//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

const (
	folderVariable = "FOOTFALL_SOAK_FOLDER"
	diskSize       = "768m"
)

// isolated runs work in a copy of this program with namespaces of its own. There it can mount a disk without
// being root, can kill only what it started, and leaves no process or mount behind.
func isolated(ctx context.Context, work func(ctx context.Context, folder string) error) error {
	if folder := os.Getenv(folderVariable); folder != "" && os.Getpid() == 1 {
		return work(ctx, folder)
	}
	folder, err := os.MkdirTemp("", "footfall-soak-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	runtime.LockOSThread() // Pdeathsig follows the thread
	inner := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	inner.Env, inner.Stdout, inner.Stderr = []string{folderVariable + "=" + folder}, os.Stdout, os.Stderr
	inner.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	if err := inner.Start(); err != nil {
		return fmt.Errorf("a disk to fill needs user namespaces, which this system refuses: %w", err)
	}
	return inner.Wait()
}

// disk is a small file system in memory.
type disk struct {
	path    string
	ballast *os.File
	taken   int64
}

func mountDisk(path string) (*disk, error) {
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	if err := syscall.Mount("soak", path, "tmpfs", 0, "size="+diskSize); err != nil {
		return nil, fmt.Errorf("cannot mount a tmpfs to fill: %w", err)
	}
	ballast, err := os.Create(filepath.Join(path, "ballast"))
	return &disk{path: path, ballast: ballast}, err
}

// fill takes all free space but spare bytes.
func (d *disk) fill(spare int64) error {
	for {
		var state syscall.Statfs_t
		if err := syscall.Statfs(d.path, &state); err != nil {
			return err
		}
		excess := min(int64(state.Bavail)*state.Bsize-spare, 16<<20)
		if excess <= 0 {
			return nil
		}
		err := syscall.Fallocate(int(d.ballast.Fd()), 0, d.taken, excess)
		if err == nil {
			d.taken += excess
		} else if !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

func (d *disk) free() error {
	d.taken = 0
	return d.ballast.Truncate(0)
}
