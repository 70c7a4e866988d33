package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/bench/traffic"
	"footfall/report/trends"
)

// edits are states of the page of trends, each of which has to be drawn anew.
var edits = []string{
	"event=pay", "event=pay&measure=users&by=prop.plan", "measure=users",
	"event=pay&measure=users&event2=page_view&measure2=users&filter2=prop.section:eq:offers&formula=A/B&interval=week",
	"measure=users&event2=pay&measure2=sum&field2=prop.unit_price&event3=page_view&measure3=p90&field3=prop.load_ms",
	"measure=p90&field=prop.load_ms&by=prop.network",
	"event=add_to_cart&by=prop.quantity&chart=histogram", "by=prop.load_ms&chart=histogram", "event=pay&by=times",
	"event=pay&first=true", "measure=distinct&field=prop.sku", "measure=users&interval=hour&days=7",
	"event=pay&measure=users&by=prop.plan,prop.payment&chart=pivot", "measure=users&by=country&chart=map",
	"event=pay&measure=users&segment=prop.plan:eq:free&segment=prop.plan:eq:team",
}

// metricKinds give the nth of ten metrics, as pairs of a parameter and its value.
var metricKinds = []struct {
	name string
	nth  func(n int) []string
}{
	{"counts of events", func(n int) []string { return []string{"event", nthEvent(n)} }},
	{"counts of users", func(n int) []string { return []string{"event", nthEvent(n), "measure", "users"} }},
	{"filtered counts", func(n int) []string { return []string{"filter", fmt.Sprint("prop.load_ms:gt:", 500*n)} }},
	{"measures of a number", func(n int) []string {
		return []string{"measure", strings.Fields("sum avg min p25 p50 p75 p90 p95 p99 max")[n], "field", "prop.load_ms"}
	}},
}

func nthEvent(n int) string { return slices.Concat(traffic.CommonEvents, traffic.RareEvents)[n] }

func metricAt(place int, pairs []string) (params string) {
	for pair := range slices.Chunk(pairs, 2) {
		params += "&" + trends.Numbered(pair[0], place) + "=" + pair[1]
	}
	return params
}

func (f *installation) timeEdits(ctx context.Context) error {
	heading("The page of trends, with its totals and the previous period, best of 2")
	fmt.Println("| Question | Page, ms |\n|---|--:|")
	var slowest time.Duration
	for _, edit := range edits {
		elapsed, err := bestOf(2, func() (time.Duration, error) { return f.openPage(ctx, "/p/default/trends?"+edit) })
		if err != nil {
			return err
		}
		slowest = max(slowest, elapsed)
		fmt.Printf("| `%s` | %s |\n", edit, millis(elapsed))
	}
	fmt.Println(targetsHeader)
	printAtMost("The slowest page", slowest.Seconds()*1000, 500, " ms")
	for _, kind := range metricKinds {
		if err := f.timeTenMetrics(ctx, kind.name, kind.nth); err != nil {
			return err
		}
	}
	return nil
}

// timeTenMetrics sets ten metrics against the slowest of them alone.
func (f *installation) timeTenMetrics(ctx context.Context, kind string, nth func(int) []string) error {
	var alone []string
	var together string
	for n := range trends.MaxMetrics {
		alone, together = append(alone, metricAt(0, nth(n))), together+metricAt(n, nth(n))
	}
	var times []time.Duration
	for _, metrics := range append(alone, together) {
		elapsed, err := bestOf(2, func() (time.Duration, error) {
			_, elapsed, err := f.Get(ctx, reportPath+"trends?days=30"+metrics)
			return elapsed, err
		})
		if err != nil {
			return err
		}
		times = append(times, elapsed)
	}
	one, ten := slices.Max(times[:len(alone)]), times[len(alone)]
	name := fmt.Sprintf("Ten %s in %s ms, against one in %s", kind, millis(ten), millis(one))
	printAtMost(name, ten.Seconds()/one.Seconds(), 3, "x")
	return nil
}
