package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// busyHeadroom is the most garbage that a busy proxy may gather between two
	// collections. Its live heap is so small that Go's default would collect a
	// hundred times a second.
	busyHeadroom = 32 << 20
	// It is busy while collections come sooner than this.
	busyInterval = 2 * time.Second

	defaultGCPercent = 100
)

// A pacer sets the collector's target after each collection.
type pacer struct {
	mu          sync.Mutex
	collectedAt time.Time
	stopped     bool
}

// paceCollector trades memory for processor time while the proxy is busy, until
// the function that it returns is called. It leaves an operator's GOGC alone.
func paceCollector(env []string) (stop func()) {
	if isSet(env, "GOGC") {
		return func() {}
	}
	p := &pacer{}
	p.awaitCollection()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.stopped = true
		debug.SetGCPercent(defaultGCPercent)
	}
}

func (p *pacer) awaitCollection() { runtime.AddCleanup(new(*byte), (*pacer).collected, p) }

func (p *pacer) collected() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(heap)
	// Setting it stops the world.
	if percent := gcPercent(heap[0].Value.Uint64(), time.Since(p.collectedAt)); percent != heap[1].Value.Uint64() {
		debug.SetGCPercent(int(percent))
	}
	p.collectedAt = time.Now()
	p.awaitCollection()
}

// gcPercent goes in steps, so that it seldom changes.
func gcPercent(live uint64, sinceLast time.Duration) uint64 {
	// More garbage than this is slower again, since it misses the processor's cache.
	const mostSteps = 3
	if sinceLast > busyInterval {
		return defaultGCPercent
	}
	return min(max(busyHeadroom/max(live, 1), 1), mostSteps) * defaultGCPercent
}
