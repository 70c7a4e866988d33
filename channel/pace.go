package channel

import (
	"slices"
	"sync"
	"time"
)

// pacer keeps calls within the services' limits. These hold for an address, whichever channels and jobs share it.
type pacer struct {
	mutex sync.Mutex
	// calls has the times of the last minute's calls, and held until when a receiver wants none.
	calls map[string][]time.Time
	held  map[string]time.Time
}

var pace = pacer{calls: map[string][]time.Time{}, held: map[string]time.Time{}}

// reserve books a call, to be made after a short wait. If it is not free, the call belongs in a later round.
func (p *pacer) reserve(address string, s service, now time.Time) (wait time.Duration, free bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.forget(address, now)
	calls := p.calls[address]
	if p.held[address].After(now) || s.perMinute > 0 && len(calls) >= s.perMinute {
		return 0, false
	}
	if len(calls) > 0 {
		wait = min(max(calls[len(calls)-1].Add(s.gap).Sub(now), 0), 2*s.gap)
	}
	p.calls[address] = append(calls, now.Add(wait))
	return wait, true
}

// forget also drops what lies far ahead, since the clock has then been set back.
func (p *pacer) forget(address string, now time.Time) {
	const window = time.Minute + time.Second // a call reaches the service a little after it is booked
	p.calls[address] = slices.DeleteFunc(p.calls[address],
		func(call time.Time) bool { return now.Sub(call).Abs() > window })
	if p.held[address].Sub(now) > longestWait {
		delete(p.held, address)
	}
}

func (p *pacer) hold(address string, until time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.held[address] = until
}
