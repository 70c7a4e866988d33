package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"footfall/bench/drive"
)

// settling lets the sign-ins of the traffic before be applied.
const settling = 25 * time.Second

// askedLive are asked in turn, over the last 30 days.
var askedLive = []string{"visits?", "active?", "trends?by=event", "funnel?" + funnelSteps}

func (c *changer) liveTraffic(ctx context.Context) error {
	idle, err := c.timeReports(ctx, c.window/6)
	if err != nil {
		return err
	}
	for _, kind := range []struct {
		name string
		// tenth gives the lines of a tenth of a second.
		tenth func(now time.Time) []byte
	}{
		{"500 events and 10 sign-ins a second", func(now time.Time) []byte {
			return c.signIn(c.sessions(10, 5, func() time.Time { return now }), now)
		}},
		{"100 events a second, spread over three years", func(now time.Time) []byte {
			const threeYears = 3 * 365 * 24 * int64(time.Hour)
			return c.sessions(10, 1, func() time.Time { return now.Add(-time.Duration(c.random.Int64N(threeYears))) })
		}},
	} {
		heading("%s", kind.name)
		fmt.Println(targetsHeader[1:])
		if err := c.whileSending(ctx, kind.tenth, func() error { return c.measureLive(ctx, idle) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *changer) sessions(count, length int, start func() time.Time) (lines []byte) {
	for range count {
		e := generatedEvent{at: start().UnixMilli(), user: uint32(c.random.IntN(c.users)), session: c.random.Uint64()}
		for range length {
			lines, e.name, e.at = e.appendAsVisitor(lines), following[e.name][c.random.IntN(10)], e.at+1
		}
	}
	return lines
}

func (c *changer) measureLive(ctx context.Context, idle [][]time.Duration) error {
	used, err := c.usageOver(ctx, settling, c.window)
	if err != nil {
		return err
	}
	printAtMost("Server and engine without reports, of a core", used.percentOfCore, 33, "%")
	fmt.Printf("| Written a minute | %.0f MB | | |\n", used.megabytesAMinute)
	lags := make(chan error, 1)
	var lag time.Duration
	go func() {
		var err error
		lag, err = c.longestLag(ctx, c.window)
		lags <- err
	}()
	busy, err := c.timeReports(ctx, c.window)
	if err := errors.Join(err, <-lags); err != nil {
		return err
	}
	printAtMost("A new session shows after, at the longest", lag.Seconds(), 10, " s")
	for i, question := range askedLive {
		name, _, _ := strings.Cut(question, "?")
		usual, median, slow := percentile(idle[i], 50), percentile(busy[i], 50), percentile(busy[i], 99)
		printAtMost(fmt.Sprintf("`%s`: idle %s ms, median %s, 99th percentile %s",
			name, millis(usual), millis(median), millis(slow)), slow.Seconds()/usual.Seconds(), 3, "x")
	}
	return nil
}

func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100]
}

// timeReports returns the times of each of askedLive.
func (c *changer) timeReports(ctx context.Context, span time.Duration) ([][]time.Duration, error) {
	times := make([][]time.Duration, len(askedLive))
	for end := time.Now().Add(span); time.Now().Before(end); {
		for i, question := range askedLive {
			_, elapsed, err := c.Get(ctx, reportPath+question+"&days=30")
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], elapsed)
			time.Sleep(50 * time.Millisecond)
		}
	}
	return times, nil
}

// longestLag sends one session after another, each from a channel of its own, and waits for visits to show it.
func (c *changer) longestLag(ctx context.Context, span time.Duration) (longest time.Duration, err error) {
	key, err := c.Key(ctx, "write")
	for end := time.Now().Add(span); err == nil && time.Now().Before(end); {
		start := time.Now()
		channel := fmt.Sprint("probe-", start.UnixMilli())
		line := fmt.Appendf(nil, `{"ts":%d,"user":%q,"event":"page_view","channel":%[2]q}`, start.UnixMilli(), channel)
		if _, _, err = c.Call(ctx, http.MethodPost, eventsPath, key, line); err != nil {
			break
		}
		err = drive.Await(ctx, time.Minute, func() error {
			body, _, err := c.Get(ctx, reportPath+"visits?days=1&by=channel")
			if err == nil && !strings.Contains(string(body), channel) {
				time.Sleep(300 * time.Millisecond)
				return errors.New("a new session is missing")
			}
			return err
		})
		longest = max(longest, time.Since(start))
	}
	return longest, err
}
