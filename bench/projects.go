package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/bench/drive"
	"footfall/store"
	"footfall/store/catalog"
)

// projects measures what many files and many projects cost. It never reuses an earlier run's folders.
func (b *bench) projects(ctx context.Context) error {
	heading("Many files and projects")
	fmt.Println(targetsHeader[1:])
	if err := os.RemoveAll(b.folder); err != nil {
		return err
	}
	f, _, err := b.install(ctx, "projects")
	if err != nil {
		return err
	}
	defer f.Stop()
	keys, err := f.addProjects(ctx, b.projectCount-1)
	if err != nil {
		return err
	}
	f.Stop()
	start := time.Now()
	if err := f.Serve(ctx); err != nil {
		return err
	}
	printAtMost(fmt.Sprintf("Starting with %d projects", b.projectCount), time.Since(start).Seconds(), 2, " s")

	if err := b.manyFiles(ctx); err != nil {
		return err
	}
	// Jobs visit a new project ever less often, and the engine's tables take a while to come to rest.
	idle, err := f.usageOver(ctx, 3*time.Minute-time.Since(start), b.window)
	if err != nil {
		return err
	}
	printAtMost(fmt.Sprintf("%d idle projects, of a core", b.projectCount), idle.percentOfCore, 3, "%")

	keys = keys[:b.projectCount*2/5]
	var busy usage
	sent, err := f.whileEachGetsEvents(ctx, keys, func() (err error) {
		busy, err = f.usageOver(ctx, b.window/6, b.window)
		return err
	})
	if err != nil {
		return err
	}
	printAtMost(fmt.Sprintf("%d projects with an event a second each, of a core", len(keys)), busy.percentOfCore, 40, "%")
	return f.checkStored(ctx, sent)
}

func numberedProject(n int) string { return fmt.Sprint("site-", n) }

// addProjects returns the write key of each new project.
func (f *installation) addProjects(ctx context.Context, count int) ([]string, error) {
	keys := make([]string, count)
	return keys, f.inspect(ctx, func(s *store.Store) error {
		var adding errgroup.Group
		adding.SetLimit(2)
		for n := range keys {
			adding.Go(func() error {
				project, err := s.CreateProject(ctx, store.ProjectInfo{Name: numberedProject(n), Timezone: "UTC"})
				if err == nil {
					keys[n], err = project.Keys().Create(ctx, catalog.WriteScope, "")
				}
				return err
			})
		}
		return adding.Wait()
	})
}

// whileEachGetsEvents runs work while each key sends an event a second, and returns how many each has sent.
func (f *installation) whileEachGetsEvents(ctx context.Context, keys []string, work func() error) ([]int, error) {
	done := make(chan error, 1)
	go func() { done <- work() }()
	sent, ticks := make([]int, len(keys)), time.Tick(time.Second/time.Duration(len(keys)))
	for n := 0; ; n = (n + 1) % len(keys) {
		select {
		case err := <-done:
			return sent, err
		case now := <-ticks:
			line := viewLine(now, fmt.Sprint("user-", sent[n]%7))
			path := "/api/v1/projects/" + numberedProject(n) + "/events"
			if _, _, err := f.Call(ctx, http.MethodPost, path, keys[n], line); err != nil {
				return nil, errors.Join(err, <-done)
			}
			sent[n]++
		}
	}
}

// checkStored stops the server, which stores what still waits, and counts each project's events.
func (f *installation) checkStored(ctx context.Context, sent []int) error {
	return f.inspect(ctx, func(s *store.Store) error {
		if err := errors.Join(f.EndServer(os.Interrupt), f.CheckDrained()); err != nil {
			return err
		}
		for n, want := range sent {
			if err := awaitEvents(ctx, s, numberedProject(n), want); err != nil {
				return err
			}
		}
		return nil
	})
}

func awaitEvents(ctx context.Context, s *store.Store, name string, want int) error {
	return drive.Await(ctx, 20*time.Second, func() error {
		var stored uint64
		project, err := s.Project(ctx, name)
		if err == nil {
			err = project.DB.Scan(ctx, "SELECT count() FROM events", nil, &stored)
		}
		if err == nil && stored != uint64(want) {
			return fmt.Errorf("project %s has %d events, not %d", name, stored, want)
		}
		return err
	})
}
