package connections

import (
	"errors"
	"io"
	"slices"
	"time"
)

const (
	// SlowestRate is the pace, in bytes a second, that a body is expected to keep.
	SlowestRate = 64 << 10
	// An answer is written in pieces of this size, so that its progress can be seen.
	answerPiece = 64 << 10
	// answerGrace is how long a piece may take before the caller counts as behind.
	// The kernel takes an answer in bursts, even if the caller reads it steadily.
	answerGrace = 500 * time.Millisecond
)

// Delay says how much a caller has kept its request waiting.
type Delay struct {
	// Waited is the time spent waiting for the body.
	Waited time.Duration
	// Behind is how far the caller has fallen behind SlowestRate. Bytes that arrive
	// make up for earlier delay but not for later delay, so a burst buys no time.
	Behind time.Duration
}

// callerWaits times a request's reads and writes. A v3 stream can do both at once.
type callerWaits struct {
	// Each is zero unless such a call is in progress.
	readingSince, writingSince time.Time
	// past is the delay of the reads that have returned.
	past Delay
	// total is the time of all the reads and writes that have returned. Unlike past, it
	// is never reset, so it shows a stream that takes a little at a time for ever.
	total time.Duration
	// streaming is true once the answer is being written in parts.
	streaming bool
}

func (w *callerWaits) active() bool {
	return !w.readingSince.IsZero() || !w.writingSince.IsZero()
}

// behind returns how far the caller is behind, or zero unless the request is waiting
// for it now. It needs the connection's lock held.
func (r *Request) behind(now time.Time) time.Duration {
	var behind time.Duration
	if !r.waits.readingSince.IsZero() {
		behind = r.waits.past.Behind + now.Sub(r.waits.readingSince)
	}
	if !r.waits.writingSince.IsZero() {
		behind = max(behind, now.Sub(r.waits.writingSince)-answerGrace)
	}
	return behind
}

// CurrentDelay returns how long the request has waited for its caller in all, and how
// far the caller is behind. Both are zero unless it is waiting at this moment. An
// answer that is written whole has a deadline, so its time does not count as waited.
// It is safe to call from any goroutine.
func (r *Request) CurrentDelay() (waited, behind time.Duration) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	now := time.Now()
	switch {
	case !r.waits.readingSince.IsZero():
		waited = r.waits.total + now.Sub(r.waits.readingSince)
	case !r.waits.writingSince.IsZero() && r.waits.streaming:
		waited = r.waits.total + now.Sub(r.waits.writingSince)
	}
	return waited, r.behind(now)
}

// BodyDelay returns the delay of the body's reads so far.
func (r *Request) BodyDelay() Delay {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	return r.waits.past
}

// ResetBodyDelay times the rest of the body afresh.
func (r *Request) ResetBodyDelay() {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	r.waits.past = Delay{}
}

// Read reads from the body until the deadline. It must not be called again after
// io.EOF, because net/http would take the deadline for a caller that has hung up.
func (r *Request) Read(p []byte, deadline time.Time) (int, error) {
	_ = r.controller.SetReadDeadline(deadline)
	// This check comes second, so that the line above cannot undo a concurrent ExpireReads.
	if r.readsExpired.Load() {
		_ = r.controller.SetReadDeadline(time.Now())
	}
	interrupted := r.beginRead()
	if interrupted != nil {
		return 0, interrupted
	}
	n, err := r.body.Read(p)
	interrupted = r.endRead(n, errors.Is(err, io.EOF))
	if r.http2 {
		// A stream's deadline is a timer, which would end it even between reads.
		_ = r.controller.SetReadDeadline(time.Time{})
	}
	if interrupted != nil {
		return 0, interrupted
	}
	return n, err
}

// ExpireReads makes a Read that is waiting, and every later one, fail as it does at its deadline.
// Any goroutine may call it, but the handler must not return before it has.
func (r *Request) ExpireReads() {
	r.readsExpired.Store(true)
	_ = r.controller.SetReadDeadline(time.Now())
}

// ResumeReads lets later reads wait until their own deadlines again.
func (r *Request) ResumeReads() { r.readsExpired.Store(false) }

func (r *Request) beginRead() (interrupted error) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	if r.interrupted == nil {
		r.waits.readingSince = time.Now()
	}
	return r.interrupted
}

func (r *Request) endRead(bytes int, complete bool) (interrupted error) {
	c := r.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	waited := time.Since(r.waits.readingSince)
	earned := time.Duration(bytes) * time.Second / SlowestRate
	r.waits.readingSince = time.Time{}
	r.waits.past.Waited += waited
	r.waits.total += waited
	r.waits.past.Behind = max(0, r.waits.past.Behind+waited-earned)
	if r.http2 && bytes > 0 {
		c.clearPending()
	}
	if r.http2 {
		r.shrinkWindowCharge(int64(bytes), complete)
	}
	return r.interrupted
}

// shrinkWindowCharge keeps a stream's charge in step with the body that can still
// arrive. It needs the connection's lock held.
func (r *Request) shrinkWindowCharge(read int64, complete bool) {
	before := unreadBodyBytes(r.bodyToCome)
	if complete {
		r.bodyToCome = 0
	} else if r.bodyToCome > 0 {
		r.bodyToCome -= read
	}
	r.conn.listener.memory.resize(&r.charge, r.charge.bytes-before+unreadBodyBytes(r.bodyToCome))
}

// Write writes part of the answer, and gives up at the deadline. With flush, or
// over HTTP/2, it returns only once the bytes have left net/http's buffer. An
// HTTP/2 stream would otherwise go on waiting for its caller after End.
func (r *Request) Write(text []byte, flush bool, deadline time.Time) error {
	_ = r.controller.SetWriteDeadline(deadline)
	interrupted := r.beginWrite(flush)
	defer r.endWrite()
	if interrupted {
		_ = r.controller.SetWriteDeadline(time.Now().Add(evictedAnswerTime))
	}
	for piece := range slices.Chunk(text, answerPiece) {
		_, err := r.writer.Write(piece)
		if err != nil {
			return err
		}
		r.beginWrite(flush)
	}
	if !flush && !r.http2 {
		return nil
	}
	return r.controller.Flush()
}

// beginWrite starts the clock for the next piece of the answer.
func (r *Request) beginWrite(streaming bool) (interrupted bool) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	r.waits.stopWriteClock()
	r.waits.writingSince = time.Now()
	r.waits.streaming = streaming
	return r.interrupted != nil
}

func (r *Request) endWrite() {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	r.waits.stopWriteClock()
}

func (w *callerWaits) stopWriteClock() {
	if w.streaming && !w.writingSince.IsZero() {
		w.total += time.Since(w.writingSince)
	}
	w.writingSince = time.Time{}
}
