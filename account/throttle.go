package account

import (
	"maps"
	"net/netip"
	"sync"
	"time"
)

// allowance permits a burst of wrong passwords, and then one in every interval.
type allowance struct {
	key   string
	burst time.Duration
	every time.Duration
}

func accountAllowance(key string) allowance { return allowance{digest(key), 10, time.Minute} }

// addressAllowance counts an IPv6 network as one address, since one subscriber gets all of it.
func addressAllowance(text string) allowance {
	address, _ := netip.ParseAddr(text)
	if address = address.Unmap(); address.Is6() {
		network, _ := address.Prefix(64)
		address = network.Addr()
	}
	return allowance{address.String(), 30, 20 * time.Second}
}

// throttle remembers when each allowance will be whole again.
type throttle struct {
	mutex sync.Mutex
	whole map[string]time.Time
	swept time.Time
}

// take charges an attempt before it is checked, so that parallel attempts gain nothing.
// A refused attempt costs nothing, so that trying on does not lengthen the wait.
func (t *throttle) take(now time.Time, allowances []allowance) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if now.Sub(t.swept) > time.Minute {
		maps.DeleteFunc(t.whole, func(_ string, whole time.Time) bool { return whole.Before(now) })
		t.swept = now
	}
	for _, a := range allowances {
		if t.whole[a.key].Sub(now) > (a.burst-1)*a.every {
			return false
		}
	}
	for _, a := range allowances {
		t.whole[a.key] = now.Add(max(t.whole[a.key].Sub(now), 0) + a.every)
	}
	return true
}

// refund takes back the charge for a right password.
func (t *throttle) refund(allowances []allowance) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, a := range allowances {
		t.whole[a.key] = t.whole[a.key].Add(-a.every)
	}
}
