package produce

import (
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
	connector
	suspect func(address string) // hears of each broker that failed a call
	dialing atomic.Int32

	mu            sync.Mutex
	idle          map[string][]*controlConn
	closed        bool
	refusedLogins map[string]refusedLogin
}

type refusedLogin struct {
	err error
	at  time.Time
}

type controlConn struct {
	broker *sarama.Broker
	abort  context.CancelFunc // closes the socket, even in mid-call
	dialed atomic.Bool
}

func newControl(connections connector, suspect func(address string)) *control {
	return &control{connector: connections, suspect: suspect, refusedLogins: map[string]refusedLogin{}, idle: map[string][]*controlConn{}}
}

// call runs use with a connection to address. It returns promptly when ctx
// ends, with errSilent if the broker had accepted the connection.
func (c *control) call(ctx context.Context, address string, use func(*sarama.Broker) error) error {
	err := c.callQuietly(ctx, address, use)
	// A call that lost a race says nothing against its broker.
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		c.suspect(address)
	}
	return err
}

func (c *control) callQuietly(ctx context.Context, address string, use func(*sarama.Broker) error) error {
	for conn := c.takeIdle(address); conn != nil; conn = c.takeIdle(address) {
		err := c.callOn(ctx, conn, use)
		if _, fromKafka := errors.AsType[sarama.KError](err); err == nil || ctx.Err() != nil || fromKafka {
			return err
		}
		// The broker may have closed the connection while it was idle.
	}
	c.mu.Lock()
	refused := c.refusedLogins[address]
	c.mu.Unlock()
	if time.Since(refused.at) < loginInterval {
		return refused.err
	}
	err := c.callOn(ctx, c.connect(address), use)
	if loginFailed(err) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.refusedLogins[address] = refusedLogin{err, time.Now()}
	}
	return err
}

func (c *control) callOn(ctx context.Context, conn *controlConn, use func(*sarama.Broker) error) error {
	stop := context.AfterFunc(ctx, conn.abort)
	err := use(conn.broker)
	if stop() && err == nil {
		c.keepIdle(conn)
		return nil
	}
	conn.close()
	if err != nil && ctx.Err() != nil && conn.dialed.Load() {
		return errSilent
	}
	return err
}

func (c *control) connect(address string) *controlConn {
	life, abort := context.WithCancel(context.Background())
	conn := &controlConn{broker: sarama.NewBroker(address), abort: abort}
	c.dialing.Add(1)
	// open fails only for a config that is refused, and then dials nothing. That
	// and a failed dial show in the first request.
	if c.open(life, conn.broker, func(socket net.Conn, err error) (net.Conn, error) {
		c.dialing.Add(-1)
		if err == nil {
			conn.dialed.Store(true)
			context.AfterFunc(life, func() { _ = socket.Close() })
		}
		return socket, err
	}) != nil {
		c.dialing.Add(-1)
	}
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

func (c *control) takeIdle(address string) *controlConn {
	c.mu.Lock()
	defer c.mu.Unlock()
	idle := c.idle[address]
	if len(idle) == 0 {
		return nil
	}
	c.idle[address] = idle[:len(idle)-1]
	return idle[len(idle)-1]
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
	maps.DeleteFunc(c.refusedLogins, func(_ string, refused refusedLogin) bool { return time.Since(refused.at) > loginInterval })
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

// firstAnswer is race for a question: it returns the first answer, and the address
// of a broker that gave one.
func firstAnswer[T any](ctx context.Context, c *control, addresses []string, ask func(*sarama.Broker) (*T, error)) (*T, string, error) {
	var first atomic.Pointer[T]
	from, err := c.race(ctx, addresses, func(broker *sarama.Broker) error {
		answer, err := ask(broker)
		if err == nil {
			first.CompareAndSwap(nil, answer)
		}
		return err
	})
	return first.Load(), from, err
}
