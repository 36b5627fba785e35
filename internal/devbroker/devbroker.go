// Package devbroker runs the embedded, in-memory Kafka behind --dev, and makes it misbehave on
// request. docs/dev.md says what a caller sees during each fault.
//
//	devbroker.go  starts the broker, and changes its fault
//	fault.go      the faults
//	listener.go   its connections
//	filter.go     what each fault does to a connection's requests
//	replicas.go   how topics are described while they are below min.insync.replicas
package devbroker

import (
	"fmt"
	"net"
	"sync"

	"github.com/twmb/franz-go/pkg/kfake"

	"ackgate/internal/devbroker/intercept"
)

// Settings are a Broker's choices.
type Settings struct {
	// Partitions is the number of partitions of a topic that is created on first use.
	Partitions int
	// ReceiptsTopic is --idempotency-topic, and may be empty.
	ReceiptsTopic string
}

// A Broker is one kfake broker on loopback. It is safe for concurrent use.
type Broker struct {
	settings Settings
	cluster  *kfake.Cluster

	mu    sync.Mutex
	fault Fault
	// refusal makes kfake refuse acks=all. It is nil unless the fault is BelowMinISR.
	refusal *kfake.FaultHandle
	// hidesReceipts is set once LoseAcks has met a commit. filterCommit says why.
	hidesReceipts bool
	// clients has the open connections.
	clients map[*client]struct{}
}

// Start runs a broker on a free loopback port. It creates a topic when a client asks for one.
func Start(settings Settings) (*Broker, error) {
	b := &Broker{settings: settings, fault: None, clients: map[*client]struct{}{}}
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.AllowAutoTopicCreation(),
		kfake.DefaultNumPartitions(settings.Partitions),
		kfake.ListenFn(b.listen),
	)
	if err != nil {
		return nil, fmt.Errorf("starting the embedded broker: %w", err)
	}
	b.cluster = cluster
	return b, nil
}

func (b *Broker) listen(network, address string) (net.Listener, error) {
	socket, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	return &listener{Listener: socket, broker: b}, nil
}

// Address returns the broker's host and port, which no fault changes.
func (b *Broker) Address() string { return b.cluster.ListenAddrs()[0] }

// Close stops the broker, whose records are then gone.
func (b *Broker) Close() { b.cluster.Close() }

// Fault returns the present fault.
func (b *Broker) Fault() Fault {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.fault
}

// SetFault ends the present fault and begins another, which applies to every request that arrives
// after it returns. It never removes a stored record.
func (b *Broker) SetFault(fault Fault) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fault = fault
	b.hidesReceipts = false

	if fault == BelowMinISR && b.refusal == nil {
		b.refusal = b.cluster.Fault(intercept.NotEnoughReplicas(""))
	}
	if fault != BelowMinISR && b.refusal != nil {
		b.refusal.Remove()
		b.refusal = nil
	}

	// A client whose request was dropped would wait until its own timeout. Closing its connection
	// lets it try again at once.
	for c := range b.clients {
		if fault == Down || c.isStalled {
			_ = c.socket.Close()
		}
	}
}
