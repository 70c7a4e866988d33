package main

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"
)

// liveRate is about 86 million events a day.
const liveRate = 1000

// whileCollecting runs work while the same users send new events. The rivals share the machine with that load.
func (f *installation) whileCollecting(ctx context.Context, users int, work func()) error {
	key, err := f.Key(ctx, "write")
	if err != nil {
		return err
	}
	sending, stop := context.WithCancel(ctx)
	failure := make(chan error, 1)
	go func() { failure <- f.collect(sending, key, users) }()
	time.Sleep(3 * time.Second)
	work()
	stop()
	return <-failure
}

func (f *installation) collect(ctx context.Context, key string, users int) error {
	const requestsPerSecond = 10
	random := rand.New(rand.NewPCG(3, 3))
	ticks := time.Tick(time.Second / requestsPerSecond)
	for ctx.Err() == nil {
		var body []byte
		now := (<-ticks).UnixMilli()
		for range liveRate / requestsPerSecond / sessionMean {
			e := generatedEvent{at: now, user: uint32(random.IntN(users)), session: random.Uint64()}
			for range sessionMean {
				body, e.name = e.appendJSON(body), following[e.name][random.IntN(10)]
			}
		}
		if _, _, err := f.Call(ctx, http.MethodPost, "/api/v1/projects/default/events", key, body); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}
