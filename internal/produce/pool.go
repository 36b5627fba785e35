package produce

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"go.uber.org/zap"
)

// buildInterval is the least time between two producers of one slot. Brokers
// remember each producer id for a day.
const buildInterval = 200 * time.Millisecond

// pool holds the producers: a fixed number of slots for each level, and the
// retired producers that still have records.
type pool struct {
	slots [acksLevels][]*slot

	mu        sync.Mutex
	producers map[*producer]struct{}
}

// A slot builds its producer when it is first needed, and another when that
// one is retired.
type slot struct {
	engine  *Engine
	acks    Acks
	config  *sarama.Config
	current atomic.Pointer[producer]

	mu       sync.Mutex
	building bool
	builtAt  time.Time
	err      error // of the last build
}

func newPool(e *Engine) *pool {
	p := &pool{producers: map[*producer]struct{}{}}
	for acks := range acksLevels {
		config := producerConfig(e.control.config, e.settings, acks)
		for range e.settings.PoolSize {
			p.slots[acks] = append(p.slots[acks], &slot{engine: e, acks: acks, config: config})
		}
	}
	return p
}

// slotFor always gives a partition the same slot. It hashes the number, since
// Kafka deals partitions to brokers in turn and a plain remainder could give
// each slot one broker.
func (p *pool) slotFor(key laneKey) *slot {
	slots := p.slots[key.acks]
	mixed := uint64(crc32.ChecksumIEEE([]byte(key.topic))+uint32(key.number)) * 0x9e3779b97f4a7c15
	return slots[(mixed>>32)*uint64(len(slots))>>32]
}

// upkeep looks after every producer's links, and closes the retired ones that
// have no records left.
func (p *pool) upkeep(now time.Time) {
	p.mu.Lock()
	producers := slices.Collect(maps.Keys(p.producers))
	p.mu.Unlock()
	for _, producer := range producers {
		if !producer.closeIfDone(now) {
			producer.watchLinks(now)
			continue
		}
		producer.slot.current.CompareAndSwap(producer, nil)
		p.mu.Lock()
		delete(p.producers, producer)
		p.mu.Unlock()
	}
}

// producer never waits. It returns nil until there is one, with the error of a
// build that has just failed. A retired producer serves until it is replaced.
func (s *slot) producer(now time.Time) (*producer, error) {
	p := s.current.Load()
	if p != nil && !p.retired.Load() {
		return p, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.building && now.Sub(s.builtAt) >= buildInterval {
		s.building = s.engine.tasks.start(s.build)
	}
	if p != nil || s.building {
		return p, nil
	}
	return nil, s.err
}

// state is like producer, but starts nothing.
func (s *slot) state() (*producer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current.Load(), s.err
}

func (s *slot) build(ctx context.Context) {
	e := s.engine
	p, err := newProducer(ctx, s)
	if err == nil {
		e.pool.mu.Lock()
		e.pool.producers[p] = struct{}{}
		e.pool.mu.Unlock()
		s.current.Store(p)
	}
	s.mu.Lock()
	if err != nil && s.err == nil && ctx.Err() == nil {
		e.log.Warn("cannot start a producer", zap.Stringer("acks", s.acks), zap.Error(err))
	}
	s.building, s.builtAt, s.err = false, time.Now(), err
	s.mu.Unlock()
	e.changes.announce()
}
