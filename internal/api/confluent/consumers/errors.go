package consumers

import (
	"errors"
	"fmt"

	"ackgate/internal/api/confluent/formats"
	"ackgate/internal/api/problem"
	"ackgate/internal/consume/instance"
	"ackgate/internal/kafka"
)

// These are the failures of the routes themselves to which a product gives a status of its own.
var (
	errUnknownField    = errors.New("the body has a field that this route does not take")
	errBadOption       = errors.New("an option has a value that is not allowed")
	errBadFormat       = errors.New("there is no such format")
	errBothSelectors   = errors.New("the body has both topics and topic_pattern; keep one")
	errNoSelector      = errors.New("the body has neither topics nor topic_pattern; send one of the two")
	errBadPattern      = errors.New("topic_pattern is not a regular expression in RE2's syntax")
	errNegative        = errors.New("a number is negative")
	errNoPartitions    = errors.New("the request names no partition")
	errNotAcceptable   = errors.New("the Accept header does not name this instance's format")
	errCannotShow      = errors.New("it cannot be shown in this instance's format")
	errExceedsMaxBytes = errors.New("it is larger than max_bytes")
)

// A peerAnswer is how the two products answer one kind of failure.
type peerAnswer struct {
	failure error
	// code is ackgate's own, which goes in the log, the metrics and the answer's field "code".
	code kafka.Code
	// strimziStatus is also Strimzi's error_code.
	strimziStatus                  int
	confluentStatus, confluentCode int
}

var peerAnswers = []peerAnswer{
	{instance.ErrNotFound, problem.NotFound, 404, 404, 40403},
	{instance.ErrNameInUse, kafka.Conflict, 409, 409, 40902},
	{instance.ErrTooManyInstances, problem.Overloaded, 503, 503, formats.CodeRetriableFailure},
	{instance.ErrTooManyPartitions, problem.Overloaded, 503, 503, formats.CodeRetriableFailure},
	{instance.ErrMixedModes, kafka.Conflict, 409, 409, 40903},
	{instance.ErrOtherTopic, kafka.Conflict, 409, 409, 40901},
	{instance.ErrNotSubscribed, kafka.Conflict, 500, 409, 40903},
	{instance.ErrNotAssigned, kafka.Conflict, 404, 409, 40903},
	{instance.ErrNoPartition, problem.NotFound, 404, 404, formats.CodeNoPartition},
	{instance.ErrNoOffset, kafka.Conflict, 500, 500, formats.CodeKafkaError},
	{instance.ErrUnreadableBatch, kafka.InvalidRecord, 500, 500, formats.CodeKafkaError},

	{errUnknownField, problem.InvalidRequest, 400, 422, 422},
	{errBadOption, problem.InvalidRequest, 422, 422, 42204},
	{errBadFormat, problem.InvalidRequest, 422, 422, 422},
	{errBothSelectors, problem.InvalidRequest, 409, 409, 40903},
	{errNoSelector, problem.InvalidRequest, 422, 422, 422},
	{errBadPattern, problem.InvalidRequest, 500, 400, 400},
	{errNegative, problem.InvalidRequest, 500, 400, 400},
	{errNoPartitions, problem.InvalidRequest, 400, 404, formats.CodeNoPartition},
	{errNotAcceptable, problem.InvalidRequest, 406, 406, 40601},
	{errCannotShow, kafka.InvalidRecord, 406, 500, formats.CodeKafkaError},
	{errExceedsMaxBytes, kafka.RecordTooLarge, 422, 422, 422},
}

// explain gives an error the product's status and error_code, if it has one in peerAnswers. It
// returns any other error, and nil, as it is.
func (r Routes) explain(err error) error {
	for _, answer := range peerAnswers {
		if !errors.Is(err, answer.failure) {
			continue
		}
		p := problem.New(answer.code, "%v", err)
		ofRecord, isOfRecord := errors.AsType[*instance.RecordError](err)
		if isOfRecord {
			// The full cause may quote the record, so it stays out of the log.
			p.LogDetail = fmt.Sprintf("the record at offset %d of %s cannot be delivered: %v", ofRecord.Offset, ofRecord.TopicPartition, answer.failure)
		}
		if r.Strimzi {
			return formats.WithCode(p, answer.strimziStatus, answer.strimziStatus)
		}
		return formats.WithCode(p, answer.confluentStatus, answer.confluentCode)
	}
	return err
}

func invalid(format string, args ...any) error {
	return problem.New(problem.InvalidRequest, format, args...)
}
