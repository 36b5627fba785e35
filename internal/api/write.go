package api

import (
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
	answerBytesPerRecord = 96
)

var answers = sync.Pool{New: func() any { return new([]byte) }}

// A write is a POST of records while it is being read.
type write struct {
	*exchange
	server  *server
	options decode.Options
	lease   *budget.Lease
	// leadingTimeout is the envelope's timeout_ms, if it was seen early.
	leadingTimeout int64
	// unreserved is memory in use that the next reserve will ask for.
	unreserved int64
}

func (s *server) writeRecords(x *exchange) *problem {
	w := &write{exchange: x, server: s, lease: s.budget.Open(x.topic)}
	defer w.lease.Release()
	records, err := w.readRecords()
	if err != nil {
		return s.inputProblem(err)
	}

	acks, p := w.chooseAcks()
	x.acks, x.records = acks.String(), len(records)
	if p != nil {
		return p
	}
	deadline := w.deadline(s.settings.DeliveryTimeout)
	if x.body.waited >= bodyGrace && time.Now().After(deadline) {
		return newProblem(bodyTimeout, "the deadline passed while the body was arriving; send less at once, or allow a longer timeout_ms")
	}

	results, failure := w.produce(produce.Batch{Topic: x.topic, Acks: acks, Deadline: deadline, Records: records, Memory: w.lease})
	x.results = results
	// The answer is written under the lease, which counts its memory too. A caller
	// may be slow to read a long one.
	if len(results) > longAnswer {
		w.lease.Trim(int64(len(results)) * answerBytesPerRecord)
	}
	if failure != nil {
		p := engineProblem(failure)
		p.results = results
		x.refuse(p)
		return nil
	}
	status := http.StatusOK
	if acks == produce.AcksNone {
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

func (w *write) produce(batch produce.Batch) ([]produce.Result, *produce.Error) {
	if w.span != nil {
		return w.produceTraced(batch)
	}
	return w.server.kafka.Produce(w.request.Context(), batch)
}

func (w *write) readRecords() (records []produce.Record, err error) {
	if _, asked := w.request.Header["Idempotency-Key"]; asked {
		return nil, newProblem(invalidRequest, "this proxy does not honour Idempotency-Key, so a repeat would be written again; remove the header")
	}
	if w.options, err = decode.WriteQuery(w.request.URL.RawQuery); err != nil {
		return nil, err
	}
	if err := w.checkTimeout(); err != nil {
		return nil, err
	}
	body, err := w.readBody()
	if err != nil {
		return nil, err
	}
	records, err = decode.Body(body, &w.options, decode.Limits{MaxRecords: w.server.settings.MaxRecords, Reserve: w.reserve})
	if err != nil {
		return nil, err
	}
	return records, w.checkTimeout()
}

func (w *write) checkTimeout() error {
	if longest := w.server.settings.MaxDeliveryTimeout.Milliseconds(); w.options.TimeoutMillis > longest {
		return newProblem(invalidRequest, "timeout_ms is %d, and this proxy allows at most %d (--max-delivery-timeout); ask for less", w.options.TimeoutMillis, longest)
	}
	return nil
}

// deadline counts from the arrival of the request's headers.
func (w *write) deadline(unlessNamed time.Duration) time.Time {
	millis := w.options.TimeoutMillis
	if millis == 0 {
		millis = w.leadingTimeout
	}
	if millis == 0 {
		return w.started.Add(unlessNamed)
	}
	return w.started.Add(time.Duration(min(millis, w.server.settings.MaxDeliveryTimeout.Milliseconds())) * time.Millisecond)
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
		return newProblem(bodyTooLarge, "the body, with %d bytes for each record and %d for each header, needs more than this proxy's whole buffer of %d bytes (--buffer-memory); send less at once",
			produce.RecordOverhead, produce.HeaderOverhead, s.settings.BufferMemory)
	case errors.Is(err, decode.ErrTooManyRecords):
		return newProblem(tooManyRecords, "the body has more than %d records, which is this proxy's limit (--max-records); split it into several requests", s.settings.MaxRecords)
	}
	return newProblem(invalidRequest, "%v", err)
}
