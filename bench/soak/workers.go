//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"footfall/bench/drive"
	"footfall/etl/shop/shoptest"
)

// worker is a user who does one kind of thing, round after round.
type worker struct {
	name         string
	pause        time.Duration
	round        func(ctx context.Context, w *worker, number int) error
	random       *inventor
	acknowledged atomic.Int64
}

func (s *soak) hire() ([]*worker, error) {
	workers := []*worker{
		{name: "loader", pause: time.Second, round: s.loadGrowingFile},
		{name: "unloader", pause: 3 * time.Second, round: s.loadAndUndo},
		{name: "shop", pause: 2 * time.Second, round: s.loadShop},
		{name: "logger", pause: time.Second, round: s.log},
		{name: "SDK", pause: 200 * time.Millisecond, round: s.sendBatch},
		{name: "pinger", pause: 100 * time.Millisecond, round: s.ping},
		{name: "reader", pause: 500 * time.Millisecond, round: s.read},
	}
	for i, w := range workers {
		w.random = newInventor(i + 1)
	}
	var err error
	for _, folder := range []string{"logs", "shop", "whole-shop"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(s.input, folder), 0o700))
	}
	return workers, errors.Join(err, appendTo(s.followed(), newInventor(0).lines(10)), shoptest.Write(filepath.Join(s.input, "whole-shop"), 2000, days))
}

func (s *soak) followed() string { return filepath.Join(s.input, "logs", "followed.jsonl") }

func (w *worker) work(ctx, faulty context.Context) error {
	for number := 0; faulty.Err() == nil; number++ {
		if err := w.round(ctx, w, number); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		rest(faulty, w.pause)
	}
	return nil
}

// insist tries until it is acknowledged. Whether that takes too long is for awaitProgress to say.
func (w *worker) insist(ctx context.Context, try func() error) error {
	err := drive.Await(ctx, *limit, try)
	w.acknowledged.Add(1)
	return err
}

func (s *soak) insistOn(ctx context.Context, w *worker, args ...string) error {
	return w.insist(ctx, func() error { _, err := s.expose(ctx, w.name, args...); return err })
}

// loadGrowingFile loads each file three times and then never again, so that no later load makes up for a loss.
func (s *soak) loadGrowingFile(ctx context.Context, w *worker, number int) error {
	path := filepath.Join(s.input, "logs", fmt.Sprintf("%d.jsonl", number/3))
	if err := appendTo(path, w.random.lines(200)); err != nil {
		return err
	}
	return s.insistOn(ctx, w, "load", path)
}

func (s *soak) log(_ context.Context, w *worker, _ int) error {
	w.acknowledged.Add(1)
	return appendTo(s.followed(), w.random.lines(10))
}

// loadAndUndo loads a file, links included, of which nothing may remain.
func (s *soak) loadAndUndo(ctx context.Context, w *worker, number int) error {
	path := filepath.Join(s.input, fmt.Sprintf("mistake-%d.jsonl", number))
	if err := errors.Join(appendTo(path, w.random.lines(100)), s.insistOn(ctx, w, "load", path)); err != nil {
		return err
	}
	return w.insist(ctx, func() error {
		var loads struct {
			Rows []struct {
				Load json.Number
				File string
			}
		}
		listing, err := s.expose(ctx, w.name, "loads", "--output", "json")
		if err == nil {
			err = json.Unmarshal(listing, &loads)
		}
		for _, load := range loads.Rows {
			if err == nil && filepath.Base(load.File) == filepath.Base(path) {
				_, err = s.expose(ctx, w.name, "unload", load.Load.String())
			}
		}
		return err
	})
}

// loadShop exports a little more of each table every round.
func (s *soak) loadShop(ctx context.Context, w *worker, number int) error {
	tables, _ := filepath.Glob(filepath.Join(s.input, "whole-shop", "*"))
	for _, table := range tables {
		text, err := os.ReadFile(table)
		if err != nil {
			return err
		}
		lines := slices.Collect(bytes.Lines(text))
		shown := min(len(lines), 2+len(lines)*(number+1)/(number+5))
		if err := os.WriteFile(filepath.Join(s.input, "shop", filepath.Base(table)), slices.Concat(lines[:shown]...), 0o600); err != nil {
			return err
		}
	}
	return s.insistOn(ctx, w, s.shopArgs()...)
}

func (s *soak) shopArgs() []string {
	return []string{"shop", "load", "--project", shopProject, filepath.Join(s.input, "shop")}
}

func (s *soak) sendBatch(ctx context.Context, w *worker, _ int) error {
	batch := w.random.batch(5)
	s.batches = append(s.batches, batch)
	return w.insist(ctx, func() error { return s.noted(w, s.track(ctx, batch)) })
}

// ping sends an event without an id, and only once, so that nothing hides a request that is stored twice.
func (s *soak) ping(ctx context.Context, w *worker, number int) error {
	line := fmt.Appendf(nil, `{"user":"pinger","event":"ping","item":"%d"}`, number)
	_, _, err := s.Call(ctx, http.MethodPost, "/api/v1/projects/"+pingsProject+"/events", s.keys[pingsProject], line)
	if s.pings = append(s.pings, err == nil); s.noted(w, err) == nil {
		w.acknowledged.Add(1)
	}
	return nil
}

func (s *soak) read(ctx context.Context, w *worker, _ int) error {
	asked := []string{"active", "retention", "visits", "paths", "hourly", "trends", "orders"}
	return w.insist(ctx, func() error {
		_, _, err := s.Get(ctx, reportPath(eventsProject, asked[w.random.IntN(len(asked))]))
		return s.noted(w, err)
	})
}

func (s *soak) noted(w *worker, err error) error {
	if answer, ok := errors.AsType[*drive.StatusError](err); ok {
		s.failures.note(w.name, answer.Error())
	}
	return err
}
