package access

import (
	"math"
	"sync"
	"time"
)

// limits are rates a second. Zero is no limit.
type limits struct{ requests, bytes float64 }

// usage is what a client has used and time has not yet paid off.
type usage struct {
	mu              sync.Mutex
	requests, bytes float64
	asOf            time.Time
}

func (u *usage) advance(now time.Time, l limits) {
	if elapsed := now.Sub(u.asOf).Seconds(); elapsed > 0 {
		u.requests = max(0, u.requests-elapsed*l.requests)
		u.bytes = max(0, u.bytes-elapsed*l.bytes)
		u.asOf = now
	}
}

// Excess says why a request must wait.
type Excess struct {
	Setting string  // the limit's name in the --config file
	Limit   float64 // its value
	// Seconds is the wait after which the request passes, if the client sends
	// nothing else.
	Seconds int64
}

// Admit counts a request, or refuses it at no cost to the client. One second's
// allowance may be used at once. A body of any size passes while the client is
// not in debt, and later ones wait until it is paid off.
func (c *Client) Admit(now time.Time, hasBody bool) *Excess {
	if c == nil || c.limits == (limits{}) {
		return nil
	}
	u, l := c.usage, c.limits
	u.mu.Lock()
	defer u.mu.Unlock()
	u.advance(now, l)

	var forRequests, forBytes float64
	if l.requests > 0 {
		forRequests = (u.requests + 1 - max(l.requests, 1)) / l.requests
	}
	if l.bytes > 0 && hasBody {
		forBytes = (u.bytes - l.bytes) / l.bytes
	}
	switch {
	case forBytes > max(forRequests, 0):
		return &Excess{"bytes_per_second", l.bytes, int64(math.Ceil(forBytes))}
	case forRequests > 0:
		return &Excess{"requests_per_second", l.requests, int64(math.Ceil(forRequests))}
	case l.requests > 0:
		u.requests++
	}
	return nil
}

// Spend counts bytes of a body that was admitted.
func (c *Client) Spend(now time.Time, bytes int64) {
	if c == nil || c.limits.bytes == 0 {
		return
	}
	c.usage.mu.Lock()
	defer c.usage.mu.Unlock()
	c.usage.advance(now, c.limits)
	c.usage.bytes += float64(bytes)
}
