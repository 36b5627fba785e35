package produce

import (
	"context"
	"encoding/binary"
	"net"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A refusalTap is the net.Conn under a transactional producer's sarama.Broker. It
// reads Kafka's refusals first, and shows sarama a broken connection instead.
//
// Once sarama knows that a transaction has failed, it gives every message one error,
// whatever its topic, and each batch that is still on its way reads that error
// without a lock while others overwrite it. After a broken connection its messages
// come to rest in transactorClient.Leader, and fail there when nothing else runs.
type refusalTap struct {
	net.Conn
	client        *transactorClient
	address       string
	isCoordinator bool
	stopWatching  func() bool

	// asked is the open request's key and version, as in its frame.
	asked  atomic.Uint32
	unread []byte
}

func newRefusalTap(c *transactorClient, socket net.Conn, address string, isCoordinator bool) *refusalTap {
	return &refusalTap{Conn: socket, client: c, address: address, isCoordinator: isCoordinator,
		stopWatching: context.AfterFunc(c.life, func() { _ = socket.Close() })}
}

func (t *refusalTap) Close() error {
	t.stopWatching()
	return t.Conn.Close()
}

func (t *refusalTap) Write(frame []byte) (int, error) {
	if t.client.life.Err() != nil {
		return 0, net.ErrClosed
	}
	if len(frame) >= requestPreamble {
		t.asked.Store(binary.BigEndian.Uint32(frame[4:]))
	}
	return t.Conn.Write(frame)
}

func (t *refusalTap) Read(p []byte) (int, error) {
	if len(t.unread) == 0 {
		frame, err := t.awaitFrame()
		if err != nil {
			return 0, err
		}
		switch asked := t.asked.Load(); kmsg.Key(asked >> 16) {
		case kmsg.Produce:
			t.inspectProduce(frame, int16(asked))
		case kmsg.AddPartitionsToTxn:
			t.inspectAddPartitions(frame, int16(asked))
		}
		if t.client.hasFailed() {
			return 0, net.ErrClosed
		}
		t.unread = frame
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

// awaitFrame gives up on a slow broker that turns out not to answer at all.
func (t *refusalTap) awaitFrame() ([]byte, error) {
	if t.isCoordinator {
		t.client.asking.Add(1)
		defer t.client.asking.Add(-1)
	}
	health, answered := t.client.engine.health, make(chan struct{})
	defer close(answered)
	defer time.AfterFunc(stuckAfter, func() {
		for health.probe(t.address); !health.isDown(t.address); health.probe(t.address) {
			select {
			case <-answered:
				return
			case <-time.After(probeInterval):
			}
		}
		_ = t.Conn.Close()
	}).Stop()
	return readFrame(t.Conn)
}

// inspectProduce leaves it to sarama to report an answer that cannot be read, as
// inspectAddPartitions does.
func (t *refusalTap) inspectProduce(frame []byte, version int16) {
	response, err := parseProduceResponse(frame, version)
	if err != nil {
		return
	}
	for partition, code := range response.codes {
		if saramaRetries(code) {
			t.client.noteSetback(partition, code)
		} else if code != sarama.ErrNoError {
			t.client.fail(partition, code)
		}
	}
}

func (t *refusalTap) inspectAddPartitions(frame []byte, version int16) {
	response := kmsg.AddPartitionsToTxnResponse{Version: version}
	if body, err := skipHeader(frame, sizeAndCorrelationID, response.IsFlexible()); err != nil || response.ReadFrom(body) != nil {
		return
	}
	skipped := false
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			switch code := sarama.KError(partition.ErrorCode); {
			case code == sarama.ErrNoError:
			case code == sarama.ErrOperationNotAttempted:
				// That is said of the partitions beside a refused one.
				skipped = true
			case code == sarama.ErrConcurrentTransactions || coordinatorIsAway(code):
				t.client.noteSetback(partitionID{}, code)
			case code == sarama.ErrTopicAuthorizationFailed || code == sarama.ErrUnknownTopicOrPartition:
				t.client.fail(partitionID{topic.Topic, partition.Partition}, code)
			default:
				t.client.fail(partitionID{}, code)
			}
		}
	}
	if skipped {
		t.client.fail(partitionID{}, sarama.ErrOperationNotAttempted)
	}
}
