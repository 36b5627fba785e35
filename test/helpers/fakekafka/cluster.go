// Package fakekafka runs kfake brokers whose network and metadata a test can break.
package fakekafka

import (
	"crypto/tls"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/internal/devbroker/intercept"
)

// Cluster is a kfake cluster on loopback. Broker ids count from 0.
type Cluster struct {
	*kfake.Cluster
	t       testing.TB
	tls     *tls.Config
	Brokers []*Broker

	mu       sync.Mutex
	rewrites []*rewrite
	watcher  func(Batch)
	holdings []*Holding

	lostAnswers  sync.Map // its keys are kmsg.Keys
	droppedKinds sync.Map // its keys are kmsg.Keys

	requestLimit atomic.Int64
	oversized    atomic.Int64
	connections  atomic.Int64
}

// Batch is one partition's part of a produce request, as a broker received it.
type Batch struct {
	Broker    int
	Topic     string
	Partition int32
	Acks      int16
	Header    kmsg.RecordBatch
}

// Start runs a cluster until the test ends.
func Start(t testing.TB, brokers int, options ...kfake.Opt) *Cluster {
	t.Helper()
	return StartTLS(t, brokers, nil, options...)
}

// StartTLS is Start for brokers that speak TLS, unless config is nil.
func StartTLS(t testing.TB, brokers int, config *tls.Config, options ...kfake.Opt) *Cluster {
	t.Helper()
	c := &Cluster{t: t, tls: config}
	c.LimitRequests(intercept.DefaultRequestLimit)
	listen := func(string, string) (net.Listener, error) {
		b, err := newBroker(c, len(c.Brokers))
		c.Brokers = append(c.Brokers, b)
		return b, err
	}
	var err error
	if c.Cluster, err = kfake.NewCluster(append(options, kfake.NumBrokers(brokers), kfake.ListenFn(listen))...); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// Addrs lists the brokers' present addresses.
func (c *Cluster) Addrs() []string {
	var addresses []string
	for _, b := range c.Brokers {
		addresses = append(addresses, b.Addr().String())
	}
	return addresses
}

// Flag is the proxy's argument for this cluster.
func (c *Cluster) Flag() string { return "--brokers=" + strings.Join(c.Addrs(), ",") }

// AddTopic creates a topic whose partition p is led by broker p, in a cycle.
// Configs are written name=value.
func (c *Cluster) AddTopic(name string, partitions int, configs ...string) {
	c.t.Helper()
	values := map[string]string{}
	for _, config := range configs {
		key, value, _ := strings.Cut(config, "=")
		values[key] = value
	}
	if err := c.CreateTopic(name, int32(partitions), values); err != nil {
		c.t.Fatal(err)
	}
	for p := range partitions {
		c.MoveLeader(name, p, p%len(c.Brokers))
	}
}

// MoveLeader makes a broker the partition's leader.
func (c *Cluster) MoveLeader(topic string, partition, broker int) {
	if err := c.MoveTopicPartition(topic, int32(partition), int32(broker)); err != nil {
		c.t.Error(err)
	}
}

// SetAll puts every broker in one state.
func (c *Cluster) SetAll(state State) {
	for _, b := range c.Brokers {
		b.Set(state)
	}
}

// Refuse answers the next count produce requests for a topic with err; with a
// count of -1, all of them until undo is called.
func (c *Cluster) Refuse(topic string, err *kerr.Error, count int, partitions ...int32) (undo func()) {
	return c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: topic, Partitions: partitions, Err: err, Count: count}).Remove
}

// HideConfigs refuses to describe topics, as an ACL can.
func (c *Cluster) HideConfigs() {
	c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1})
}

// Depose leaves partitions, or the whole topic, without a leader.
func (c *Cluster) Depose(topic string, partitions ...int32) (undo func()) {
	stopRefusing := c.Refuse(topic, kerr.NotLeaderForPartition, -1, partitions...)
	stopRewriting := c.rewritePartitions(topic, func(p *kmsg.MetadataResponseTopicPartition) {
		if partitions == nil || slices.Contains(partitions, p.Partition) {
			p.Leader, p.ErrorCode = -1, kerr.LeaderNotAvailable.Code
		}
	})
	return func() {
		stopRefusing()
		stopRewriting()
	}
}

// LoseFollowers leaves each leader alone in sync, and refuses acks=all as Kafka
// would with a min.insync.replicas of 2.
func (c *Cluster) LoseFollowers(topic string) (undo func()) {
	refusing := c.Fault(intercept.NotEnoughReplicas(topic))
	stopRewriting := c.rewritePartitions(topic, func(p *kmsg.MetadataResponseTopicPartition) { p.ISR = []int32{p.Leader} })
	return func() {
		refusing.Remove()
		stopRewriting()
	}
}

func (c *Cluster) rewritePartitions(topic string, change func(*kmsg.MetadataResponseTopicPartition)) (undo func()) {
	return c.RewriteMetadata(func(response *kmsg.MetadataResponse) {
		for _, t := range response.Topics {
			for i := range t.Partitions {
				if *t.Topic == topic {
					change(&t.Partitions[i])
				}
			}
		}
	})
}

// RewriteMetadata changes every metadata answer until undo is called.
func (c *Cluster) RewriteMetadata(change func(*kmsg.MetadataResponse)) (undo func()) {
	return RewriteResponses(c, change)
}

// RecordBatches returns a function that lists the batches received from now on.
func (c *Cluster) RecordBatches() func() []Batch {
	var batches []Batch
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watcher = func(b Batch) { batches = append(batches, b) }
	return func() []Batch {
		c.mu.Lock()
		defer c.mu.Unlock()
		return slices.Clone(batches)
	}
}
