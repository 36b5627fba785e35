package produce

import (
	"context"
	"time"
)

const (
	upkeepInterval = 50 * time.Millisecond
	sweepInterval  = time.Second
)

// upkeepLoop wakes parked lanes on every change, and does what only the
// passing of time calls for. A healthy request never waits for it.
func (e *Engine) upkeepLoop(ctx context.Context) {
	tick := time.NewTicker(upkeepInterval)
	defer tick.Stop()
	defer e.ticks.announce()
	var sweptAt time.Time
	for {
		changed := e.changes.next()
		e.lanes.wakeParked()
		select {
		case <-changed:
		case now := <-tick.C:
			e.ticks.announce()
			e.pool.upkeep(now)
			e.health.publish(now)
			if now.Sub(sweptAt) >= sweepInterval {
				sweptAt = now
				e.lanes.sweep(now)
			}
		case <-ctx.Done():
			return
		}
	}
}
