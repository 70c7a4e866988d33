// Command collect measures live collection: it sends events to a server of its own, kills that server
// and its engine on the way, asks for reports meanwhile, and checks that every event counts exactly once.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"
)

var (
	program     = flag.String("program", "bin/footfall", "the program to measure")
	duration    = flag.Duration("duration", time.Minute, "length of each run")
	connections = flag.Int("connections", 256, "client connections")
	kills       = flag.Int("kills", 2, "kills in each run, of the program and the engine in turn")
	headroom    = flag.Float64("headroom", 1.1, "the rate offered, as a multiple of the goal")
	only        = flag.String("only", "", "the one `run` to make: batched, wide or single")
)

// patience is how long clients go on retrying after a run, and how long storing may then take.
const patience = 90 * time.Second

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := measureAll(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func measureAll(ctx context.Context) (err error) {
	loads := slices.DeleteFunc([]*load{
		{event: "batched", size: 100, goal: 50_000},
		{event: "wide", size: 100, goal: 50_000, wide: true},
		{event: "single", size: 1, goal: 3_000},
	}, func(l *load) bool { return *only != "" && l.event != *only })
	if len(loads) == 0 {
		return fmt.Errorf("no run %q: use batched, wide or single", *only)
	}
	server, err := install(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.remove()) }()
	for _, load := range loads {
		err = errors.Join(err, measure(ctx, server, load))
	}
	return err
}

func measure(ctx context.Context, server *server, load *load) error {
	ctx, cancel := context.WithTimeout(ctx, *duration+2*patience)
	defer cancel()
	sending, sent := context.WithCancel(ctx)
	var beside sync.WaitGroup
	var reports timings
	var killErr error
	beside.Go(func() { reports = server.askForReports(sending) })
	beside.Go(func() { killErr = server.killNowAndThen(sending) })
	elapsed, requests, err := load.send(ctx, server)
	sent()
	beside.Wait()
	if err := errors.Join(err, killErr); err != nil {
		return err
	}
	acknowledged := time.Now()
	if err := server.awaitExactly(ctx, load.event, load.events()); err != nil {
		return err
	}
	rate := float64(load.events()) / elapsed.Seconds()
	fmt.Printf("%s: %d a request over %d connections, %d kills\n", load.event, load.size, *connections, *kills)
	fmt.Printf("  events    %d in %.1f s: %.0f a second (goal %d)\n", load.events(), elapsed.Seconds(), rate, load.goal)
	fmt.Printf("  stored    each exactly once, %.1f s after the last answer\n", time.Since(acknowledged).Seconds())
	fmt.Printf("  requests  %s\n  reports   %s\n", requests, reports)
	if rate < float64(load.goal) || len(reports.taken) == 0 {
		return fmt.Errorf("%s events: the goal was missed", load.event)
	}
	return nil
}
