package produce

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

const (
	probeTimeout  = time.Second
	probeInterval = 250 * time.Millisecond
)

// health knows which brokers are in trouble, long before Kafka moves their
// partitions. Links report trouble, and a probe watches for its end.
type health struct {
	control *control
	view    *view
	tasks   *tasks

	snapshot atomic.Pointer[map[string]bool]

	mu      sync.Mutex
	brokers map[string]*brokerHealth
}

type brokerHealth struct {
	troubledAt time.Time
	probing    bool
	down       bool      // the last probe failed
	backAt     time.Time // when a probe first succeeded after that
}

func newHealth(control *control, view *view, tasks *tasks) *health {
	h := &health{control: control, view: view, tasks: tasks, brokers: map[string]*brokerHealth{}}
	h.snapshot.Store(new(map[string]bool))
	return h
}

// avoided is the set of addresses in trouble. It must not be changed.
func (h *health) avoided() map[string]bool { return *h.snapshot.Load() }

// report notes that a link to address is failing or stalled. It returns when
// the broker last came back from not answering at all, or the zero time.
func (h *health) report(address string, now time.Time) (backAt time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.watched(address)
	b.troubledAt = now
	return b.backAt
}

// isDown reports whether a broker's last probe failed. One that is avoided may
// only be slow.
func (h *health) isDown(address string) bool {
	if !h.avoided()[address] {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.brokers[address] != nil && h.brokers[address].down
}

// probe has a broker avoided only if it turns out not to answer.
func (h *health) probe(address string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watched(address)
}

func (h *health) watched(address string) *brokerHealth {
	b := h.brokers[address]
	if b == nil {
		b = &brokerHealth{}
		h.brokers[address] = b
	}
	if !b.probing {
		b.probing = true
		h.tasks.start(func(ctx context.Context) { h.probeUntilUp(ctx, address, b) })
	}
	return b
}

func (h *health) probeUntilUp(ctx context.Context, address string, b *brokerHealth) {
	for again := true; again; {
		h.view.nudge()
		limited, cancel := context.WithTimeout(ctx, probeTimeout)
		err := h.control.call(limited, address, func(broker *sarama.Broker) error {
			_, err := broker.ApiVersions(&sarama.ApiVersionsRequest{})
			return err
		})
		cancel()

		h.mu.Lock()
		if b.down && err == nil {
			b.backAt = time.Now()
		}
		b.down = err != nil
		h.mu.Unlock()
		again = pause(ctx, probeInterval, nil) && err != nil && slices.Contains(h.view.candidates(false), address)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	b.probing, b.down = false, false
}

func (h *health) publish(now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.brokers) == 0 {
		return
	}
	avoided := map[string]bool{}
	for address, b := range h.brokers {
		if b.down || now.Sub(b.troubledAt) < 2*upkeepInterval {
			avoided[address] = true
		} else if !b.probing {
			delete(h.brokers, address)
		}
	}
	h.snapshot.Store(&avoided)
}
