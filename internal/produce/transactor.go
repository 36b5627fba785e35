package produce

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/IBM/sarama"
)

const (
	// partitionsPerTransactor is how many partitions it may have used before it is
	// renewed. sarama keeps a goroutine for each.
	partitionsPerTransactor = 256
	// coordinatorPatience is how long an abort or a commit waits for a coordinator's move.
	coordinatorPatience = 30 * time.Second
	// parkingTime is for a failed producer's messages to come to rest; see refusalTap.
	parkingTime = 200 * time.Millisecond
)

// A transactor is one place in the pool, with a transactional sarama producer. It
// has one borrower at a time, whose last call is end or replace.
type transactor struct {
	pool    *transactors
	id      string
	client  *transactorClient // nil while there is no producer
	sarama  sarama.AsyncProducer
	reading *sync.WaitGroup
	endedAt time.Time
}

// A writeFailure is an error of Kafka's or the network's, or a wait that was given up.
type writeFailure struct {
	partitionID // zero if it is the coordinator's
	err         error
}

func newTransactor(pool *transactors, id string) *transactor { return &transactor{pool: pool, id: id} }

// initialise builds a producer with a new epoch. That fences whatever an earlier
// one still has on the way, and aborts the transaction that it left open.
func (p *transactor) initialise(ctx context.Context) error {
	if dispose := p.detach(); !p.pool.engine.tasks.start(func(context.Context) { dispose() }) {
		dispose()
	}
	client := newTransactorClient(ctx, p.pool.engine, p.id)
	err := whileCoordinatorIsAway(ctx, func() (err error) {
		p.sarama, err = sarama.NewAsyncProducerFromClient(client)
		return err
	})
	if err != nil {
		client.cut()
		client.closeConnections()
		return err
	}
	client.repeated.Store(false)
	p.client, p.reading = client, &sync.WaitGroup{}
	successes, failures := p.sarama.Successes(), p.sarama.Errors()
	p.reading.Go(func() {
		for success := range successes {
			success.Metadata.(*portion).acknowledged()
		}
	})
	p.reading.Go(func() {
		for failure := range failures {
			client.fail(partitionID{failure.Msg.Topic, failure.Msg.Partition}, failure.Err)
		}
	})
	return nil
}

// detach cuts the producer off, and returns the function that takes it apart.
func (p *transactor) detach() (dispose func()) {
	client, producer, reading := p.client, p.sarama, p.reading
	if p.client = nil; client == nil {
		return func() {}
	}
	client.cut()
	return func() {
		if client.hasFailed() {
			time.Sleep(parkingTime)
		}
		close(client.unparked)
		producer.AsyncClose()
		reading.Wait()
		client.closeConnections()
	}
}

func (p *transactor) close() { p.detach()() }

func (p *transactor) begin(partitions []partitionID) *writeFailure {
	p.client.expect(partitions)
	if err := p.sarama.BeginTxn(); err != nil {
		return &writeFailure{err: err}
	}
	return nil
}

// end commits or aborts, and gives the producer back, whether or not anyone waits
// for the answer: sarama's calls for that have no deadline.
func (p *transactor) end(commit bool) <-chan error {
	answer, finish := make(chan error, 1), p.sarama.AbortTxn
	if commit {
		finish = p.sarama.CommitTxn
	}
	p.pool.apart(p, func(ctx context.Context) {
		err := whileCoordinatorIsAway(p.client.life, finish)
		answer <- err
		if err != nil || p.client.isSpent() {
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

// whileCoordinatorIsAway repeats a call of sarama's, whose own retries last only as
// long as a transaction's markers may take.
func whileCoordinatorIsAway(ctx context.Context, call func() error) error {
	for started := time.Now(); ; {
		err := call()
		if code, fromKafka := errors.AsType[sarama.KError](err); err == nil || fromKafka && !coordinatorIsAway(code) {
			return err
		}
		if time.Since(started) > coordinatorPatience || !pause(ctx, nudgeInterval, nil) {
			return err
		}
	}
}

func coordinatorIsAway(code sarama.KError) bool {
	switch code {
	case sarama.ErrConsumerCoordinatorNotAvailable, sarama.ErrNotCoordinatorForConsumer, sarama.ErrOffsetsLoadInProgress,
		sarama.ErrRequestTimedOut, sarama.ErrNetworkException:
		return true
	}
	return false
}

// endsTransaction reports whether Kafka's error is about the transaction or its
// coordinator, so that a new one may succeed.
func endsTransaction(code sarama.KError) bool {
	switch code {
	case sarama.ErrConcurrentTransactions, sarama.ErrInvalidTxnState, sarama.ErrTransactionAbortable, sarama.ErrTransactionCoordinatorFenced,
		// This one says that the batch is written, but not where.
		sarama.ErrDuplicateSequenceNumber:
		return true
	}
	return coordinatorIsAway(code)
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
