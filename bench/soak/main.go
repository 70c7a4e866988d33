//go:build linux

// Command soak loads, collects and queries while it kills the loaders, the server and the engine and fills
// their disk. It then compares every report with that of an installation which got the same input in peace.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	program = flag.String("program", "bin/footfall", "the program to try")
	seed    = flag.Uint64("seed", 1, "seed of the input and of the faults")
	kills   = flag.Int("kills", 200, "processes to kill")
	fills   = flag.Int("fills", 5, "times to fill the disk")
	pause   = flag.Duration("pause", 400*time.Millisecond, "mean time between kills")
	limit   = flag.Duration("limit", 20*time.Minute, "time after which the run fails")
	keep    = flag.String("keep", "", "`folder` to copy the input and the data to, if the run fails")
	verbose = flag.Bool("v", false, "list every kind of failure that commands and requests met")
)

// patience is how long an installation may take to recover by itself.
const patience = 2 * time.Minute

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := isolated(ctx, run)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func randomFor(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(*seed, stream)) }

func run(ctx context.Context, folder string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, *limit, errors.New("the run took longer than -limit"))
	defer cancel()
	start := time.Now()
	small, err := mountDisk(filepath.Join(folder, "disk"))
	if err != nil {
		return err
	}
	troubled, err := install(ctx, filepath.Join(small.path, "data"))
	if err != nil {
		return err
	}
	s := &soak{site: troubled, disk: small, input: filepath.Join(folder, "input")}
	serving, stop := context.WithCancel(ctx)
	defer stop()
	go s.supervise(serving, "server", troubled.ServeArgs()...)

	err = s.endure(ctx)
	if err == nil {
		err = s.verify(ctx, filepath.Join(folder, "clean"))
	}
	if err := errors.Join(err, s.failures.review(*verbose || err != nil)); err != nil {
		if *keep != "" {
			stop()
			_ = s.killEngine() // so that the files hold still
			err = errors.Join(err, os.CopyFS(*keep, os.DirFS(folder)))
		}
		return fmt.Errorf("seed %d: %w", *seed, err)
	}
	fmt.Printf("Passed in %s: seed %d, %d kills %v, %d full disks.\n", time.Since(start).Round(time.Second), *seed, *kills, s.killed, *fills)
	return nil
}

// endure works until the faults are over and everything that was begun has been acknowledged.
func (s *soak) endure(ctx context.Context) error {
	workers, err := s.hire()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	faulty, calm := context.WithCancel(ctx)
	for _, w := range workers {
		group.Go(func() error { return w.work(ctx, faulty) })
	}
	group.Go(func() error { s.supervise(faulty, "follower", "load", "--follow", s.followed()); return nil })
	group.Go(func() error { defer calm(); return s.causeFaults(ctx, workers) })
	return group.Wait()
}
