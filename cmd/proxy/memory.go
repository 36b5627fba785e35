package main

import (
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"ackgate/internal/config"
)

const baseMemory = 40 << 20

// limitMemory keeps Go's soft memory limit at what the proxy can need, until
// the function that it returns is called. Left alone, the collector would let
// the heap reach twice that.
//
// The buffer counts twice, because sarama copies a batch to send it. The limit
// follows connections and partitions, or many of them would keep the collector
// running. GOMEMLIMIT overrules it, and with --dev the heap also holds the log.
func limitMemory(c *config.Config, env []string, outsideBuffer func() int64) (stop func()) {
	setsLimit := func(entry string) bool { return strings.HasPrefix(entry, "GOMEMLIMIT=") && entry != "GOMEMLIMIT=" }
	if c.Dev || slices.ContainsFunc(env, setsLimit) {
		return func() {}
	}
	done := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for {
			debug.SetMemoryLimit(baseMemory + 2*c.BufferMemory + outsideBuffer())
			select {
			case <-tick.C:
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		following.Wait()
	}
}
