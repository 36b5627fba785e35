package produce

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// A producer is retired well before sarama's counters run out.
const (
	// Sequence numbers have 31 bits, and sarama lets them go negative.
	recordsPerProducer = 1 << 30
	// Each refusal raises the epoch, which has 15 bits.
	refusalsPerProducer = 1 << 13
	// sarama keeps goroutines for every partition that it has ever seen.
	droppedFlightsAllowed = 64
)

// closedToFlights is the value of producer.boarded once it is closed.
const closedToFlights = -1

// A producer is one sarama AsyncProducer with connections of its own. Records
// go in through feed, and outcomes come out through their flights.
type producer struct {
	engine *Engine
	slot   *slot
	tasks  *tasks // stopped when the producer is closed
	sarama sarama.AsyncProducer

	retired  atomic.Bool
	boarded  atomic.Int32 // flights that have records
	refusals atomic.Int32
	// delivering is set by each success, and upkeep turns it into deliveredAt.
	delivering  atomic.Bool
	deliveredAt time.Time
	// partitionNumbers counts from 0 to the highest partition that was used.
	partitionNumbers atomic.Pointer[[]int32]

	// backedUp counts the flights in that retryState.
	backedUp atomic.Int32

	waitingMu      sync.Mutex
	waiting        []boarding // at most one for each lane
	stoppedFeeding bool
	wake           chan struct{}

	mu             sync.RWMutex
	flights        map[partitionID]*flight
	droppedFlights int
	links          map[string]*link
	pinned         []Memory // of recalled records that sarama still has
}

// newProducer waits for Kafka only at AcksAll, for a producer id.
func newProducer(ctx context.Context, s *slot) (*producer, error) {
	e := s.engine
	p := &producer{
		engine:  e,
		slot:    s,
		tasks:   newTasks(ctx),
		wake:    make(chan struct{}, 1),
		flights: map[partitionID]*flight{},
		links:   map[string]*link{},
	}
	p.partitionNumbers.Store(new([]int32))

	var mu sync.Mutex
	start := func(broker *sarama.Broker) error {
		started, err := sarama.NewAsyncProducerFromClient(&client{producer: p, idSource: broker})
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if p.sarama != nil {
			return started.Close()
		}
		p.sarama = started
		return nil
	}
	var err error
	if s.acks == AcksAll {
		limited, cancel := context.WithTimeout(ctx, e.view.timeout)
		defer cancel()
		_, err = e.control.race(limited, e.view.candidates(false), start)
	} else {
		err = start(nil)
	}
	if p.sarama == nil {
		p.tasks.stop()
		return nil, err
	}
	if !e.tasks.start(p.run) {
		_ = p.sarama.Close()
		return nil, context.Canceled
	}
	return p, nil
}

// run feeds sarama until the producer is closed, and then takes it apart.
func (p *producer) run(context.Context) {
	var reading sync.WaitGroup
	reading.Go(p.readSuccesses)
	reading.Go(p.readFailures)
	p.feed()

	// With the links cut and client.Leader failing, sarama drops what it has.
	p.tasks.stop()
	p.sarama.AsyncClose()
	p.mu.Lock()
	pinned := p.pinned
	p.pinned = nil
	p.mu.Unlock()
	for _, memory := range pinned {
		memory.Release()
	}
	p.tasks.wait()
	reading.Wait()
	for _, link := range p.allLinks() {
		_ = link.broker.Close()
	}
}

// retire has the producer replaced, and closed once no flight has records.
func (p *producer) retire() { p.retired.Store(true) }

func (p *producer) noteRefusal() {
	if p.refusals.Add(1) > refusalsPerProducer {
		p.retire()
	}
}

// board keeps the producer open until alight. It fails if it is closed.
func (p *producer) board() bool {
	for {
		n := p.boarded.Load()
		if n == closedToFlights {
			return false
		}
		if p.boarded.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

func (p *producer) alight() { p.boarded.Add(-1) }

// closeIfDone spares a retired producer that still delivers and has no
// successor yet, so that one partition's recall does not stop the others.
func (p *producer) closeIfDone(now time.Time) bool {
	const recently = time.Second
	if p.delivering.Swap(false) {
		p.deliveredAt = now
	}
	needed := p.slot.current.Load() == p && now.Sub(p.deliveredAt) < recently
	if !p.retired.Load() || needed || !p.boarded.CompareAndSwap(0, closedToFlights) {
		return false
	}
	p.tasks.stop()
	return true
}

// releaseOnClose is for a flight that has not yet called alight.
func (p *producer) releaseOnClose(memory Memory) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pinned = append(p.pinned, memory)
}

// newFlight returns nil if the partition's records were once recalled from
// this producer: sarama would send those first.
func (p *producer) newFlight(l *lane) *flight {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.flights[l.partitionID] != nil {
		return nil
	}
	numbers := countThrough(*p.partitionNumbers.Load(), l.number)
	p.partitionNumbers.Store(&numbers)
	f := &flight{lane: l, producer: p}
	p.flights[l.partitionID] = f
	return f
}

func (p *producer) flight(partition partitionID) *flight {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.flights[partition]
}

func (p *producer) allFlights() []*flight {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return slices.Collect(maps.Values(p.flights))
}

// dropFlight forgets the empty flight of a lane that is going away.
func (p *producer) dropFlight(f *flight) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.flights, f.lane.partitionID)
	if p.droppedFlights++; len(p.flights) == 0 || p.droppedFlights > len(p.flights)+droppedFlightsAllowed {
		p.retire()
	}
}

func (p *producer) link(address string) *link {
	p.mu.RLock()
	k := p.links[address]
	p.mu.RUnlock()
	if k != nil {
		return k
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.links[address] == nil {
		p.links[address] = newLink(p, address)
	}
	return p.links[address]
}

func (p *producer) allLinks() []*link {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return slices.Collect(maps.Values(p.links))
}

func (p *producer) watchLinks(now time.Time) {
	for _, link := range p.allLinks() {
		link.watch(now)
	}
}
