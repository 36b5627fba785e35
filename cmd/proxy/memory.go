package main

import (
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"go.uber.org/zap"

	"ackgate/internal/app"
	"ackgate/internal/config"
	"ackgate/internal/receipts"
)

const (
	baseMemory = 40 << 20
	// programMemory is resident, but not Go's to count: mostly the program's code.
	programMemory = 24 << 20

	// A container's limit can change while it runs.
	containerPollTicks = 15
)

// limitMemory keeps Go's soft memory limit at what the proxy can need, and
// below its container's limit, until the function that it returns is called.
// Left alone, the collector would let the heap reach twice what is in use.
func limitMemory(c *config.Config, env []string, proxy *app.App) (stop func()) {
	container := containerLimit()
	if needed := neededMemory(c, fullIndex(c)) + programMemory; container < needed {
		proxy.Log().Warn("the container's memory limit is too low for a full buffer; raise it, or lower --buffer-memory or --idempotency-max-keys",
			zap.Int64("limit_mib", container>>20), zap.Int64("needed_mib", needed>>20))
	}
	if isSet(env, "GOMEMLIMIT") {
		return func() {}
	}

	done := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for ticks := 1; ; ticks++ {
			debug.SetMemoryLimit(softLimit(c, proxy.MemoryOutsideBuffer(), container))
			select {
			case <-tick.C:
			case <-done:
				return
			}
			if ticks%containerPollTicks == 0 {
				container = containerLimit()
			}
		}
	})
	return func() {
		close(done)
		following.Wait()
	}
}

func isSet(env []string, name string) bool {
	return slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") && entry != name+"=" })
}

// neededMemory counts the buffer twice, because sarama copies a batch to send
// it. It follows connections and partitions, or many of them would keep the
// collector running.
func neededMemory(c *config.Config, outsideBuffer int64) int64 {
	return baseMemory + 2*c.BufferMemory + outsideBuffer
}

func fullIndex(c *config.Config) int64 {
	if c.IdempotencyTopic == "" || c.Dev {
		return 0
	}
	return int64(c.IdempotencyMaxKeys) * receipts.BytesPerKey
}

func softLimit(c *config.Config, outsideBuffer, container int64) int64 {
	limit := container / 10 * 9
	if c.Dev {
		// The heap also holds the embedded broker's log, which has no bound.
		return limit
	}
	return min(limit, neededMemory(c, outsideBuffer))
}

// containerLimit is the memory limit of the process's cgroup, if it has one.
func containerLimit() int64 {
	limit, err := memlimit.FromCgroup()
	if err != nil || limit == 0 {
		return math.MaxInt64
	}
	return int64(min(limit, math.MaxInt64))
}
