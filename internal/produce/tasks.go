package produce

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// tasks owns a set of goroutines that stop together.
type tasks struct {
	ctx     context.Context
	cancel  context.CancelFunc
	mu      sync.Mutex
	running sync.WaitGroup
}

func newTasks(parent context.Context) *tasks {
	ctx, cancel := context.WithCancel(parent)
	return &tasks{ctx: ctx, cancel: cancel}
}

// start runs task, unless the set has been stopped.
func (t *tasks) start(task func(context.Context)) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		return false
	}
	t.running.Go(func() { task(t.ctx) })
	return true
}

func (t *tasks) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cancel()
}

// wait is for after stop.
func (t *tasks) wait() { t.running.Wait() }

// A broadcast wakes everyone who waits for a change. To miss none, call next
// first and look at the state second.
type broadcast struct{ current atomic.Pointer[chan struct{}] }

func newBroadcast() *broadcast {
	b, first := &broadcast{}, make(chan struct{})
	b.current.Store(&first)
	return b
}

// next returns a channel that the next announce closes.
func (b *broadcast) next() <-chan struct{} { return *b.current.Load() }

func (b *broadcast) announce() {
	fresh := make(chan struct{})
	close(*b.current.Swap(&fresh))
}

// signal wakes the one reader of a one-slot channel, and never blocks. The
// channel may be nil.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// pause waits for d or for wake, which may be nil. It reports false if ctx
// ended.
func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
