package produce

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// leadersPerTransaction is how often a partition may look for its leader in one
// transaction, which is enough for one that has moved and a connection that died
// while it was idle.
const leadersPerTransaction = 3

// transactorClient is the cluster as one transactional producer sees it: the view,
// and connections of its own. It is cut off at the first failure.
type transactorClient struct {
	// Nil. A producer that commits no consumer's offsets calls only the methods below.
	sarama.Client
	engine *Engine
	config *sarama.Config
	life   context.Context
	cut    context.CancelFunc // closes its connections, and lets it open no more

	failing  sync.Once
	failed   chan struct{}
	failure  *writeFailure // once failed is closed
	unparked chan struct{}
	// repeated is set when a request may have a copy on its way, which would act on
	// the next transaction of this epoch.
	repeated atomic.Bool
	writing  atomic.Bool  // and not ending the transaction
	asking   atomic.Int32 // requests that wait for the coordinator

	mu               sync.Mutex
	coordinator      *sarama.Broker // nil until it is found
	leaders          map[string]*sarama.Broker
	partitionNumbers []int32
	attached         map[partitionID]string // the leader that sarama was last given
	// Of the present transaction. The coordinator's setback is that of the zero partition.
	searches map[partitionID]int
	setbacks map[partitionID]error
}

func newTransactorClient(ctx context.Context, e *Engine, id string) *transactorClient {
	c := &transactorClient{
		engine: e, failed: make(chan struct{}), unparked: make(chan struct{}),
		leaders: map[string]*sarama.Broker{}, attached: map[partitionID]string{}, searches: map[partitionID]int{}, setbacks: map[partitionID]error{},
	}
	c.life, c.cut = context.WithCancel(ctx)
	c.config = transactorConfig(e.control.config, e.settings, id, c.coordinatorPause)
	return c
}

// fail keeps the first reason.
func (c *transactorClient) fail(partition partitionID, err error) {
	c.failing.Do(func() {
		c.failure = &writeFailure{partition, err}
		close(c.failed)
		c.cut()
	})
}

func (c *transactorClient) hasFailed() bool {
	select {
	case <-c.failed:
		return true
	default:
		return false
	}
}

// expect begins a transaction's count of setbacks.
func (c *transactorClient) expect(partitions []partitionID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.searches)
	clear(c.setbacks)
	for _, partition := range partitions {
		c.partitionNumbers = countThrough(c.partitionNumbers, partition.number)
	}
}

func (c *transactorClient) noteSetback(partition partitionID, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setbacks[partition] = err
}

// isSpent reports whether the next transaction needs another producer.
func (c *transactorClient) isSpent() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.repeated.Load() || c.hasFailed() || len(c.attached) > partitionsPerTransactor
}

// isBehind reports whether sarama would first try a broker that no longer leads one
// of the partitions, and may be silent.
func (c *transactorClient) isBehind(partitions []partitionID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(partitions, func(partition partitionID) bool {
		address, known := c.attached[partition]
		return known && address != c.engine.view.leader(partition)
	})
}

func (c *transactorClient) asksCoordinator() bool { return c.asking.Load() > 0 }

func (c *transactorClient) Config() *sarama.Config { return c.config }
func (c *transactorClient) Closed() bool           { return false }

// Partitions only has to hold each record's partition at its own index.
func (c *transactorClient) Partitions(string) ([]int32, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.partitionNumbers, nil
}

func (c *transactorClient) RefreshMetadata(...string) error {
	c.repeated.Store(true)
	c.engine.view.nudge()
	return nil
}

