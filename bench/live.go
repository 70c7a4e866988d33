package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"
)

// liveRate is about 86 million events a day.
const liveRate = 1000

const eventsPath = "/api/v1/projects/default/events"

// whileSending runs work while the lines that tenth gives are sent ten times a second.
func (f *installation) whileSending(ctx context.Context, tenth func(now time.Time) []byte, work func() error) error {
	key, err := f.Key(ctx, "write")
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	for ticks := time.Tick(time.Second / 10); ; {
		select {
		case err := <-done:
			return err
		case now := <-ticks:
			if _, _, err := f.Call(ctx, http.MethodPost, eventsPath, key, tenth(now)); err != nil {
				return errors.Join(err, <-done)
			}
		}
	}
}

// whileCollecting runs work while the same users send new events. The rivals share the machine with that load.
func (f *installation) whileCollecting(ctx context.Context, users int, work func()) error {
	random := rand.New(rand.NewPCG(3, 3))
	return f.whileSending(ctx, func(now time.Time) (lines []byte) {
		for range liveRate / 10 / sessionMean {
			e := generatedEvent{at: now.UnixMilli(), user: uint32(random.IntN(users)), session: random.Uint64()}
			for range sessionMean {
				lines, e.name = e.appendJSON(lines), following[e.name][random.IntN(10)]
			}
		}
		return lines
	}, func() error {
		time.Sleep(3 * time.Second)
		work()
		return nil
	})
}
