package produce

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// transactorClient is the cluster as one transactional producer sees it: the
// view, and connections that all close when its life ends. Unlike client it never
// waits for a partition, since a failed attempt is begun again as a whole.
type transactorClient struct {
	// Nil. A producer that commits no consumer's offsets calls only the methods below.
	sarama.Client
	life   context.Context
	engine *Engine
	config *sarama.Config
	// retried is set when sarama repeats a request.
	retried atomic.Bool

	mu               sync.Mutex
	coordinator      *sarama.Broker // nil until it is found
	leaders          map[string]*sarama.Broker
	partitionNumbers []int32
}

func newTransactorClient(life context.Context, e *Engine, id string) *transactorClient {
	return &transactorClient{life: life, engine: e, config: transactorConfig(life, e.control.config, e.settings, id), leaders: map[string]*sarama.Broker{}}
}

func (c *transactorClient) Config() *sarama.Config { return c.config }
func (c *transactorClient) Closed() bool           { return false }

// Partitions only has to hold each record's partition at its own index.
func (c *transactorClient) Partitions(name string) ([]int32, error) {
	topic, gone := c.engine.view.cached(name)
	if gone != nil {
		return nil, sarama.ErrUnknownTopicOrPartition
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.partitionNumbers) < len(topic.Partitions) {
		c.partitionNumbers = append(c.partitionNumbers, int32(len(c.partitionNumbers)))
	}
	return c.partitionNumbers, nil
}

func (c *transactorClient) RefreshMetadata(...string) error {
	c.retried.Store(true)
	c.engine.view.nudge()
	return nil
}

func (c *transactorClient) Leader(topic string, number int32) (*sarama.Broker, error) {
	address := c.engine.view.leader(partitionID{topic, number})
	if address == "" {
		return nil, sarama.ErrLeaderNotAvailable
	}
	c.mu.Lock()
	if c.leaders[address] == nil {
		c.leaders[address] = sarama.NewBroker(address)
	}
	broker := c.leaders[address]
	c.mu.Unlock()
	return c.open(broker)
}

func (c *transactorClient) TransactionCoordinator(id string) (*sarama.Broker, error) {
	c.mu.Lock()
	coordinator := c.coordinator
	c.mu.Unlock()
	if coordinator == nil {
		address, err := c.findCoordinator(id)
		if err != nil {
			return nil, err
		}
		coordinator = sarama.NewBroker(address)
		c.mu.Lock()
		c.coordinator = coordinator
		c.mu.Unlock()
	}
	return c.open(coordinator)
}

// RefreshTransactionCoordinator is called after sarama has closed the last one.
func (c *transactorClient) RefreshTransactionCoordinator(string) error {
	c.retried.Store(true)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.coordinator = nil
	return nil
}

func (c *transactorClient) coordinatorAddress() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.coordinator == nil {
		return ""
	}
	return c.coordinator.Addr()
}

func (c *transactorClient) findCoordinator(id string) (string, error) {
	e := c.engine
	ctx, cancel := context.WithTimeout(c.life, e.view.timeout)
	defer cancel()
	if ctx.Err() != nil {
		return "", sarama.ErrClosedClient
	}
	var first atomic.Pointer[sarama.FindCoordinatorResponse]
	if _, err := e.control.race(ctx, e.view.candidates(true), func(broker *sarama.Broker) error {
		response, err := broker.FindCoordinator(&sarama.FindCoordinatorRequest{Version: 1, CoordinatorKey: id, CoordinatorType: sarama.CoordinatorTransaction})
		if err == nil {
			first.CompareAndSwap(nil, response)
		}
		return err
	}); err != nil {
		return "", err
	}
	switch response := first.Load(); {
	case response.Err != sarama.ErrNoError:
		if e.transactors.refusal(response.Err) != nil {
			// sarama would go on asking for a long time.
			e.transactors.lastBuild.Store(&failedBuild{response.Err, time.Now()})
		}
		return "", response.Err
	case response.Coordinator == nil || e.health.avoided()[response.Coordinator.Addr()]:
		return "", sarama.ErrConsumerCoordinatorNotAvailable
	default:
		return response.Coordinator.Addr(), nil
	}
}

func (c *transactorClient) open(broker *sarama.Broker) (*sarama.Broker, error) {
	if c.life.Err() != nil {
		return nil, sarama.ErrClosedClient
	}
	err := c.engine.control.open(c.life, broker, func(socket net.Conn, err error) (net.Conn, error) {
		if err == nil {
			context.AfterFunc(c.life, func() { _ = socket.Close() })
		}
		return socket, err
	})
	if errors.Is(err, sarama.ErrAlreadyConnected) {
		err = nil
	}
	return broker, err
}

// closeConnections is for after sarama has stopped.
func (c *transactorClient) closeConnections() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, broker := range c.leaders {
		_ = broker.Close()
	}
	if c.coordinator != nil {
		_ = c.coordinator.Close()
	}
}
