package kafka

import (
	"errors"
	"fmt"
	"strings"
)

// Code is the kind of an Error. Its text is part of the API.
type Code string

// With every code but DeliveryFailed and Timeout, no record of the request is in Kafka
// or will be.
const (
	InvalidRequest     Code = "invalid_request"
	Forbidden          Code = "forbidden"
	NotAuthorized      Code = "topic_not_authorized"
	UnknownTopic       Code = "unknown_topic"
	RecordTooLarge     Code = "record_too_large"
	InvalidRecord      Code = "invalid_record"
	DeliveryFailed     Code = "delivery_failed"
	BufferFull         Code = "buffer_full"
	NotEnoughReplicas  Code = "not_enough_replicas"
	Unavailable        Code = "kafka_unavailable"
	ShuttingDown       Code = "shutting_down"
	Expired            Code = "expired"
	Timeout            Code = "timeout"
	KeyReused          Code = "idempotency_key_reused"
	KeysUnavailable    Code = "idempotency_unavailable"
	Conflict           Code = "conflict"
	GroupNotAuthorized Code = "group_not_authorized"
)

// Cause is what kept records from Kafka. Its text is part of the API.
type Cause string

// docs/outcomes.md explains the causes.
const (
	BrokerUnreachable Cause = "broker_unreachable"
	BrokerSlow        Cause = "broker_slow"
	NoLeader          Cause = "no_leader"
	TooFewReplicas    Cause = "not_enough_replicas"
	QueueBacklog      Cause = "queue_backlog"
	Throttled         Cause = "throttled"
)

// Causes lists every Cause.
var Causes = []Cause{BrokerUnreachable, BrokerSlow, NoLeader, TooFewReplicas, QueueBacklog, Throttled}

// Error is a failure that is ready to be shown to a caller. It must not be changed
// once it has been returned.
type Error struct {
	Code Code
	// Cause is set if the failure may pass by itself, and so is worth waiting out. It
	// is always set with Expired and Timeout.
	Cause Cause
	// Detail says what happened and what to change. It holds none of a record's content.
	Detail string
	// Situation is the part of Detail that says what happened. It is set only where the advice after it
	// depends on what the caller was doing, so that conn.WithAdvice can give other advice.
	Situation string
	// Refused is set if one record's own content kept its request from being queued.
	Refused *RefusedRecord
}

// A RefusedRecord says which record of a request is at fault.
type RefusedRecord struct {
	Index int
	// Reason is a sentence without its subject, such as "has no key".
	Reason string
}

func (e *Error) Error() string { return e.Detail }

// ErrShuttingDown is the error of a call that a shutdown has ended.
var ErrShuttingDown = Errorf(ShuttingDown, "this proxy is shutting down; send to another replica")

// Errorf returns an Error that has no Cause.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// WaitReason returns an Error with a Cause, which describes what records are waiting
// for. It becomes a caller's answer if the wait lasts until the deadline.
func WaitReason(cause Cause, format string, args ...any) *Error {
	code := Unavailable
	if cause == TooFewReplicas {
		code = NotEnoughReplicas
	}
	return &Error{Code: code, Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// RefuseRecord returns the Error for a request that has a record which Kafka would refuse.
func RefuseRecord(code Code, index int, reason string) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf("records[%d] %s", index, reason), Refused: &RefusedRecord{index, reason}}
}

// NoSuchTopic returns the Error for a topic that Kafka does not have.
func NoSuchTopic(topic string) *Error {
	return Errorf(UnknownTopic, "Kafka has no topic %q; check the name against GET /topics, or create the topic", topic)
}

// AsError returns the Error in err, or nil if err is nil. Any other kind of error
// becomes DeliveryFailed, which promises nothing about what was written.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	described, isDescribed := errors.AsType[*Error](err)
	if isDescribed {
		return described
	}
	return &Error{Code: DeliveryFailed, Detail: err.Error()}
}

// HasCode reports whether err is an Error with this code.
func HasCode(err error, code Code) bool {
	described, isDescribed := errors.AsType[*Error](err)
	return isDescribed && described.Code == code
}

// IsTemporary reports whether err is an Error with a Cause.
func IsTemporary(err error) bool {
	described, isDescribed := errors.AsType[*Error](err)
	return isDescribed && described.Cause != ""
}

// LowerAcksAdvice ends the advice of an Error about too few replicas.
const LowerAcksAdvice = ", or send with acks=1 if one copy is enough (Kafka 4 shows consumers no new record until the replicas are back)"

// WithoutAcksAdvice returns a copy without LowerAcksAdvice, for a write that must be at acks=all.
func (e *Error) WithoutAcksAdvice() *Error {
	changed := *e
	changed.Detail = strings.Replace(e.Detail, LowerAcksAdvice, "", 1)
	return &changed
}
