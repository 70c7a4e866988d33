package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/bench/drive"
	"footfall/bench/traffic"
)

// load is a steady stream of PostHog requests. Event n has the value n, so that a sum shows a lost
// event even where a doubled one makes up the count.
type load struct {
	event      string
	size, goal int
	// wide events have the properties of the benchmark's SDK traffic too.
	wide bool
}

const (
	users       = 200_000
	signInEvery = 500 // events
	resendEvery = 100 // requests, as if the answer had been lost
)

func (l *load) requests() int { return int(float64(l.goal/l.size) * *headroom * duration.Seconds()) }
func (l *load) events() int   { return l.requests() * l.size }

// send gives each request its moment. A connection that has fallen behind catches up as fast as it can.
func (l *load) send(ctx context.Context, server *server) (elapsed time.Duration, all timings, err error) {
	ctx, cancel := context.WithTimeout(ctx, *duration+patience)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	var adding sync.Mutex
	for connection := range *connections {
		group.Go(func() error {
			client := &http.Client{Transport: &http.Transport{}}
			defer client.CloseIdleConnections()
			var own timings
			for n := connection; n < l.requests() && ctx.Err() == nil; n += *connections {
				time.Sleep(time.Until(start.Add(*duration * time.Duration(n) / time.Duration(l.requests()))))
				body := l.body(server.writeKey, n)
				if deliver(ctx, client, server.URL+"/batch", body, &own); n%resendEvery == 0 {
					deliver(ctx, client, server.URL+"/batch", body, &own)
				}
			}
			adding.Lock()
			defer adding.Unlock()
			all.taken, all.failed = append(all.taken, own.taken...), all.failed+own.failed
			return ctx.Err()
		})
	}
	err = group.Wait()
	return time.Since(start), all, err
}

func (l *load) body(key string, request int) []byte {
	now := time.Now().UTC().Format(time.RFC3339Nano)
	body := fmt.Appendf(make([]byte, 0, 1000*(l.size+1)), `{"api_key":%q,"batch":[`, key)
	for n := request * l.size; n < (request+1)*l.size; n++ {
		user := n * 7919 % users
		body = fmt.Appendf(body, `{"event":"%s","uuid":"%[1]s-0000-4000-8000-%012[2]d","distinct_id":"visitor-%[3]d","timestamp":"%[4]s",`+
			`"properties":{"value":%[2]d,"$current_url":"https://shop.example/products/%[5]d","$os":"Android","$app_version":"2.%[6]d",`+
			`"$browser":"Chrome","position":%[6]d`, l.event, n, user, now, n%1000, user%7)
		if l.wide {
			seeds := traffic.Seeds{uint64(n), uint64(user + n/users), uint64(user)}
			body = traffic.AppendProperties(body, "view_item", seeds)
		} else {
			body = append(body, `,"plan":"free"`...)
		}
		body = append(body, "}},"...)
		if n%signInEvery == 0 {
			body = fmt.Appendf(body, `{"event":"$identify","distinct_id":"user-%d","timestamp":"%s",`+
				`"properties":{"$anon_distinct_id":"visitor-%[1]d","$set":{"plan":"pro"}}},`, (user+n/users)%users, now)
		}
	}
	return append(body[:len(body)-1], "]}"...)
}

// deliver tries again, as SDKs do, until the server has acknowledged the body.
func deliver(ctx context.Context, client *http.Client, url string, body []byte, t *timings) {
	for ctx.Err() == nil {
		start := time.Now()
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if _, _, err := drive.Send(client, request); t.note(start, err) {
			return
		}
		time.Sleep(200 * time.Millisecond)
	}
}

type timings struct {
	taken  []time.Duration
	failed int
}

func (t *timings) note(start time.Time, err error) (succeeded bool) {
	if err != nil {
		t.failed++
		return false
	}
	t.taken = append(t.taken, time.Since(start))
	return true
}

func (t timings) String() string {
	if len(t.taken) == 0 {
		return fmt.Sprintf("none answered, %d failed", t.failed)
	}
	slices.Sort(t.taken)
	return fmt.Sprintf("%d answered (median %d ms, 99th percentile %d ms), %d failed",
		len(t.taken), t.taken[len(t.taken)/2].Milliseconds(), t.taken[len(t.taken)*99/100].Milliseconds(), t.failed)
}
