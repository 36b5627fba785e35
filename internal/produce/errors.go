package produce

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/IBM/sarama"
)

// Code is the kind of an Error. Its text is part of the API.
type Code string

// With every code but DeliveryFailed and Timeout, no record of the request is
// in Kafka or will be.
const (
	InvalidRequest    Code = "invalid_request"
	Forbidden         Code = "forbidden"
	NotAuthorized     Code = "topic_not_authorized"
	UnknownTopic      Code = "unknown_topic"
	RecordTooLarge    Code = "record_too_large"
	InvalidRecord     Code = "invalid_record"
	DeliveryFailed    Code = "delivery_failed"
	BufferFull        Code = "buffer_full"
	NotEnoughReplicas Code = "not_enough_replicas"
	Unavailable       Code = "kafka_unavailable"
	ShuttingDown      Code = "shutting_down"
	Expired           Code = "expired"
	Timeout           Code = "timeout"
	KeyReused         Code = "idempotency_key_reused"
	KeysUnavailable   Code = "idempotency_unavailable"
)

// Cause is what kept records from Kafka. Its text is part of the API.
type Cause string

// docs/timeouts.md explains the causes.
const (
	BrokerUnreachable Cause = "broker_unreachable"
	BrokerSlow        Cause = "broker_slow"
	NoLeader          Cause = "no_leader"
	TooFewReplicas    Cause = "not_enough_replicas"
	QueueBacklog      Cause = "queue_backlog"
)

// Causes lists every Cause.
var Causes = []Cause{BrokerUnreachable, BrokerSlow, NoLeader, TooFewReplicas, QueueBacklog}

// Error is the only kind of error that an Engine's calls return. Detail says
// what happened and what to change, and holds none of a record's content.
type Error struct {
	Code   Code
	Cause  Cause // set with Expired and Timeout, and wherever else it is known
	Detail string
	// Refused is set if one record's own content kept its batch from being queued.
	// Detail then starts with records[*Refused].
	Refused *int
}

func (e *Error) Error() string { return e.Detail }

func errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// heldUp describes what records are waiting for.
func heldUp(cause Cause, format string, args ...any) *Error {
	code := Unavailable
	if cause == TooFewReplicas {
		code = NotEnoughReplicas
	}
	return &Error{Code: code, Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

var errShuttingDown = errorf(ShuttingDown, "this proxy is shutting down; send to another replica")

func unknownTopic(topic string) *Error {
	return errorf(UnknownTopic, "Kafka has no topic %q; check the name against GET /topics, or create the topic", topic)
}

// refusal describes a Kafka error that a retry would not cure.
func refusal(topic string, err error) *Error {
	code, _ := errors.AsType[sarama.KError](err)
	switch code {
	case sarama.ErrTopicAuthorizationFailed, sarama.ErrClusterAuthorizationFailed:
		return errorf(NotAuthorized, "Kafka's ACLs refuse this proxy on topic %q; grant its principal Describe and Write there, and Read for read-back", topic)
	case sarama.ErrUnknownTopicOrPartition:
		return unknownTopic(topic)
	case sarama.ErrInvalidTopic:
		return errorf(InvalidRequest, "Kafka refuses the topic name %q; check it against GET /topics", topic)
	case sarama.ErrMessageSizeTooLarge, sarama.ErrMessageSetSizeTooLarge:
		return errorf(RecordTooLarge, "Kafka refused it as larger than topic %q allows; send less, or raise the topic's max.message.bytes", topic)
	case sarama.ErrInvalidTimestamp:
		return errorf(InvalidRecord, "Kafka refused a timestamp in its batch as too far from the present for topic %q; correct it or leave it out", topic)
	case sarama.ErrInvalidRecord:
		return errorf(InvalidRecord, "Kafka refused a record in its batch as invalid for topic %q; if the topic is compacted, every record needs a key", topic)
	}
	return errorf(DeliveryFailed, "writing to topic %q failed (%v); the broker's log has the reason", topic, err)
}

// setback describes a failed attempt that is worth repeating.
func setback(partition partitionID, err error) *Error {
	code, fromKafka := errors.AsType[sarama.KError](err)
	switch {
	case !fromKafka:
		return connectionTrouble(fmt.Sprintf("the leader of %s", partition), err)
	case code == sarama.ErrNotEnoughReplicas, code == sarama.ErrNotEnoughReplicasAfterAppend:
		return heldUp(TooFewReplicas, "Kafka says that %s has fewer in-sync replicas than min.insync.replicas; restore the missing brokers, or send with acks=1 if one copy is enough", partition)
	case code == sarama.ErrNotLeaderForPartition, code == sarama.ErrLeaderNotAvailable,
		code == sarama.ErrUnknownTopicOrPartition, code == sarama.ErrKafkaStorageError:
		return heldUp(NoLeader, "no broker serves %s at present; check its leader in GET /topics/%s", partition, partition.topic)
	}
	return heldUp(BrokerSlow, "the leader of %s did not take the write (%v); check that broker and its followers", partition, err)
}

func outOfRetries(last *Error) *Error {
	return &Error{Code: last.Code, Cause: last.Cause, Detail: "--retries allows no further attempt, and " + last.Detail}
}

// The two ways in which a broker says nothing.
var (
	errDialing = errors.New("no answer to a connection attempt")
	errSilent  = errors.New("no answer on an open connection")
)

var errNotAuthenticated = errors.New("authentication failed")

func connectionTrouble(whom string, err error) *Error {
	failed, isNetwork := errors.AsType[*net.OpError](err)
	connected := !isNetwork || failed.Op != "dial"
	if errors.Is(err, errSilent) || connected && (errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded)) {
		return heldUp(BrokerSlow, "%s is not answering; check its load and the network, or allow a longer timeout_ms", whom)
	}
	// Such an error can quote the proxy's user name or identity provider.
	if loginFailed(err) {
		err = errNotAuthenticated
	}
	return heldUp(BrokerUnreachable, "%s cannot be reached (%v); this proxy's log and ackgate check say why, and what to change", whom, err)
}

// neverAppended reports whether Kafka gives this error only before it appends
// a batch. NOT_LEADER_OR_FOLLOWER and UNKNOWN_TOPIC_OR_PARTITION are missing
// on purpose: a leader also gives them when it is deposed after an append,
// while it waits for its followers.
func neverAppended(err error) bool {
	code, _ := errors.AsType[sarama.KError](err)
	switch code {
	case sarama.ErrNotEnoughReplicas, sarama.ErrInvalidMessage, sarama.ErrInvalidTopic, sarama.ErrInvalidRequiredAcks,
		sarama.ErrTopicAuthorizationFailed, sarama.ErrClusterAuthorizationFailed,
		sarama.ErrUnsupportedCompressionType, sarama.ErrUnsupportedForMessageFormat, sarama.ErrPolicyViolation:
		return true
	}
	return refusesSize(code) || refusesContent(code) || refusesProducer(code)
}

func refusesSize(code sarama.KError) bool {
	return code == sarama.ErrMessageSizeTooLarge || code == sarama.ErrMessageSetSizeTooLarge
}

func refusesContent(code sarama.KError) bool {
	return code == sarama.ErrInvalidRecord || code == sarama.ErrInvalidTimestamp
}

// refusesProducer reports whether a producer with a new id would be accepted.
func refusesProducer(code sarama.KError) bool {
	switch code {
	case sarama.ErrOutOfOrderSequenceNumber, sarama.ErrInvalidProducerEpoch, sarama.ErrProducerFenced,
		sarama.ErrUnknownProducerID, sarama.ErrInvalidProducerIDMapping:
		return true
	}
	return false
}

// saramaRetries mirrors the list in sarama's brokerProducer.handleSuccess.
func saramaRetries(code sarama.KError) bool {
	switch code {
	case sarama.ErrInvalidMessage, sarama.ErrUnknownTopicOrPartition, sarama.ErrLeaderNotAvailable,
		sarama.ErrNotLeaderForPartition, sarama.ErrRequestTimedOut, sarama.ErrNotEnoughReplicas,
		sarama.ErrNotEnoughReplicasAfterAppend, sarama.ErrKafkaStorageError:
		return true
	}
	return false
}
