package collect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"footfall/store"
	"footfall/store/identity"
	"footfall/store/schema"
)

// Arrival is something that a client sent, for people who are checking their set-up.
type Arrival struct {
	Received time.Time
	// Event is empty for a call that only identifies.
	Event, User, Page string
	// Visitor is the id that the event came with, if that has since been linked to User.
	Visitor string
	// Problem says why it was rejected.
	Problem string

	account uint64
}

const arrivalsKept = 20

// arrivals remembers the latest few.
type arrivals struct {
	mutex sync.Mutex
	kept  []Arrival
	// database is where they were stored, which tells a project from a later one of its name.
	database string
}

func (a *arrivals) add(more ...Arrival) {
	for _, arrival := range more {
		for _, text := range []*string{&arrival.Event, &arrival.User, &arrival.Page} {
			*text = strings.Clone(*text) // it lies in a parser's buffer
		}
		a.kept = append(a.kept[max(0, len(a.kept)-arrivalsKept+1):], arrival)
	}
}

// update lets change work on the arrivals of a project, and returns a copy of them.
func (a *arrivals) update(project *store.Project, change func()) []Arrival {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.database != project.Database {
		a.kept, a.database = nil, project.Database
	}
	change()
	return slices.Clone(a.kept)
}

// Arrivals lists what this process last stored or rejected for a project, newest first. It forgets those of
// people who are erased, and gives a visitor's to the user they became.
func (c *Collector) Arrivals(ctx context.Context, project *store.Project) ([]Arrival, error) {
	filter, err := project.FilterFor(ctx, project.Privacy)
	if err != nil {
		return nil, err
	}
	latest := &c.feed(project.Name).arrivals
	list := latest.update(project, func() {
		latest.kept = slices.DeleteFunc(latest.kept,
			func(a Arrival) bool { return filter.Forbids(schema.Key(a.User), a.account) })
	})
	var keys []uint64
	for _, arrival := range list {
		keys = append(keys, schema.Key(arrival.User))
	}
	known, err := identity.KnownAs(ctx, project, keys)
	for i, arrival := range list {
		if user := cmp.Or(known[keys[i]], arrival.User); user != arrival.User {
			arrival.User, arrival.Visitor = user, arrival.User
		}
		arrival.Problem, _ = filter.Redact(arrival.Problem, "")
		arrival.Received = arrival.Received.In(project.Location)
		list[i] = arrival
	}
	slices.Reverse(list)
	return list, err
}