// Leader parks its caller once the transaction has failed, and gives an error only
// when the producer is being closed.
func (c *transactorClient) Leader(topic string, number int32) (*sarama.Broker, error) {
	partition := partitionID{topic, number}
	address := c.engine.view.leader(partition)
	c.mu.Lock()
	c.searches[partition]++
	c.attached[partition] = address
	searches, setback := c.searches[partition], c.setbacks[partition]
	if c.leaders[address] == nil {
		c.leaders[address] = sarama.NewBroker(address)
	}
	broker := c.leaders[address]
	c.mu.Unlock()

	switch {
	case c.life.Err() != nil:
	case address == "":
		c.fail(partition, sarama.ErrLeaderNotAvailable)
	case c.engine.health.isDown(address):
		c.fail(partition, errSilent)
	case searches > leadersPerTransaction:
		c.engine.control.suspect(address)
		c.engine.health.probe(address)
		c.fail(partition, cmp.Or(setback, errConnectionsFail))
	default:
		return broker, c.open(broker, false)
	}
	<-c.unparked
	return nil, sarama.ErrClosedClient
}

var errConnectionsFail = errors.New("its connections fail")

func (c *transactorClient) TransactionCoordinator(id string) (*sarama.Broker, error) {
	c.mu.Lock()
	coordinator := c.coordinator
	c.mu.Unlock()
	if coordinator == nil {
		address, err := c.findCoordinator(id)
		if err != nil {
			c.noteSetback(partitionID{}, err)
			return nil, err
		}
		coordinator = sarama.NewBroker(address)
		c.mu.Lock()
		c.coordinator = coordinator
		c.mu.Unlock()
	}
	return coordinator, c.open(coordinator, true)
}

// RefreshTransactionCoordinator is called after sarama has closed the last one.
func (c *transactorClient) RefreshTransactionCoordinator(string) error {
	c.repeated.Store(true)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.coordinator = nil
	return nil
}

// coordinatorPause comes after each failed request to the coordinator. After the
// last, a write does not begin again, since another producer may have a coordinator.
func (c *transactorClient) coordinatorPause(retries, most int) time.Duration {
	c.mu.Lock()
	setback := c.setbacks[partitionID{}]
	c.mu.Unlock()
	if retries == most && c.writing.Load() {
		c.fail(partitionID{}, cmp.Or(setback, errConnectionsFail))
	}
	if c.life.Err() != nil || c.engine.transactors.refusal(setback) != nil {
		return 0
	}
	return min(time.Millisecond+time.Duration(retries*retries)*time.Millisecond/4, 100*time.Millisecond)
}

func (c *transactorClient) findCoordinator(id string) (string, error) {
	e := c.engine
	ctx, cancel := context.WithTimeout(c.life, e.view.timeout)
	defer cancel()
	if ctx.Err() != nil {
		return "", sarama.ErrClosedClient
	}
	response, _, err := firstAnswer(ctx, e.control, e.view.candidates(true), func(broker *sarama.Broker) (*sarama.FindCoordinatorResponse, error) {
		return broker.FindCoordinator(&sarama.FindCoordinatorRequest{Version: 1, CoordinatorKey: id, CoordinatorType: sarama.CoordinatorTransaction})
	})
	switch {
	case err != nil:
		return "", err
	case response.Err != sarama.ErrNoError:
		return "", response.Err
	case response.Coordinator == nil || e.health.isDown(response.Coordinator.Addr()):
		return "", sarama.ErrConsumerCoordinatorNotAvailable
	default:
		return response.Coordinator.Addr(), nil
	}
}

// open leaves a failed dial to show in the first request.
func (c *transactorClient) open(broker *sarama.Broker, isCoordinator bool) error {
	err := c.engine.control.open(c.life, broker, func(socket net.Conn, err error) (net.Conn, error) {
		if err != nil {
			return nil, err
		}
		return newRefusalTap(c, socket, broker.Addr(), isCoordinator), nil
	})
	if errors.Is(err, sarama.ErrAlreadyConnected) {
		return nil
	}
	return err
}

// closeConnections is for after sarama has stopped.
func (c *transactorClient) closeConnections() {
	c.mu.Lock()
	brokers := append(slices.Collect(maps.Values(c.leaders)), c.coordinator)
	c.mu.Unlock()
	for _, broker := range brokers {
		if broker != nil {
			_ = broker.Close()
		}
	}
}
