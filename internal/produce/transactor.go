package produce

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// partitionsPerTransactor is how many partitions it may have used before it takes
// a new epoch, with which it can forget their sequences.
const partitionsPerTransactor = 4096

// A transactor is one transactional producer. It has one borrower at a time, whose
// last call is end or replace.
//
// It makes its own requests on sarama's connections. Once a transaction of sarama's
// AsyncProducer has failed, that reads the error without a lock while it overwrites
// it with others, which is a data race and loses Kafka's reason.
type transactor struct {
	pool        *transactors
	id          string
	connections *control
	coordinator string // its address; empty until it is found

	producerID int64
	epoch      int16
	sequences  map[partitionID]int32 // of each partition's next record
	// repeated is set when a request may have a copy on its way, which would act on
	// the next transaction of this epoch.
	repeated atomic.Bool
	endedAt  time.Time
}

// A writeFailure is an error of Kafka's or the network's, or a wait that was given up.
type writeFailure struct {
	partitionID // zero if it is the coordinator's
	err         error
}

func newTransactor(pool *transactors, id string) *transactor {
	return &transactor{pool: pool, id: id, connections: newControl(pool.engine.control.connector, pool.engine.control.suspect)}
}

// call gives up on a slow broker that turns out not to answer at all. It also asks
// hopeless, unless that is nil, from time to time.
func (p *transactor) call(ctx context.Context, address string, hopeless func() bool, use func(*sarama.Broker) error) error {
	ctx, cancel := context.WithCancel(ctx)
	health, watched := p.pool.engine.health, make(chan struct{})
	watch := time.AfterFunc(stuckAfter, func() {
		defer close(watched)
		for ; ctx.Err() == nil; pause(ctx, probeInterval, nil) {
			if health.probe(address); health.isDown(address) || hopeless != nil && hopeless() {
				cancel()
			}
		}
	})
	calls := 0
	err := p.connections.callQuietly(ctx, address, func(broker *sarama.Broker) error {
		calls++
		return use(broker)
	})
	if err != nil && ctx.Err() != nil {
		err = errSilent
	} else if err != nil {
		p.connections.suspect(address)
		health.probe(address)
	}
	if cancel(); !watch.Stop() {
		<-watched
	}
	if err != nil || calls > 1 {
		p.repeated.Store(true)
	}
	return err
}

// end commits or aborts, and gives the producer back, whether or not anyone waits
// for the answer.
func (p *transactor) end(commit bool) <-chan error {
	answer := make(chan error, 1)
	p.pool.apart(p, func(ctx context.Context) {
		err := p.sendEnd(ctx, commit)
		answer <- err
		if err != nil || p.repeated.Load() || len(p.sequences) > partitionsPerTransactor {
			p.pool.build(ctx, p)
			return
		}
		p.endedAt = time.Now()
		p.pool.ready <- p
	})
	return answer
}

// replace aborts the transaction, by taking a higher epoch.
func (p *transactor) replace() {
	p.pool.apart(p, func(ctx context.Context) { p.pool.build(ctx, p) })
}

func (p *transactor) close() { p.connections.close() }

// endsTransaction reports whether Kafka's error is about the transaction or its
// coordinator, so that a new one may succeed.
func endsTransaction(code sarama.KError) bool {
	switch code {
	case sarama.ErrConcurrentTransactions, sarama.ErrInvalidTxnState, sarama.ErrTransactionAbortable, sarama.ErrOperationNotAttempted,
		sarama.ErrConsumerCoordinatorNotAvailable, sarama.ErrNotCoordinatorForConsumer, sarama.ErrOffsetsLoadInProgress,
		sarama.ErrTransactionCoordinatorFenced, sarama.ErrNetworkException,
		// This one says that the batch is written, but not where.
		sarama.ErrDuplicateSequenceNumber:
		return true
	}
	return false
}

// plainly keeps a failed login's words, which can quote the proxy's user name,
// from a caller.
func plainly(err error) error {
	if loginFailed(err) {
		return errNotAuthenticated
	}
	if code, fromKafka := errors.AsType[sarama.KError](err); fromKafka {
		return errors.New(errorName(code))
	}
	return err
}
