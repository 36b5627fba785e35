package connections

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A LimitError says which limit refused or evicted a request. Its text is fit to
// show the caller.
type LimitError struct {
	label string // in logs and metrics
	text  string
}

func (e *LimitError) Error() string { return e.text }

// The limits.
var (
	ErrTooManyConnections = &LimitError{"connections", "this proxy has as many open connections as it allows (--max-connections)"}
	ErrNoMemory           = &LimitError{"connection_memory", "callers' connections, headers and HTTP/2 streams hold all the memory that this proxy has for them (which grows with --max-connections)"}
)

// Request is one request's share of its port. The handler reads the body and
// writes the answer through it, so that it knows when the caller is the one who
// is being waited for.
type Request struct {
	conn        *conn
	body        io.Reader
	writer      http.ResponseWriter
	controller  http.ResponseController
	http2       bool
	headerLines int
	started     time.Time

	ctx    context.Context
	cancel context.CancelFunc // nil unless the request has spare capacity

	// unblocking keeps the request from ending while another goroutine uses the
	// controller, which net/http does not allow after the handler has returned.
	unblocking sync.Mutex
	// readsExpired is true between ExpireReads and ResumeReads.
	readsExpired atomic.Bool

	// The connection's lock guards the rest.
	charge charge
	// bodyToCome is the unread part of an HTTP/2 body, or negative if that is not known.
	bodyToCome int64
	waits      callerWaits
	longWait   longWait
	// hasSpareMemory is true if the request was admitted beyond the regular memory.
	hasSpareMemory bool
	interrupted    error
	ended          bool
}

// Begin accounts for a request. It must be followed by End, also if it returns an
// error, which means that the request must be refused.
//
// It panics with http.ErrAbortHandler, which ends the request with no answer, if
// the connection has been closed or there is not even room to refuse a stream.
func Begin(writer http.ResponseWriter, request *http.Request) (*Request, error) {
	r := &Request{
		body:       request.Body,
		writer:     writer,
		controller: *http.NewResponseController(writer),
		http2:      request.ProtoMajor >= 2,
		started:    time.Now(),
		ctx:        request.Context(),
	}
	r.conn = connOf(request)
	var headerBytes int64
	r.headerLines, headerBytes = measureHeaders(request)
	bytes := max(0, headerBytes-ordinaryHeaderBytes)
	if r.http2 {
		r.bodyToCome = request.ContentLength
		bytes += measureStream(request)
	}

	alone, closed := r.conn.addRequest(r, bytes)
	if closed {
		// The connection was evicted as the request arrived, so it could not be answered.
		r.End()
		panic(http.ErrAbortHandler)
	}
	if bytes == 0 {
		return r, nil
	}
	return r, r.admit(alone, bytes)
}

// admit finds memory for a request that has been charged these bytes, or refuses it.
// alone says whether it is its connection's only request.
func (r *Request) admit(alone bool, bytes int64) error {
	l := r.conn.listener
	if !alone && l.memory.held.Load() > l.limits.mostMemory() {
		r.End()
		l.metrics.evictions[ErrNoMemory].Inc()
		panic(http.ErrAbortHandler)
	}
	withinLimit := l.freeMemory()
	if withinLimit {
		return nil
	}
	// A few large uploads would fill the spare memory, so it is kept for small requests.
	hasSpareMemory := l.memory.notEvicted.Load() <= l.limits.mostMemory()
	if hasSpareMemory && alone && bytes <= smallRequestBytes {
		r.useSpareMemory()
		return nil
	}
	r.refuse()
	return ErrNoMemory
}

func measureStream(request *http.Request) int64 {
	bytes := streamBytes + unreadBodyBytes(request.ContentLength)
	if request.Trailer != nil {
		// net/http keeps a stream's trailers if the request has announced any.
		bytes += mostPendingWithStreams
	}
	return bytes
}

func measureHeaders(request *http.Request) (lines int, bytes int64) {
	text := len(request.Method) + len(request.RequestURI) + len(request.Host)
	for name, values := range request.Header {
		lines += len(values)
		text += len(name)
		for _, value := range values {
			text += len(value)
		}
	}
	// net/http has moved these out of the header.
	lines += len(request.Trailer) + len(request.TransferEncoding)
	if request.ProtoMajor < 2 && request.Host != "" {
		lines++
	}
	return lines, int64(text + lines*headerLineBytes)
}

// unreadBodyBytes returns the most that net/http buffers of a stream's body.
func unreadBodyBytes(contentLength int64) int64 {
	if contentLength < 0 {
		return StreamWindow
	}
	return min(contentLength, StreamWindow)
}

// addRequest reports whether r is the connection's only request, and whether the
// connection has been closed.
func (c *conn) addRequest(r *Request, bytes int64) (alone, closed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.http2, c.headerComplete = r.http2, false
	c.handshakeReadsLeft = 0
	if !r.http2 {
		c.permit.release()
	}
	c.requests = append(c.requests, r)
	c.clearPending()
	c.listener.memory.resize(&r.charge, bytes)
	if c.spare {
		r.ctx, r.cancel = context.WithCancel(r.ctx)
	}
	return len(c.requests) == 1, c.closed
}

func (r *Request) useSpareMemory() {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	r.hasSpareMemory = true
	if r.cancel == nil {
		r.ctx, r.cancel = context.WithCancel(r.ctx)
	}
}

func (r *Request) refuse() {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	r.evict(ErrNoMemory)
}

// End returns what the request holds. The handler must not use it afterwards.
func (r *Request) End() {
	r.unblocking.Lock()
	defer r.unblocking.Unlock()
	c := r.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listener.memory.resize(&r.charge, 0)
	r.clearLongWait()
	c.requests = slices.DeleteFunc(c.requests, func(other *Request) bool { return other == r })
	c.served++
	c.idleSince = time.Now()
	if r.cancel != nil {
		r.cancel()
	}
	// The buffer may refer to r for as long as Kafka has its records. That must not
	// keep the request's headers in memory.
	r.ended = true
	r.body, r.writer, r.ctx, r.cancel = nil, nil, nil, nil
	r.controller = http.ResponseController{}
}

// Context is the request's context. It also ends if the request is evicted from
// spare capacity.
func (r *Request) Context() context.Context { return r.ctx }

// HeaderLines returns the number of the request's header lines.
func (r *Request) HeaderLines() int { return r.headerLines }

// ChargeAnswer accounts for an answer that is kept in memory until End.
func (r *Request) ChargeAnswer(bytes int) {
	if bytes > ordinaryHeaderBytes {
		r.addCharge(int64(bytes))
		r.conn.listener.freeMemory()
	}
}

func (r *Request) addCharge(bytes int64) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	r.conn.listener.memory.resize(&r.charge, r.charge.bytes+bytes)
}

// MustClose reports whether the answer must end the connection. A spare connection
// becomes a regular one instead, if there is room for it by now.
func (r *Request) MustClose() bool {
	c := r.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	c.becomeRegularIfRoom()
	mayHaveUnreadBody := r.interrupted != nil && !r.http2
	return c.spare || c.evicted || mayHaveUnreadBody
}
