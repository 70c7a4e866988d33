//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	visitors = 3000
	streams  = 10
	days     = 20
)

var (
	firstDay = time.Date(2025, 5, 25, 0, 0, 0, 0, time.UTC)
	journey  = []string{"page_view", "page_view", "impression", "add_to_cart", "error", "purchase"}
)

// inventor makes up the visits of one stream. All streams share their visitors and days, so that they
// join each other's sessions and links.
type inventor struct {
	*rand.Rand
	stream, count int
	taken         map[time.Time]bool
}

func newInventor(stream int) *inventor {
	return &inventor{Rand: randomFor(uint64(stream)), stream: stream, taken: map[time.Time]bool{}}
}

type event struct {
	id, name, visitor, user, time string
	// details are JSON members.
	details string
}

// visits returns the events of some visits. One in ten signs in, at times on a shared device.
func (v *inventor) visits(count int) (events []event) {
	for range count {
		visitor := v.IntN(1 + v.IntN(visitors))
		at := firstDay.Add(time.Duration(v.IntN(days*86400))*time.Second + time.Duration(v.stream%streams)*time.Millisecond)
		version := v.IntN(3)
		for step, name := range journey[:1+v.IntN(len(journey))] {
			// Live events with one time would be ordered by their arrival, which faults change.
			for at = at.Add(time.Duration(v.IntN(600)) * time.Second); v.taken[at]; {
				at = at.Add(time.Second)
			}
			v.taken[at] = true
			v.count++
			e := event{id: fmt.Sprintf("e-%d-%d", v.stream, v.count), name: name, visitor: fmt.Sprint("visitor-", visitor), time: at.Format(time.RFC3339Nano)}
			e.details = fmt.Sprintf(`"os":"os%d","$os":"os%[1]d","version":"2.%d","$app_version":"2.%[2]d","page":"/p/%d","$pathname":"/p/%[3]d","item":"sku-%d","value":%d`,
				visitor%3, version, v.IntN(8), v.IntN(20), 1+v.IntN(99))
			if step == 1 && v.IntN(10) == 0 {
				e.user = fmt.Sprint("user-", visitor/2+v.IntN(2))
			}
			events = append(events, e)
		}
	}
	return events
}

// lines returns JSON lines without event ids, so that nothing hides a line that is loaded twice.
func (v *inventor) lines(visits int) (text []byte) {
	for _, e := range v.visits(visits) {
		text = fmt.Appendf(text, `{"anonymous_id":%q,"user":%q,"event":%q,"time":%q,%s}`+"\n", e.visitor, e.user, e.name, e.time, e.details)
	}
	return append(text, "a line to reject\n"...)
}

// batch returns the items of a PostHog request.
func (v *inventor) batch(visits int) string {
	var items []string
	for _, e := range v.visits(visits) {
		items = append(items, fmt.Sprintf(`{"event":%q,"uuid":%q,"distinct_id":%q,"timestamp":%q,"properties":{"$is_identified":false,%s}}`,
			e.name, e.id, e.visitor, e.time, e.details))
		if e.user != "" {
			items = append(items, fmt.Sprintf(`{"event":"$identify","distinct_id":%q,"timestamp":%q,"properties":{"$anon_distinct_id":%q,"$set":{"plan":"plan%d"}}}`,
				e.user, e.time, e.visitor, v.IntN(3)))
		}
	}
	return strings.Join(items, ",")
}
