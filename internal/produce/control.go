package produce

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

const (
	// raceAfter is how long a broker may be silent before the next is asked too.
	raceAfter = 150 * time.Millisecond
	// lapInterval is how long all may be silent before they are dialled anew.
	lapInterval = time.Second

	idlePerBroker = 2
)

// control makes every request that is not a write. Each call has a connection
// to itself, so none waits behind another or behind records.
type control struct {
	config  *sarama.Config
	dialing atomic.Int32

	mu     sync.Mutex
	idle   map[string][]*controlConn
	closed bool
}

type controlConn struct {
	broker *sarama.Broker
	abort  context.CancelFunc // closes the socket, even in mid-call
	dialed atomic.Bool
}

func newControl(config *sarama.Config) *control {
	return &control{config: config, idle: map[string][]*controlConn{}}
}

// call runs use with a connection to address. It returns promptly when ctx
// ends, with errSilent if the broker had accepted the connection.
func (c *control) call(ctx context.Context, address string, use func(*sarama.Broker) error) error {
	for {
		conn, reused := c.takeIdle(address)
		if !reused {
			conn = c.open(address)
		}
		stop := context.AfterFunc(ctx, conn.abort)
		err := use(conn.broker)
		if stop() && err == nil {
			c.keepIdle(conn)
			return nil
		}
		conn.close()
		_, fromKafka := errors.AsType[sarama.KError](err)
		switch {
		case err != nil && ctx.Err() != nil && conn.dialed.Load():
			return errSilent
		case err == nil || ctx.Err() != nil || fromKafka || !reused:
			return err
		}
		// The broker may have closed the connection while it was idle.
	}
}

func (c *control) open(address string) *controlConn {
	life, abort := context.WithCancel(context.Background())
	conn := &controlConn{broker: sarama.NewBroker(address), abort: abort}
	// Open fails only for a config that New refused, or when called twice. A
	// failed dial shows in the first request.
	_ = conn.broker.Open(withDialer(c.config, func(network, address string) (net.Conn, error) {
		c.dialing.Add(1)
		defer c.dialing.Add(-1)
		socket, err := brokerDialer.DialContext(life, network, address)
		if err == nil {
			conn.dialed.Store(true)
			context.AfterFunc(life, func() { _ = socket.Close() })
		}
		return socket, err
	}))
	return conn
}

// silence is the reason why calls in progress have no answer yet.
func (c *control) silence() error {
	if c.dialing.Load() > 0 {
		return errDialing
	}
	return errSilent
}

func (conn *controlConn) close() {
	conn.abort()
	_ = conn.broker.Close()
}

func (c *control) takeIdle(address string) (*controlConn, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	idle := c.idle[address]
	if len(idle) == 0 {
		return nil, false
	}
	c.idle[address] = idle[:len(idle)-1]
	return idle[len(idle)-1], true
}

func (c *control) keepIdle(conn *controlConn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if address := conn.broker.Addr(); !c.closed && len(c.idle[address]) < idlePerBroker {
		c.idle[address] = append(c.idle[address], conn)
	} else {
		conn.close()
	}
}

// keepOnly closes the idle connections to every other address.
func (c *control) keepOnly(addresses []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for address, idle := range c.idle {
		if slices.Contains(addresses, address) {
			continue
		}
		for _, conn := range idle {
			conn.close()
		}
		delete(c.idle, address)
	}
}

func (c *control) close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.keepOnly(nil)
}

// race runs use at the addresses in turn until one succeeds, and returns that
// address. It moves on when a call fails or is slow, without giving up on a
// slow one, so use may run at several brokers at once and succeed at more than
// one. No call is still running when race returns.
func (c *control) race(ctx context.Context, addresses []string, use func(*sarama.Broker) error) (string, error) {
	type answer struct {
		address string
		err     error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan answer)
	next := time.NewTimer(0)
	defer next.Stop()

	var winner string
	var failure error
	for started, running := 0, 0; ; {
		select {
		case <-next.C:
			if ctx.Err() != nil && started > 0 {
				break
			}
			address := addresses[started%len(addresses)]
			go func() { answers <- answer{address, c.call(ctx, address, use)} }()
			started, running = started+1, running+1
			if started%len(addresses) == 0 {
				next.Reset(lapInterval)
			} else {
				next.Reset(raceAfter)
			}
		case a := <-answers:
			running--
			switch {
			case a.err == nil && winner == "":
				winner = a.address
				cancel()
			case a.err != nil:
				failure = a.err
				if started%len(addresses) != 0 {
					next.Reset(0)
				}
			}
		}
		if running == 0 && winner != "" {
			return winner, nil
		}
		if running == 0 && (ctx.Err() != nil || started%len(addresses) == 0) {
			return "", failure
		}
	}
}
