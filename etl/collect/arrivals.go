package collect

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Arrival is something that a client sent, for people who are checking their set-up.
type Arrival struct {
	Received time.Time
	// Event is empty for a call that only identifies.
	Event, User, Page string
	// Problem says why it was rejected.
	Problem string
}

const arrivalsKept = 20

// arrivals remembers the latest few.
type arrivals struct {
	mutex sync.Mutex
	kept  []Arrival
}

func (a *arrivals) add(more ...Arrival) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, arrival := range more {
		for _, text := range []*string{&arrival.Event, &arrival.User, &arrival.Page} {
			*text = strings.Clone(*text) // it lies in a parser's buffer
		}
		a.kept = append(a.kept[max(0, len(a.kept)-arrivalsKept+1):], arrival)
	}
}

func (a *arrivals) list() []Arrival {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Clone(a.kept)
}

// Arrivals lists what this process last stored or rejected for a project, newest first.
func (c *Collector) Arrivals(project string) []Arrival {
	list := c.feed(project).arrivals.list()
	slices.Reverse(list)
	return list
}
