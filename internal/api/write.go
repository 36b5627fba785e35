package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"ackgate/internal/budget"
	"ackgate/internal/decode"
	"ackgate/internal/produce"
)

const (
	longAnswer           = 1000 // results
	answerBytesPerRecord = 128
)

var answers = sync.Pool{New: func() any { return new([]byte) }}

// A write is a POST of records, in any dialect, while it is being read.
type write struct {
	*exchange
	server  *server
	options decode.Options
	key     string // the Idempotency-Key, if it has one
	lease   *budget.Lease
	// since is when the deadline starts: the arrival of the request's headers, or
	// of a stream's next records.
	since time.Time
	// hasEnvelope is true if the body may hold options.
	hasEnvelope bool
	// leadingTimeout is the envelope's timeout_ms, if it was seen early.
	leadingTimeout int64
	// unreserved is memory in use that the next reserve will ask for.
	unreserved int64
	level      produce.Acks // once chosen
}

// beginWrite must be followed by end.
func (s *server) beginWrite(x *exchange) *write {
	return &write{exchange: x, server: s, lease: s.budget.Open(x.topic), since: x.started}
}

func (w *write) end() { w.lease.Release() }

// writing returns the handler of a native route, whose records read gives.
func (s *server) writing(read func(*write) ([]produce.Record, error)) func(*exchange) *problem {
	return func(x *exchange) *problem {
		w := s.beginWrite(x)
		defer w.end()
		records, err := read(w)
		if err != nil {
			return s.inputProblem(err)
		}
		x.shortList = !w.hasEnvelope && x.fromFluentBit()
		results, p := w.deliver(records)
		w.keepForAnswer(len(results))
		if p != nil {
			x.refuse(p)
			return nil
		}
		status := http.StatusOK
		if w.level == produce.AcksNone {
			status = http.StatusAccepted
		}
		answer := answers.Get().(*[]byte)
		*answer = append(x.appendResults((*answer)[:0], '{', results), "}\n"...)
		x.respond(status, "application/json", *answer)
		if len(results) <= longAnswer {
			answers.Put(answer)
		}
		return nil
	}
}

// deliver is the one way from any dialect to Kafka.
func (w *write) deliver(records []produce.Record) (results []produce.Result, p *problem) {
	if err := w.checkTimeout(); err != nil {
		return nil, w.server.inputProblem(err)
	}
	w.level, p = w.chooseAcks()
	w.acks, w.records = w.level.String(), w.records+len(records)
	if p != nil || len(records) == 0 {
		return nil, p
	}
	deadline := w.deadline(w.server.settings.DeliveryTimeout)
	if w.body.waited >= bodyGrace && time.Now().After(deadline) {
		return nil, newProblem(bodyTimeout, "the deadline passed while the body was arriving; send less at once, or allow a longer timeout_ms")
	}
	results, failure := w.produce(records, deadline)
	for outcome, count := range produce.Tally(results) {
		w.tally[outcome] += count
	}
	if failure != nil {
		p = engineProblem(failure)
		p.results, p.refused = results, failure.Refused
	}
	return results, p
}

// keepForAnswer gives back all but the memory of a long answer, which is written
// under the lease, and which a caller may be slow to read.
func (w *write) keepForAnswer(results int) {
	if results > longAnswer && w.topics == nil {
		w.lease.Trim(int64(results) * answerBytesPerRecord)
	}
}

// A sender takes a write's records to Kafka.
type sender func(context.Context) ([]produce.Result, *produce.Error)

func (w *write) produce(records []produce.Record, deadline time.Time) ([]produce.Result, *produce.Error) {
	send := func(ctx context.Context) ([]produce.Result, *produce.Error) {
		return w.server.kafka.Produce(ctx, produce.Batch{
			Topic: w.topic, Acks: w.level, Deadline: deadline, Records: records, Memory: w.lease, Separable: w.dialect == confluentV3,
		})
	}
	if w.inTransaction() {
		var err error
		if send, err = w.prepareTransaction(records, deadline); err != nil {
			return nil, w.server.inputFailure(err)
		}
	}
	if w.span != nil {
		return w.sendTraced(records, send)
	}
	return send(w.request.Context())
}

// inputFailure is inputProblem, in the form of the engine's errors.
func (s *server) inputFailure(err error) *produce.Error {
	p := s.inputProblem(err)
	return &produce.Error{Code: p.code, Detail: p.detail}
}

// checkRequest takes the error from reading the query, and comes before the body.
func (w *write) checkRequest(queryErr error) error {
	if queryErr != nil {
		return queryErr
	}
	return cmp.Or(w.readKey(), w.checkTimeout())
}

func (w *write) limits() decode.Limits {
	return decode.Limits{MaxRecords: w.server.settings.MaxRecords, Reserve: w.reserve}
}

func (w *write) checkTimeout() error {
	if longest := w.server.settings.MaxDeliveryTimeout.Milliseconds(); w.options.TimeoutMillis > longest {
		return newProblem(invalidRequest, "timeout_ms is %d, and this proxy allows at most %d (--max-delivery-timeout); ask for less", w.options.TimeoutMillis, longest)
	}
	return nil
}

func (w *write) deadline(unlessNamed time.Duration) time.Time {
	millis := w.options.TimeoutMillis
	if millis == 0 {
		millis = w.leadingTimeout
	}
	if millis == 0 {
		return w.since.Add(unlessNamed)
	}
	return w.since.Add(time.Duration(min(millis, w.server.settings.MaxDeliveryTimeout.Milliseconds())) * time.Millisecond)
}

func (w *write) reserve(bytes int64) error {
	bytes, w.unreserved = bytes+w.unreserved, 0
	return w.lease.Grow(w.request.Context(), bytes, w.deadline(w.server.settings.DeliveryTimeout))
}

// inputProblem sorts the errors that come before any record is queued.
func (s *server) inputProblem(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	switch {
	case errors.Is(err, budget.ErrFull):
		return newProblem(produce.BufferFull, "this proxy's buffer (--buffer-memory) had no room for the request in time, because other requests hold it while they arrive or wait for Kafka; send again later")
	case errors.Is(err, budget.ErrTooLarge):
		return newProblem(bodyTooLarge, "the body, with %d bytes for each record (%d more in a transaction) and %d for each header, needs more than this proxy's whole buffer of %d bytes (--buffer-memory); send less at once",
			produce.RecordOverhead, transactionOverhead, produce.HeaderOverhead, s.settings.BufferMemory)
	case errors.Is(err, decode.ErrTooManyRecords):
		return newProblem(tooManyRecords, "the body has more than %d records, which is this proxy's limit (--max-records); split it into several requests", s.settings.MaxRecords)
	}
	return &problem{code: invalidRequest, detail: err.Error(), fault: decode.FaultOf(err)}
}
