package produce

import (
	"sync"
	"time"

	"github.com/IBM/sarama"
)

// client is the cluster as one sarama producer sees it: the view, and the
// producer's own links. sarama's own client fetches metadata inside the loop
// that serves a broker, perhaps from a stalled one, and after three errors
// sarama shuts a partition out for ten seconds. This one never does either.
type client struct {
	// Nil. A producer without transactions calls only the methods below.
	sarama.Client
	producer *producer
	idSource *sarama.Broker
	asked    sync.Map // the partitions that Leader was called for
}

func (c *client) Config() *sarama.Config { return c.producer.slot.config }
func (c *client) Closed() bool           { return false }

// LeastLoadedBroker is called once, for the producer id.
func (c *client) LeastLoadedBroker() *sarama.Broker { return c.idSource }

// Partitions only has to hold each record's partition at its own index.
func (c *client) Partitions(string) ([]int32, error) {
	return *c.producer.partitionNumbers.Load(), nil
}

// countThrough extends 0, 1, 2 and so on until it holds last.
func countThrough(numbers []int32, last int32) []int32 {
	for int(last) >= len(numbers) {
		numbers = append(numbers, int32(len(numbers)))
	}
	return numbers
}

func (c *client) RefreshMetadata(...string) error {
	c.producer.engine.view.nudge()
	return nil
}

// Leader is called before a partition's first attempt and before each retry,
// in a goroutine that serves no other partition. It waits until an attempt is
// due and has a chance, and fails only when the producer is closed.
func (c *client) Leader(topic string, number int32) (*sarama.Broker, error) {
	p, partition := c.producer, partitionID{topic, number}
	f := p.flight(partition)
	_, retry := c.asked.LoadOrStore(partition, nil)
	if f != nil {
		f.addParked(1, retry)
		defer f.addParked(-1, false)
	}
	for p.tasks.ctx.Err() == nil {
		changed, now := p.engine.changes.next(), time.Now()
		address, wait := p.engine.view.leader(partition), upkeepInterval
		if f != nil {
			address, wait = f.nextAttempt(now)
		}
		if address != "" {
			if link := p.link(address); link.open(now) {
				return link.broker, nil
			}
		}
		pause(p.tasks.ctx, wait, changed)
	}
	return nil, sarama.ErrClosedClient
}
