package main

import (
	"context"
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"
)

const funnelSteps = "step=view_item&step=add_to_cart&step=checkout&step=pay"

// surveyed lists a usual and a harder question to every report about events.
var surveyed = []string{
	"active", "active?by=city", "active?interval=week&by=os", "active?window=30", "active?filter=event:eq:pay",
	"users", "users?kind=new&days=1", "cube?days=1", "cube",
	"retention", "retention?kind=active", "retention?interval=week&by=channel", "retention?start=view_item&return=pay",
	"trends", "trends?by=event", "trends?measure=users&event=pay&by=os", "trends?measure=sessions",
	"lifecycle", "stickiness", "upgrades", "favorites", "errors", "impressions",
	"visits", "visits?by=is_new", "pages", "paths", "paths?over=events", "hourly", "hourly?days=7&filter=os:eq:ios",
	"funnel?" + funnelSteps, "funnel?order=strict&" + funnelSteps, "funnel?order=any&by=os&" + funnelSteps,
	"rows", "rows?of=sessions", "why",
}

// survey times every report through its three doors, and then the server under a crowd.
func (b *bench) survey(ctx context.Context) error {
	f, fresh, err := b.install(ctx, "survey")
	if err != nil {
		return err
	}
	defer f.Stop()
	if err := f.serve(ctx); err != nil {
		return err
	}
	time.Sleep(2 * time.Second)
	idle, private, loadPeak := f.resident(), f.memory("RssAnon"), int64(0)
	if fresh {
		path, err := b.eventsFile()
		if err != nil {
			return err
		}
		if loadPeak, err = f.peakDuring(func() error { _, err := f.Run(ctx, "load", path); return err }); err != nil {
			return err
		}
	}
	heading("Every report on %s events, best of 2", humanize.Comma(int64(b.events)))
	if err := f.timeDoors(ctx); err != nil {
		return err
	}
	fmt.Printf("\nResident memory of server and engine: %s when idle, of which %s are not pages of files; %s at most with the loader. Their own peaks so far add up to %s.\n",
		humanize.Bytes(uint64(idle)), humanize.Bytes(uint64(private)), humanize.Bytes(uint64(loadPeak)), humanize.Bytes(uint64(f.memory("VmHWM"))))
	if err := f.timeInBrowser(ctx); err != nil {
		return err
	}
	if err := f.crowd(ctx, b.seed); err != nil {
		return err
	}
	f.Stop()
	cold, err := f.Run(ctx, "report", "active")
	fmt.Printf("\nA command that has to start the engine answers in %s ms.\n", millis(cold.Elapsed))
	return err
}

func (f *installation) timeDoors(ctx context.Context) error {
	fmt.Println("| Report | API, ms | Page | Command |\n|---|--:|--:|--:|")
	for _, address := range surveyed {
		args := append([]string{"report", "--output", "json"}, strings.FieldsFunc(address, func(r rune) bool { return r == '?' || r == '&' })...)
		fmt.Printf("| %s |", strings.ReplaceAll(address, funnelSteps, "step=…"))
		for _, door := range []func() (time.Duration, error){
			func() (time.Duration, error) { _, elapsed, err := f.Get(ctx, reportPath+address); return elapsed, err },
			func() (time.Duration, error) { return f.openPage(ctx, "/p/default/"+address) },
			func() (time.Duration, error) {
				done, err := f.Run(ctx, append(args, "limit=10000")...)
				return done.Elapsed, err
			},
		} {
			elapsed, err := bestOf(2, door)
			if err != nil {
				return err
			}
			fmt.Printf(" %s |", millis(elapsed))
		}
		fmt.Println()
	}
	overview, err := bestOf(2, func() (time.Duration, error) { return f.openPage(ctx, "/p/default") })
	fmt.Printf("| overview, with its panels | | %s | |\n", millis(overview))
	return err
}

func bestOf(runs int, measure func() (time.Duration, error)) (time.Duration, error) {
	best := time.Hour
	for range runs {
		elapsed, err := measure()
		if err != nil {
			return 0, err
		}
		best = min(best, elapsed)
	}
	return best, nil
}

var panelAddress = regexp.MustCompile(`"/p/default/panels/[^"]*"`)

// openPage fetches a page and then its panels, six at a time as a browser does.
func (f *installation) openPage(ctx context.Context, path string) (time.Duration, error) {
	start := time.Now()
	page, _, err := f.Get(ctx, path)
	if err != nil {
		return 0, err
	}
	var panels errgroup.Group
	panels.SetLimit(6)
	for _, quoted := range slices.Compact(panelAddress.FindAllString(string(page), -1)) { // neighbours may share a source
		panels.Go(func() error { _, _, err := f.Get(ctx, html.UnescapeString(strings.Trim(quoted, `"`))); return err })
	}
	err = panels.Wait()
	return time.Since(start), err
}

// crowd lets twenty people open random pages with a pause between, and then times a light report beside a heavy one.
func (f *installation) crowd(ctx context.Context, seed uint64) error {
	const people, pagesEach, pause = 20, 4, 5 * time.Second
	var browsing errgroup.Group
	var mutex sync.Mutex
	var waits []time.Duration
	for person := range uint64(people) {
		random := rand.New(rand.NewPCG(seed, person))
		browsing.Go(func() error {
			for range pagesEach {
				elapsed, err := f.openPage(ctx, "/p/default/"+surveyed[random.IntN(len(surveyed))])
				if err != nil {
					return err
				}
				mutex.Lock()
				waits = append(waits, elapsed)
				mutex.Unlock()
				time.Sleep(time.Duration(random.Int64N(int64(2 * pause))))
			}
			return nil
		})
	}
	if err := browsing.Wait(); err != nil {
		return err
	}
	slices.Sort(waits)
	fmt.Printf("\nTwenty people opened %d random pages without an error: median %s ms, slowest %s ms.\n",
		len(waits), millis(waits[len(waits)/2]), millis(waits[len(waits)-1]))
	return f.besideHeavyQuery(ctx)
}

func (f *installation) besideHeavyQuery(ctx context.Context) error {
	done := make(chan error, 1)
	start := time.Now()
	go func() {
		_, _, err := f.Get(ctx, reportPath+"trends?days=60&by=session,page&measure=users&limit=10")
		done <- err
	}()
	var slowest time.Duration
	for {
		_, elapsed, err := f.Get(ctx, reportPath+"active")
		if err != nil {
			return err
		}
		slowest = max(slowest, elapsed)
		select {
		case err := <-done:
			fmt.Printf("Beside a query that took %s ms, active took at most %s ms.\n", millis(time.Since(start)), millis(slowest))
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}
