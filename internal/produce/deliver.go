package produce

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// Memory is a request's share of the buffer. The Engine retains it for as
// long as sarama holds any of the records, which may be after Produce returns.
type Memory interface {
	Retain()
	Release()
	Size() int64
}

// Batch is one request's records. They must not be changed after Produce is
// called.
type Batch struct {
	Topic    string
	Acks     Acks
	Deadline time.Time
	Records  []Record
	Memory   Memory
}

// recheckAfter is how old a topic's facts may be to refuse a request on them.
// Older ones are fetched anew, for up to recheckWait, in case a partition was
// just added or a limit raised.
const (
	recheckAfter = 100 * time.Millisecond
	recheckWait  = 250 * time.Millisecond
)

// Produce delivers a batch, and returns by its deadline or when ctx ends.
//
// With a nil error every record is Written, or Sent at AcksNone. The results
// are nil if no record was queued, and otherwise one for each record, in order.
// Records that share a partition keep their order.
func (e *Engine) Produce(ctx context.Context, batch Batch) ([]Result, *Error) {
	started := time.Now()
	topic, err := e.admit(ctx, &batch, started)
	if err != nil {
		if topic != nil {
			e.metrics.refused(&batch)
		}
		return nil, err
	}
	d := e.newDelivery(topic, batch, started)
	defer d.unstick()
	if err := d.makeRoomForOthers(); err != nil {
		e.metrics.refused(&batch)
		return nil, err
	}
	for i := range d.runs {
		e.lanes.enqueue(e, &d.runs[i])
	}
	d.wait(ctx)
	e.metrics.delivered(&batch, d.results, time.Since(started))
	return d.results, d.verdict()
}

// admit checks a batch against its topic. It returns the topic if that exists,
// also with an error.
func (e *Engine) admit(ctx context.Context, batch *Batch, now time.Time) (*Topic, *Error) {
	if e.tasks.ctx.Err() != nil {
		return nil, errShuttingDown
	}
	topic, _ := e.view.cached(batch.Topic)
	if topic == nil {
		var err *Error
		if topic, err = e.lookUp(ctx, batch.Topic, e.settings.AutoCreateTopics, batch.Deadline); err != nil && err.Cause != "" {
			return nil, expiry(err, false)
		} else if err != nil {
			return nil, err
		}
	}
	refused := check(topic, batch.Records, batch.Acks, now)
	if refused != nil && now.Sub(topic.askedAt) > recheckAfter {
		if fresh, _ := e.lookUp(ctx, batch.Topic, false, earlier(batch.Deadline, now.Add(recheckWait))); fresh != nil {
			return fresh, check(fresh, batch.Records, batch.Acks, now)
		}
	}
	return topic, refused
}

func (e *Engine) lookUp(ctx context.Context, name string, create bool, deadline time.Time) (*Topic, *Error) {
	ctx, cancel := e.bound(ctx, deadline)
	defer cancel()
	topic, err := e.view.lookUp(ctx, name, create)
	if err != nil && e.tasks.ctx.Err() != nil {
		err = errShuttingDown
	}
	return topic, err
}

// bound returns a context that also ends at the deadline, or on Close.
func (e *Engine) bound(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	stop := context.AfterFunc(e.tasks.ctx, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// A delivery is a batch on its way. Each result belongs to the lane of its
// run, under that lane's lock, until the run is closed.
type delivery struct {
	Batch
	engine   *Engine
	results  []Result
	runs     []run
	queuedAt time.Time
	sendBy   time.Time // the end of lingering

	openRuns atomic.Int32
	done     chan struct{}

	departure atomic.Int32 // see backpressure.go
	stuck     bool
}

func (e *Engine) newDelivery(topic *Topic, batch Batch, now time.Time) *delivery {
	d := &delivery{
		Batch:    batch,
		engine:   e,
		results:  make([]Result, len(batch.Records)),
		queuedAt: now,
		sendBy:   now.Add(min(e.settings.Linger, batch.Deadline.Sub(now)/2)),
		done:     make(chan struct{}),
	}
	for i := range d.results {
		d.results[i].Offset = NoOffset
	}
	e.assign(topic, batch.Acks, d.Records, d.results)
	d.runs = splitIntoRuns(d)
	d.openRuns.Store(int32(len(d.runs)))
	return d
}

// wait returns when every run is closed.
func (d *delivery) wait(ctx context.Context) {
	untilDeadline := time.Until(d.Deadline)
	checkIfStuck := untilDeadline > stuckCheckDelay
	timer := time.NewTimer(min(untilDeadline, stuckCheckDelay))
	defer timer.Stop()

	var reason *Error
	for {
		select {
		case <-d.done:
			return
		case <-d.engine.tasks.ctx.Done():
			reason = errShuttingDown
		case <-ctx.Done():
		case <-timer.C:
			if !checkIfStuck {
				break
			}
			if reason, checkIfStuck = d.makeRoomForOthers(), false; reason == nil {
				timer.Reset(time.Until(d.Deadline))
				continue
			}
		}
		for i := range d.runs {
			d.runs[i].lane.withdraw(&d.runs[i], reason)
		}
		return
	}
}

// verdict sums up the closed runs. It is the one place that keeps a code that
// means "nothing was written" from a request of which something may be.
func (d *delivery) verdict() *Error {
	var blamed *run
	for i := range d.runs {
		// A refusal tells the caller more than an expiry does.
		if r := &d.runs[i]; r.failure != nil && (blamed == nil || blamed.expired && !r.expired) {
			blamed = r
		}
	}
	if blamed == nil {
		return nil
	}

	count := Tally(d.results)
	touched := count[NotWritten] < len(d.results)
	firstFailed := -1
	for i := range d.runs {
		r := &d.runs[i]
		reason := r.failure
		if r.expired {
			reason = expiry(reason, touched)
		}
		for _, index := range r.indexes {
			if result := &d.results[index]; result.Outcome == NotWritten || result.Outcome == Unknown {
				result.Err = reason
				if r == blamed && firstFailed < 0 {
					firstFailed = int(index)
				}
			}
		}
	}

	verdict := *d.results[firstFailed].Err
	if !blamed.expired {
		verdict.Detail = fmt.Sprintf("records[%d]: %s", firstFailed, verdict.Detail)
	}
	if touched {
		if !blamed.expired {
			verdict.Code = DeliveryFailed
		}
		verdict.Detail += fmt.Sprintf(". Records: %d delivered, %d unknown, %d not written. Resending a not_written record is safe; resending an unknown one may double it",
			count[Written]+count[Sent], count[Unknown], count[NotWritten])
	}
	return &verdict
}

// expiry is the error for a deadline that passed while records waited.
func expiry(waitingFor *Error, touched bool) *Error {
	code := Expired
	if touched {
		code = Timeout
	} else if waitingFor.Code == NotEnoughReplicas {
		code = NotEnoughReplicas
	}
	return &Error{Code: code, Cause: waitingFor.Cause, Detail: "the deadline passed: " + waitingFor.Detail}
}
