package fakekafka

import (
	"crypto/tls"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// State is how a broker treats its connections.
type State int

const (
	// Up serves.
	Up State = iota
	// Killed resets every connection, old and new.
	Killed
	// Stalled keeps its sockets open and does nothing, like a stopped process.
	// When it is Up again it serves the requests that were waiting.
	Stalled
	// Mute carries out writes and never answers them. It answers the rest.
	Mute
	// Unplugged drops every request. A connection that lost one stays open and
	// silent for good.
	Unplugged
)

// Broker is the listener under one kfake broker.
type Broker struct {
	cluster  *Cluster
	id       int
	accepted chan net.Conn
	closed   chan struct{}
	delay    atomic.Int64

	mu       sync.Mutex
	changed  *sync.Cond
	state    State
	listener net.Listener
	conns    map[*client]struct{}
}

func newBroker(c *Cluster, id int) (*Broker, error) {
	b := &Broker{cluster: c, id: id, accepted: make(chan net.Conn), closed: make(chan struct{}), conns: map[*client]struct{}{}}
	b.changed = sync.NewCond(&b.mu)
	return b, b.Relocate()
}

// Relocate moves the broker to a new port, and drops its connections.
func (b *Broker) Relocate() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	b.mu.Lock()
	old := b.listener
	b.listener = listener
	b.mu.Unlock()
	if old != nil {
		_ = old.Close()
	}
	b.DropConnections()
	go b.acceptFrom(listener)
	return nil
}

func (b *Broker) acceptFrom(listener net.Listener) {
	for {
		socket, err := listener.Accept()
		if err != nil {
			return
		}
		if b.cluster.tls != nil {
			socket = tls.Server(socket, b.cluster.tls)
		}
		b.cluster.connections.Add(1)
		c := newClient(socket, b)
		b.mu.Lock()
		killed := b.state == Killed
		b.conns[c] = struct{}{}
		b.mu.Unlock()
		if killed {
			_ = c.Close()
			continue
		}
		select {
		case b.accepted <- c:
		case <-b.closed:
			_ = c.Close()
		}
	}
}

// Set changes the broker's state.
func (b *Broker) Set(state State) {
	b.mu.Lock()
	b.state = state
	b.changed.Broadcast()
	b.mu.Unlock()
	if state == Killed {
		b.DropConnections()
	}
}

// Delay holds back each answer to a write.
func (b *Broker) Delay(d time.Duration) { b.delay.Store(int64(d)) }

// DropConnections closes the connections that are open now.
func (b *Broker) DropConnections() {
	b.mu.Lock()
	conns := slices.Collect(maps.Keys(b.conns))
	b.mu.Unlock()
	for _, c := range conns {
		_ = c.Close()
	}
}

// running waits while the broker is Stalled, and returns its state after that.
func (b *Broker) running() State {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.state == Stalled {
		b.changed.Wait()
	}
	return b.state
}

// Accept is for kfake.
func (b *Broker) Accept() (net.Conn, error) {
	select {
	case c := <-b.accepted:
		return c, nil
	case <-b.closed:
		return nil, net.ErrClosed
	}
}

// Addr is the present address, which kfake advertises.
func (b *Broker) Addr() net.Addr {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.listener.Addr()
}

// Close is for kfake, which calls it more than once.
func (b *Broker) Close() error {
	b.Set(Killed)
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-b.closed:
	default:
		close(b.closed)
	}
	return b.listener.Close()
}
