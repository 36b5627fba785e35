package produce

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// partitionsPerTransactor is how many partitions it may have used before it is
// replaced. sarama keeps a goroutine for each.
const partitionsPerTransactor = 256

// A transactor is one transactional sarama producer. It has one borrower at a
// time, whose last call is end or replace.
type transactor struct {
	pool   *transactors
	id     string
	client *transactorClient
	sarama sarama.AsyncProducer
	cut    context.CancelFunc // closes its connections, and fails its calls

	round   atomic.Pointer[round]
	reading sync.WaitGroup
	used    map[partitionID]bool
	endedAt time.Time
}

// A round is the messages of one write.
type round struct {
	unanswered atomic.Int32
	done       chan *writeFailure // takes the first failure, or nil
}

// A writeFailure is an error of sarama's, or a wait that was given up.
type writeFailure struct {
	partitionID
	err error
}

func (r *round) finish(failure *writeFailure) {
	select {
	case r.done <- failure:
	default:
	}
}

// newTransactor fences an earlier producer with the same id, and aborts the
// transaction that it left open.
func newTransactor(ctx context.Context, pool *transactors, id string) (*transactor, error) {
	life, cut := context.WithCancel(ctx)
	p := &transactor{pool: pool, id: id, cut: cut, client: newTransactorClient(life, pool.engine, id), used: map[partitionID]bool{}}
	var err error
	if p.sarama, err = sarama.NewAsyncProducerFromClient(p.client); err != nil {
		cut()
		p.client.closeConnections()
		return nil, err
	}
	p.client.retried.Store(false)
	p.reading.Go(func() {
		for range p.sarama.Successes() {
			if r := p.round.Load(); r.unanswered.Add(-1) == 0 {
				r.finish(nil)
			}
		}
	})
	p.reading.Go(func() {
		for failure := range p.sarama.Errors() {
			p.round.Load().finish(&writeFailure{partitionID{failure.Msg.Topic, failure.Msg.Partition}, failure.Err})
		}
	})
	return p, nil
}

func (p *transactor) begin(partitions []partitionID) *writeFailure {
	for _, partition := range partitions {
		p.used[partition] = true
	}
	if err := p.sarama.BeginTxn(); err != nil {
		return &writeFailure{partitions[0], err}
	}
	return nil
}

func (p *transactor) writeNote(ctx context.Context, note Note) (offset int64, _ *writeFailure) {
	message := make([]sarama.ProducerMessage, 1)
	fill(&message[0], partitionID{note.Topic, note.Partition}, &note.Record, time.Now())
	if failure := p.write(ctx, message); failure != nil {
		return NoOffset, failure
	}
	return message[0].Offset, nil
}

// write returns when Kafka has acknowledged every message. After a failure sarama
// may still be using them.
func (p *transactor) write(ctx context.Context, messages []sarama.ProducerMessage) *writeFailure {
	r := &round{done: make(chan *writeFailure, 1)}
	r.unanswered.Store(int32(len(messages)))
	p.round.Store(r)
	e, leaders := p.pool.engine, map[partitionID]string{}
	first := partitionID{messages[0].Topic, messages[0].Partition}
	for i := range messages {
		if partition := (partitionID{messages[i].Topic, messages[i].Partition}); leaders[partition] == "" {
			leaders[partition] = e.view.leader(partition)
		}
	}

	watch := time.NewTimer(stuckAfter)
	defer watch.Stop()
	for sent := 0; ; {
		var input chan<- *sarama.ProducerMessage
		var next *sarama.ProducerMessage
		if sent < len(messages) {
			input, next = p.sarama.Input(), &messages[sent]
		}
		select {
		case input <- next:
			sent++
		case failure := <-r.done:
			return failure
		case <-ctx.Done():
			return &writeFailure{first, errSilent}
		case <-watch.C:
			if partition, lost := p.lostBroker(leaders); lost {
				return &writeFailure{partition, errSilent}
			}
			watch.Reset(probeInterval)
		}
	}
}

// lostBroker looks whether a slow write waits for a broker that is gone or no
// longer leads, which is no reason to keep the producer.
func (p *transactor) lostBroker(leaders map[partitionID]string) (partitionID, bool) {
	e, coordinator := p.pool.engine, p.client.coordinatorAddress()
	e.health.probe(coordinator)
	avoided := e.health.avoided()
	for partition, address := range leaders {
		if e.health.probe(address); avoided[address] || avoided[coordinator] || e.view.leader(partition) != address {
			return partition, true
		}
	}
	return partitionID{}, false
}

// end commits or aborts, and gives the producer back, whether or not anyone waits
// for the answer: sarama's calls for that have no deadline.
func (p *transactor) end(commit bool) <-chan error {
	answer, finish := make(chan error, 1), p.sarama.AbortTxn
	if commit {
		finish = p.sarama.CommitTxn
	}
	p.pool.apart(p, func(ctx context.Context) {
		err := finish()
		answer <- err
		// A request that was repeated may have a copy on its way, which would act on
		// the next transaction of this epoch.
		if err != nil || p.client.retried.Load() || len(p.used) > partitionsPerTransactor {
			p.pool.rebuild(ctx, p)
			return
		}
		p.endedAt = time.Now()
		p.pool.ready <- p
	})
	return answer
}

// replace aborts the transaction, by a successor with a higher epoch.
func (p *transactor) replace() {
	p.cut()
	p.pool.apart(p, func(ctx context.Context) { p.pool.rebuild(ctx, p) })
}

func (p *transactor) close() {
	p.cut()
	p.sarama.AsyncClose()
	p.reading.Wait()
	p.client.closeConnections()
}

// endsTransaction reports whether Kafka's error is about the transaction or its
// coordinator, so that a new one may succeed.
func endsTransaction(code sarama.KError) bool {
	switch code {
	case sarama.ErrConcurrentTransactions, sarama.ErrInvalidTxnState, sarama.ErrTransactionAbortable, sarama.ErrOperationNotAttempted,
		sarama.ErrConsumerCoordinatorNotAvailable, sarama.ErrNotCoordinatorForConsumer, sarama.ErrOffsetsLoadInProgress,
		sarama.ErrTransactionCoordinatorFenced, sarama.ErrNetworkException:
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
