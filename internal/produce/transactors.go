package produce

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"go.uber.org/zap"
)

// restAfterEnd is about how long Kafka takes to write a transaction's markers. It
// makes the producer's next transaction wait for that.
const restAfterEnd = 20 * time.Millisecond

// slowWrite is how long a write may take before its partitions count as slow.
const slowWrite = 2 * time.Second

// transactors is the pool of transactional producers. They are built when they
// are first needed.
type transactors struct {
	engine *Engine
	ready  chan *transactor // the longest rested first
	vacant chan string      // the ids that have no producer
	prefix string           // of every id
	ids    atomic.Int64     // how many have been made
	lent   atomic.Int32     // producers whose transactions have not ended
	slow   sync.Map         // each slow partitionID, with the *transactor that waits for it

	closing context.Context // ends when the Engine begins to close
	cancel  context.CancelFunc

	building  atomic.Int32
	lastBuild atomic.Pointer[failedBuild] // nil after a success
}

type failedBuild struct {
	err error
	at  time.Time
}

func newTransactors(e *Engine) *transactors {
	size := e.settings.TransactionPoolSize
	pool := &transactors{engine: e, ready: make(chan *transactor, size), vacant: make(chan string, size)}
	pool.closing, pool.cancel = context.WithCancel(e.tasks.ctx)
	// Two processes with one id would fence each other.
	pool.prefix = e.settings.TransactionalIDPrefix + strings.ToLower(rand.Text()[:16])
	for range size {
		pool.vacant <- pool.newID()
	}
	return pool
}

func (pool *transactors) newID() string { return fmt.Sprintf("%s-%d", pool.prefix, pool.ids.Add(1)-1) }

// borrow returns a producer, Kafka's refusal to give one, or what it was waiting
// for when ctx ended.
func (pool *transactors) borrow(ctx context.Context) (*transactor, *Error) {
	for asked := time.Now(); ; {
		tick := pool.engine.ticks.next()
		if len(pool.ready) == 0 {
			pool.grow()
		}
		select {
		case p := <-pool.ready:
			if pool.lent.Add(1); pool.closing.Err() != nil {
				pool.giveBack(p)
				return nil, errShuttingDown
			}
			if time.Since(p.endedAt) < restAfterEnd {
				pool.grow()
			}
			return p, nil
		case <-tick:
		case <-ctx.Done():
		}
		failed := pool.lastBuild.Load()
		if failed != nil && failed.at.After(asked) {
			if refused := pool.refusal(failed.err); refused != nil {
				return nil, refused
			}
		}
		switch {
		case ctx.Err() == nil:
		case int(pool.building.Load())*2 > cap(pool.ready)-len(pool.vacant) || failed != nil:
			return nil, heldUp(BrokerSlow, "Kafka has not given this proxy a transactional producer; check the brokers, and that there are as many as transaction.state.log.replication.factor asks for")
		default:
			return nil, heldUp(QueueBacklog, "all %d transactional producers were busy; raise --transaction-pool-size, or put more records in each request", cap(pool.ready))
		}
	}
}

// giveBack is for a producer that has begun no transaction.
func (pool *transactors) giveBack(p *transactor) {
	pool.apart(p, func(context.Context) { pool.ready <- p })
}

// refusal returns nil unless the error means that no transaction can work.
func (pool *transactors) refusal(err error) *Error {
	switch code, _ := errors.AsType[sarama.KError](err); code {
	case sarama.ErrTransactionalIDAuthorizationFailed:
		return errorf(NotAuthorized, "Kafka's ACLs refuse this proxy's transactions; grant its principal Describe and Write on transactional ids with the prefix %q (--transactional-id-prefix)",
			pool.engine.settings.TransactionalIDPrefix)
	case sarama.ErrInvalidTransactionTimeout:
		return errorf(Unavailable, "this proxy's --transaction-timeout is above Kafka's transaction.max.timeout.ms; lower it")
	case sarama.ErrUnsupportedVersion:
		return errorf(Unavailable, "this Kafka service does not offer transactions; send without Idempotency-Key and atomic")
	}
	return nil
}

func (pool *transactors) grow() {
	select {
	case id := <-pool.vacant:
		pool.engine.tasks.start(func(ctx context.Context) { pool.build(ctx, newTransactor(pool, id)) })
	default:
	}
}

// build makes a producer ready, with a new epoch, or else leaves its place vacant.
func (pool *transactors) build(ctx context.Context, p *transactor) {
	pool.building.Add(1)
	defer pool.building.Add(-1)
	err := p.initialise(ctx)
	if errors.Is(err, sarama.ErrConcurrentTransactions) {
		// Kafka keeps an id busy until every partition of its last transaction has taken
		// a marker, which a sick one may not for long. That needs nothing more from here.
		p.id = pool.newID()
		err = p.initialise(ctx)
	}
	if err == nil {
		pool.lastBuild.Store(nil)
		pool.ready <- p
		return
	}
	p.close()
	if pool.lastBuild.Swap(&failedBuild{err, time.Now()}) == nil && ctx.Err() == nil {
		pool.engine.log.Warn("cannot start a transactional producer", zap.String("transactional_id", p.id), zap.Error(err))
	}
	pause(ctx, buildInterval, nil)
	pool.vacant <- p.id
}

// apart runs the end of a loan in the background, or closes its producer if the
// Engine has been closed.
func (pool *transactors) apart(p *transactor, end func(context.Context)) {
	if !pool.engine.tasks.start(func(ctx context.Context) {
		defer pool.lent.Add(-1)
		end(ctx)
	}) {
		p.close()
	}
}

// settle stops the transactions that have not asked to commit, and gives them all a
// moment to end, since one that is left open holds consumers back until it times out.
func (pool *transactors) settle(ctx context.Context) {
	pool.cancel()
	ctx, cancel := context.WithTimeout(ctx, 1500*time.Millisecond)
	defer cancel()
	for pool.lent.Load() > 0 && ctx.Err() == nil {
		pause(ctx, 5*time.Millisecond, nil)
	}
}

// close is for after the Engine's tasks have ended.
func (pool *transactors) close() {
	for {
		select {
		case p := <-pool.ready:
			p.close()
		default:
			return
		}
	}
}
