package produce

import (
	"bufio"
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var (
	errHeldBack = errors.New("the request holds records that must not go to this broker")
	errNoAnswer = errors.New("the broker's answer left out the partition")
)

// A wire is the net.Conn under a producer's sarama.Broker. It changes no byte.
// It tells each flight when its records leave and what came back, refuses a
// request that a flight forbids, and reads at all times, so that it knows at
// once when an idle connection is closed.
//
// It relies on sarama writing each request in one call, and sending no other
// before the answer (Net.MaxOpenRequests is 1).
type wire struct {
	net.Conn
	link   *link
	life   context.Context
	end    context.CancelCauseFunc
	frames chan []byte
	unread []byte // the rest of the frame that sarama is reading

	authenticating atomic.Bool

	// mu is held while flights are told, so they have heard before sarama acts.
	mu      sync.Mutex
	request atomic.Pointer[produceRequest]
}

// A produceRequest is one that has been written and not yet answered.
type produceRequest struct {
	version int16
	sentAt  time.Time
	batches map[partitionID]wireBatch
}

func newWire(k *link, socket net.Conn) *wire {
	w := &wire{Conn: socket, link: k, frames: make(chan []byte, 1)}
	w.life, w.end = context.WithCancelCause(k.producer.tasks.ctx)
	context.AfterFunc(w.life, func() { _ = socket.Close() })
	k.producer.tasks.start(w.readFrames)
	return w
}

func (w *wire) readFrames(context.Context) {
	for reader := bufio.NewReader(w.Conn); ; {
		frame, err := readFrame(reader)
		if err != nil {
			if w.life.Err() == nil {
				w.link.lost(err)
			}
			w.end(err)
			return
		}
		select {
		case w.frames <- frame:
		case <-w.life.Done():
			return
		}
	}
}

func (w *wire) Write(frame []byte) (int, error) {
	if w.life.Err() != nil {
		return 0, net.ErrClosed
	}
	if !isRequestFor(kmsg.Produce, frame) {
		w.authenticating.Store(isRequestFor(kmsg.SASLAuthenticate, frame))
		return w.Conn.Write(frame)
	}
	request, err := w.clear(frame)
	if err != nil {
		// sarama retries after any error here, and the other partitions go again.
		return 0, err
	}
	w.request.Store(request)
	n, err := w.Conn.Write(frame)
	if err != nil {
		w.end(err)
		w.abandonRequest()
	} else if w.link.producer.slot.acks == AcksNone {
		w.conclude(nil, nil)
	}
	return n, err
}

// clear asks each flight in a produce request whether it may be written.
func (w *wire) clear(frame []byte) (*produceRequest, error) {
	request, err := parseProduceRequest(frame)
	if err != nil {
		return nil, err
	}
	for partition, batch := range request.batches {
		batch.flight = w.link.producer.flight(partition)
		if batch.flight != nil && batch.flight.sending(w.link.broker.Addr()) {
			request.batches[partition] = batch
			continue
		}
		for _, cleared := range request.batches {
			if cleared.flight != nil {
				cleared.flight.unsent()
			}
		}
		return nil, errHeldBack
	}
	request.sentAt = time.Now()
	return request, nil
}

func (w *wire) Read(p []byte) (int, error) {
	if len(w.unread) == 0 {
		request := w.request.Load()
		frame := w.awaitFrame(request)
		if frame != nil && request != nil && !w.conclude(parseProduceResponse(frame, request.version)) {
			frame = nil
		}
		if frame == nil {
			w.end(net.ErrClosed)
			w.abandonRequest()
			return 0, &net.OpError{Op: "read", Net: "tcp", Addr: w.RemoteAddr(), Err: context.Cause(w.life)}
		}
		w.unread = frame
	}
	n := copy(p, w.unread)
	w.unread = w.unread[n:]
	return n, nil
}

// awaitFrame returns nil if the connection ends first.
func (w *wire) awaitFrame(request *produceRequest) []byte {
	limit := connectTimeout
	if request != nil {
		limit = w.link.producer.engine.settings.RequestTimeout + answerGrace - time.Since(request.sentAt)
	} else if w.authenticating.Load() {
		// A broker may have to ask another service.
		limit = tokenTimeout
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case frame := <-w.frames:
		return frame
	case <-timer.C:
		w.end(errSilent)
	case <-w.life.Done():
	}
	// A broker may answer and close in one breath.
	select {
	case frame := <-w.frames:
		return frame
	default:
		return nil
	}
}

// conclude tells the flights in the open request how it ended: with an error
// for all, with a code for each, or, if both are nil, as sent. It reports false
// if there was an error, or the request had already been concluded.
func (w *wire) conclude(response *produceResponse, err error) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	request := w.request.Swap(nil)
	if request == nil {
		return false
	}
	for partition, batch := range request.batches {
		failure := err
		if response != nil {
			failure = response.failureOf(partition)
		}
		if failure == nil {
			batch.flight.succeeded(batch)
		} else {
			batch.flight.rejected(batch, failure)
		}
	}

	e, took := w.link.producer.engine, time.Since(request.sentAt)
	e.metrics.atBroker[w.link.producer.slot.acks].Observe(took.Seconds())
	if response != nil && response.throttle > 0 {
		e.metrics.throttled.Add(response.throttle.Seconds())
	}
	if took > stallAfter {
		e.changes.announce()
	}
	return err == nil
}

func (r *produceResponse) failureOf(partition partitionID) error {
	switch code, answered := r.codes[partition]; {
	case !answered:
		return errNoAnswer
	case code == sarama.ErrNoError, code == sarama.ErrDuplicateSequenceNumber:
		return nil
	default:
		return code
	}
}

func (w *wire) abandonRequest() { w.conclude(nil, context.Cause(w.life)) }

func (w *wire) Close() error {
	w.end(net.ErrClosed)
	w.abandonRequest()
	return w.Conn.Close()
}

// SetReadDeadline does nothing: the socket is always being read, and Read has
// deadlines of its own.
func (w *wire) SetReadDeadline(time.Time) error { return nil }
