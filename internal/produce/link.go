package produce

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

const (
	// redialInterval is the pause after a connection could not be made.
	redialInterval = 200 * time.Millisecond
	// failureMemory is how long a failure counts as trouble if nobody redials.
	failureMemory = 2 * redialInterval
	// unawaitedAfter is how long a request that no caller waits for may keep
	// later ones off its connection.
	unawaitedAfter = 2500 * time.Millisecond
)

var (
	errLeaderMoved    = errors.New("gave up on an answer from a broker that is no longer the leader")
	errBrokerReturned = errors.New("gave up on a connection from before the broker's return")
	errUnawaited      = fmt.Errorf("%w, and no caller waits for one", errSilent)
)

// A link is one producer's connection to one broker. It connects on demand,
// in the background, so that records go to sarama only when there is a socket
// for them.
type link struct {
	producer *producer
	broker   *sarama.Broker
	wire     atomic.Pointer[wire] // set once the broker has answered the greeting
	wave     atomic.Pointer[wave] // the one that the next waits for

	mu         sync.Mutex
	dialed     *wire // during the greeting
	connecting time.Time
	err        error // why the last connection could not be made, or was lost
	failedAt   time.Time
	redialAt   time.Time
}

func newLink(p *producer, address string) *link {
	return &link{producer: p, broker: sarama.NewBroker(address)}
}

// open reports whether the link is connected, and otherwise sees to it.
func (k *link) open(now time.Time) bool {
	if k.live() != nil {
		return true
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.connecting.IsZero() && !now.Before(k.redialAt) && k.live() == nil && k.producer.tasks.start(k.connect) {
		k.connecting, k.dialed = now, nil
	}
	return false
}

func (k *link) live() *wire {
	if w := k.wire.Load(); w != nil && w.life.Err() == nil {
		return w
	}
	return nil
}

func (k *link) connect(ctx context.Context) {
	e := k.producer.engine
	// The Broker is reused, so that sarama need not fail a batch to find the new socket.
	_ = k.broker.Close()
	err := e.control.open(ctx, k.broker, func(socket net.Conn, err error) (net.Conn, error) {
		if err != nil {
			return nil, err
		}
		w := newWire(k, socket)
		k.mu.Lock()
		defer k.mu.Unlock()
		k.dialed = w
		return w, nil
	})
	if err == nil {
		_, err = k.broker.Connected()
	}

	defer e.changes.announce()
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.dialed != nil && k.dialed.life.Err() != nil {
		err = context.Cause(k.dialed.life)
	}
	if err == nil {
		k.wire.Store(k.dialed)
	} else {
		if ctx.Err() == nil {
			e.diagnosis.suspect(k.broker.Addr())
		}
		k.failedAt = time.Now()
	}
	k.connecting, k.err, k.redialAt = time.Time{}, err, time.Time{}
	if loginFailed(err) {
		k.redialAt = k.failedAt.Add(loginInterval)
	} else if err != nil {
		k.redialAt = k.failedAt.Add(redialInterval)
	}
}

// lost notes that the broker ended a connection.
func (k *link) lost(err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.err, k.failedAt = err, time.Now()
}

// failure says why the link is not connected, or nil if it is or never tried.
func (k *link) failure() error {
	if k.live() != nil {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	switch connecting := !k.connecting.IsZero(); {
	case k.err != nil && (!connecting || time.Since(k.connecting) < stallAfter):
		return k.err
	case connecting && k.dialed != nil:
		return errSilent
	case connecting:
		return errDialing
	}
	return nil
}

// silence is how long the open request has had no answer.
func (k *link) silence(now time.Time) time.Duration {
	if w := k.live(); w != nil {
		if request := w.request.Load(); request != nil {
			return now.Sub(request.sentAt)
		}
	}
	return 0
}

// watch reports trouble, and cuts a stalled connection when there is a better
// hope than waiting out --request-timeout.
func (k *link) watch(now time.Time) {
	e, address := k.producer.engine, k.broker.Addr()
	if slow := k.wave.Load(); slow != nil && now.Sub(slow.startedAt) > stallAfter {
		// The lanes behind it see for themselves whether the broker is at fault.
		slow.end()
	}
	w := k.live()
	if w == nil {
		k.mu.Lock()
		failed, hanging := now.Sub(k.failedAt) < failureMemory, !k.connecting.IsZero() && now.Sub(k.connecting) > stuckAfter
		k.mu.Unlock()
		if failed || hanging {
			e.health.report(address, now)
		}
		if hanging {
			k.freeMovedPartitions()
		}
		return
	}
	request := w.request.Load()
	if request == nil || now.Sub(request.sentAt) < stuckAfter {
		return
	}
	switch backAt := e.health.report(address, now); {
	case k.freeMovedPartitions():
		w.end(errLeaderMoved)
	case backAt.After(request.sentAt) && now.Sub(backAt) > stuckAfter:
		w.end(errBrokerReturned)
	case now.Sub(request.sentAt) > unawaitedAfter && !request.awaited():
		w.end(errUnawaited)
	}
}

// freeMovedPartitions reports whether one of them needs the connection cut.
func (k *link) freeMovedPartitions() (cut bool) {
	for _, f := range k.producer.allFlights() {
		cut = f.leaveIfMoved(k.broker.Addr()) || cut
	}
	return cut
}

func (r *produceRequest) awaited() bool {
	for _, batch := range r.batches {
		if batch.flight.awaited() {
			return true
		}
	}
	return false
}
