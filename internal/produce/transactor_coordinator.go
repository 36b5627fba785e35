package produce

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// This file is what a transactor asks of its coordinator.

// How long a request is repeated.
const (
	// markersPatience is for the last transaction's markers, which take milliseconds
	// unless one of its partitions is sick.
	markersPatience = 2 * time.Second
	// coordinatorPatience is for a coordinator's move.
	coordinatorPatience = 30 * time.Second
)

// initialise fences whatever an earlier epoch still has on the way, and aborts the
// transaction that it left open.
func (p *transactor) initialise(ctx context.Context) error {
	const none = -1
	err := p.ask(ctx, markersPatience, coordinatorPatience, func(broker *sarama.Broker) (sarama.KError, error) {
		response, err := broker.InitProducerID(&sarama.InitProducerIDRequest{
			Version: p.version(), TransactionalID: &p.id, TransactionTimeout: p.pool.engine.settings.TransactionTimeout, ProducerID: none, ProducerEpoch: none,
		})
		if err != nil {
			return 0, err
		}
		p.producerID, p.epoch = response.ProducerID, response.ProducerEpoch
		return response.Err, nil
	})
	p.sequences = map[partitionID]int32{}
	p.repeated.Store(false)
	return err
}

// begin does not wait for a coordinator, since another producer may have one.
func (p *transactor) begin(ctx context.Context, partitions []partitionID) *writeFailure {
	numbers := map[string][]int32{}
	for _, partition := range partitions {
		numbers[partition.topic] = append(numbers[partition.topic], partition.number)
	}
	var refused partitionID
	err := p.ask(ctx, markersPatience, 0, func(broker *sarama.Broker) (code sarama.KError, _ error) {
		refused = partitionID{}
		response, err := broker.AddPartitionsToTxn(&sarama.AddPartitionsToTxnRequest{
			Version: p.version(), TransactionalID: p.id, ProducerID: p.producerID, ProducerEpoch: p.epoch, TopicPartitions: numbers,
		})
		if err != nil {
			return 0, err
		}
		for topic, results := range response.Errors {
			for _, result := range results {
				if result.Err == sarama.ErrTopicAuthorizationFailed || result.Err == sarama.ErrUnknownTopicOrPartition {
					refused = partitionID{topic, result.Partition}
					return result.Err, nil
				}
				// The partitions beside a refused one are "not attempted".
				if result.Err != sarama.ErrNoError && (code == sarama.ErrNoError || code == sarama.ErrOperationNotAttempted) {
					code = result.Err
				}
			}
		}
		return code, nil
	})
	if err != nil {
		return &writeFailure{refused, err}
	}
	return nil
}

func (p *transactor) sendEnd(ctx context.Context, commit bool) error {
	return p.ask(ctx, coordinatorPatience, coordinatorPatience, func(broker *sarama.Broker) (sarama.KError, error) {
		response, err := broker.EndTxn(&sarama.EndTxnRequest{
			Version: p.version(), TransactionalID: p.id, ProducerID: p.producerID, ProducerEpoch: p.epoch, TransactionResult: commit,
		})
		if err != nil {
			return 0, err
		}
		return response.Err, nil
	})
}

// version is that of all three requests. Later ones add nothing that is used here.
func (p *transactor) version() int16 {
	switch version := p.connections.config.Version; {
	case version.IsAtLeast(sarama.V2_7_0_0):
		return 2
	case version.IsAtLeast(sarama.V2_0_0_0):
		return 1
	}
	return 0
}

// ask repeats a request for one time while the coordinator is busy with the last
// transaction, and for another while it is away.
func (p *transactor) ask(ctx context.Context, whileBusy, whileAway time.Duration, request func(*sarama.Broker) (sarama.KError, error)) error {
	for started, tries := time.Now(), 1; ; tries++ {
		err, patience := p.askOnce(ctx, request), whileAway
		switch code, fromKafka := errors.AsType[sarama.KError](err); {
		case code == sarama.ErrConcurrentTransactions:
			patience = whileBusy
		case err == nil, fromKafka && !coordinatorIsAway(code):
			return err
		default:
			p.coordinator = ""
		}
		if time.Since(started) >= patience || !pause(ctx, min(time.Millisecond+time.Duration(tries*tries)*time.Millisecond/4, 100*time.Millisecond), nil) {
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

func (p *transactor) askOnce(ctx context.Context, request func(*sarama.Broker) (sarama.KError, error)) (err error) {
	if p.coordinator == "" {
		if p.coordinator, err = p.findCoordinator(ctx); err != nil {
			return err
		}
	}
	if p.pool.engine.health.isDown(p.coordinator) {
		return errSilent
	}
	var code sarama.KError
	err = p.call(ctx, p.coordinator, nil, func(broker *sarama.Broker) (err error) {
		code, err = request(broker)
		return err
	})
	if err == nil && code != sarama.ErrNoError {
		return code
	}
	return err
}

func (p *transactor) findCoordinator(ctx context.Context) (string, error) {
	e := p.pool.engine
	ctx, cancel := context.WithTimeout(ctx, e.view.timeout)
	defer cancel()
	var first atomic.Pointer[sarama.FindCoordinatorResponse]
	if _, err := p.connections.race(ctx, e.view.candidates(true), func(broker *sarama.Broker) error {
		response, err := broker.FindCoordinator(&sarama.FindCoordinatorRequest{Version: 1, CoordinatorKey: p.id, CoordinatorType: sarama.CoordinatorTransaction})
		if err == nil {
			first.CompareAndSwap(nil, response)
		}
		return err
	}); err != nil {
		return "", err
	}
	switch response := first.Load(); {
	case response.Err != sarama.ErrNoError:
		return "", response.Err
	case response.Coordinator == nil:
		return "", sarama.ErrConsumerCoordinatorNotAvailable
	default:
		return response.Coordinator.Addr(), nil
	}
}
