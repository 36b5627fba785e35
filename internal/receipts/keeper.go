// Package receipts makes a request with an Idempotency-Key commit once, with no
// store but a Kafka topic. A request's records and a receipt for its key commit in
// one transaction, and every replica follows the topic to keep an index of keys.
//
// guard.go is the protocol, shard.go the index, and format.go what is stored.
package receipts

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"ackgate/internal/produce"
)

// Settings are a Keeper's choices. docs/settings.md explains them.
type Settings struct {
	Topic   string
	Window  time.Duration
	MaxKeys int64
}

// keep allows for replicas whose clocks differ.
func (s Settings) keep() time.Duration { return s.Window + min(s.Window/10, 5*time.Minute) }

const (
	// BytesPerKey is the most memory that a key takes in the index.
	BytesPerKey = 80

	roundInterval = 250 * time.Millisecond
	// How often the topic's settings are checked while they are good, and while not.
	checkInterval, recheckInterval = 30 * time.Second, time.Second
)

// Keeper follows the receipts topic. It is safe for concurrent use.
type Keeper struct {
	settings Settings
	engine   *produce.Engine
	log      *zap.Logger
	replays  prometheus.Counter

	life    context.Context
	stop    context.CancelFunc
	stopped chan struct{}
	state   atomic.Pointer[state]
}

// A state is what keyed requests meet. It never changes.
type state struct {
	index *index // nil until the topic is known
	// obstacle has a Cause if it is worth waiting out.
	obstacle *produce.Error
	replaced chan struct{}
}

// Start does not wait for Kafka. The caller must Close the Keeper.
func Start(settings Settings, engine *produce.Engine, log *zap.Logger, registry prometheus.Registerer) *Keeper {
	k := &Keeper{settings: settings, engine: engine, log: log.With(zap.String("topic", settings.Topic)), stopped: make(chan struct{})}
	k.life, k.stop = context.WithCancel(context.Background())
	k.state.Store(&state{replaced: make(chan struct{}), obstacle: &produce.Error{
		Code: produce.Unavailable, Cause: produce.BrokerUnreachable, Detail: "Kafka has not described the receipts topic yet; check --brokers",
	}})

	factory := promauto.With(registry)
	gauge := func(name, help string, value func() int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	gauge("ackgate_idempotency_keys", "Keys in the index, which are those of all replicas.", k.Keys)
	gauge("ackgate_idempotency_keys_limit", "The number of keys from which new ones are refused (--idempotency-max-keys).", func() int64 { return settings.MaxKeys })
	gauge("ackgate_idempotency_ready", "1 if the receipts topic is fit for use and its keys have been read, otherwise 0.", func() int64 {
		if s := k.state.Load(); s.obstacle != nil || !s.index.isLoaded() || s.index.mixed() != nil {
			return 0
		}
		return 1
	})
	k.replays = factory.NewCounter(prometheus.CounterOpts{Name: "ackgate_idempotency_replays_total", Help: "Keyed requests that were given an earlier request's results."})
	go k.run()
	return k
}

// Close works on a nil Keeper too.
func (k *Keeper) Close() {
	if k != nil {
		k.stop()
		<-k.stopped
	}
}

// Topic is the receipts topic's name.
func (k *Keeper) Topic() string { return k.settings.Topic }

// Keys is the size of the index. It is 0 for a nil Keeper.
func (k *Keeper) Keys() int64 {
	if k != nil {
		if x := k.state.Load().index; x != nil {
			return x.keys.Load()
		}
	}
	return 0
}

func unavailable(format string, args ...any) *produce.Error {
	return &produce.Error{Code: produce.KeysUnavailable, Detail: fmt.Sprintf(format, args...)}
}

// awaitIndex returns an index that is loaded, or why there is none.
func (k *Keeper) awaitIndex(ctx context.Context) (*index, *produce.Error) {
	for {
		s := k.state.Load()
		var loaded chan struct{}
		switch x := s.index; {
		case s.obstacle != nil && s.obstacle.Cause == "":
			return nil, s.obstacle
		case s.obstacle != nil || x.life.Err() != nil:
		case x.isLoaded():
			return x, x.mixed()
		default:
			loaded = x.loaded
		}
		select {
		case <-loaded:
		case <-s.replaced:
		case <-ctx.Done():
			if s.obstacle != nil {
				return nil, s.obstacle
			}
			return nil, &produce.Error{Code: produce.Unavailable, Cause: produce.BrokerSlow,
				Detail: fmt.Sprintf("this proxy is still reading the keys in topic %q; send again, and check that each of its partitions has a leader", k.settings.Topic)}
		}
	}
}

func (k *Keeper) run() {
	defer close(k.stopped)
	w := watch{Keeper: k}
	defer w.dropIndex()
	tick := time.NewTicker(roundInterval)
	defer tick.Stop()
	for {
		obstacle := w.round(time.Now())
		if k.life.Err() != nil {
			return
		}
		k.publish(w.index, obstacle)
		select {
		case <-tick.C:
		case <-k.life.Done():
		}
	}
}

func (k *Keeper) publish(x *index, obstacle *produce.Error) {
	old := k.state.Load()
	same := old.obstacle == obstacle || old.obstacle != nil && obstacle != nil && old.obstacle.Detail == obstacle.Detail
	if same && old.index == x {
		return
	}
	if !same && obstacle != nil && obstacle.Cause == "" {
		k.log.Error("requests with an Idempotency-Key are refused", zap.Error(obstacle))
	}
	k.state.Store(&state{index: x, obstacle: obstacle, replaced: make(chan struct{})})
	close(old.replaced)
}
