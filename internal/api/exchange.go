package api

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"ackgate/internal/access"
	"ackgate/internal/decode"
	"ackgate/internal/produce"
)

// AnswerTimeout is how long a caller may take to read its answer.
const AnswerTimeout = 30 * time.Second

// statusCallerGone stands in logs and metrics for an answer that nobody waited
// for. It is nginx's number for that.
const statusCallerGone = 499

// An exchange is one request and its answer.
type exchange struct {
	writer     http.ResponseWriter
	controller http.ResponseController
	request    *http.Request
	body       timedBody
	id         string
	dialect    dialect
	started    time.Time
	patience   time.Duration // for the caller to read its answer

	// headerValues saves an allocation for each of the usual headers.
	headerValues [4]string
	headersSet   int

	draining     *atomic.Bool
	span         trace.Span // nil if tracing is off
	callerTraces bool

	policy  *access.Policy
	client  *access.Client // nil until it has authenticated, and where there are no clients
	charged int64          // bytes of the body counted against it

	// For the log and metrics, once known.
	status int
	topic  string
	// topics are for the results of an atomic write.
	topics    produce.Topics
	replayed  bool
	shortList bool // results stop at fluentBitList
	acks      string
	records   int
	tally     produce.Count // of the records that were queued
	problem   *problem
}

// serve gives every route the same request id, guards, metrics and log line.
func (s *server) serve(r route) http.HandlerFunc {
	observe := s.metrics.forRoute(r)
	return func(w http.ResponseWriter, request *http.Request) {
		x := &exchange{writer: w, controller: *http.NewResponseController(w), request: request, id: requestID(request), dialect: r.dialect(request), started: time.Now(), patience: AnswerTimeout, draining: s.settings.Draining}
		x.body = timedBody{exchange: x, patience: s.settings.BodyTimeout, complete: request.ContentLength == 0}
		x.setHeader("X-Request-Id", x.id)
		s.shareWithOrigin(x)
		if x.multiplexed() {
			// The server's backstops would end the stream while it waits for Kafka.
			_ = x.controller.SetWriteDeadline(time.Time{})
			_ = x.controller.SetReadDeadline(time.Time{})
		}
		defer x.body.drain(s.settings.MaxBody)
		if s.settings.Tracer != nil {
			defer s.beginTrace(r, x)()
		}

		if p := s.handleSafely(r, x); p != nil {
			x.refuse(p)
		}
		if x.status >= http.StatusInternalServerError && request.Context().Err() != nil {
			x.status = statusCallerGone
		} else if x.problem != nil {
			s.metrics.refused(x.problem)
		}
		took := time.Since(x.started)
		observe(x.status, took)
		s.metrics.clients.observe(x)
		s.logExchange(r, x, took)
	}
}

func (s *server) handleSafely(r route, x *exchange) (p *problem) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("a request hit a bug", zap.String("request_id", x.id), zap.Any("panic", cause), zap.Stack("stack"))
			p = newProblem(internalError, "ackgate hit a bug; please report it, with the log line for request %s", x.id)
		}
	}()
	if isPreflight(x.request) {
		return s.answerPreflight(x)
	}
	if p := s.admit(r.rule, x, x.started); p != nil {
		return p
	}
	return r.handle(x)
}

// multiplexed reports whether the request is an HTTP/2 stream. Its connection
// carries other requests, and its deadlines are timers that end it even while
// nothing is being read or written.
func (x *exchange) multiplexed() bool { return x.request.ProtoMajor >= 2 }

func (x *exchange) shuttingDown() bool { return x.draining != nil && x.draining.Load() }

// requestID keeps a caller's id only if it is short and plain, since it goes
// into a header and the log.
func requestID(request *http.Request) string {
	const longest = 128
	id := request.Header.Get("X-Request-Id")
	if id != "" && len(id) <= longest && !strings.ContainsFunc(id, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return id
	}
	var random [16]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64())
	binary.LittleEndian.PutUint64(random[8:], rand.Uint64())
	var text [2 * len(random)]byte
	return string(hex.AppendEncode(text[:0], random[:]))
}

func (x *exchange) pathParameter(name string) string {
	value := chi.URLParam(x.request, name)
	// chi leaves it escaped when it routes by the raw path.
	if x.request.URL.RawPath != "" {
		if unescaped, err := url.PathUnescape(value); err == nil {
			return unescaped
		}
	}
	return value
}

// checkTopicName refuses a name that Kafka would not allow.
func checkTopicName(name string) *problem {
	const longest = 249
	illegal := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-'
	}
	if name == "" || name == "." || name == ".." || len(name) > longest || strings.ContainsFunc(name, illegal) {
		return newProblem(invalidRequest, "%s is not a legal topic name; use 1 to %d ASCII letters, digits, '.', '_' and '-'", decode.Quote(name), longest)
	}
	return nil
}

// setHeader takes a name in its canonical form.
func (x *exchange) setHeader(name, value string) {
	x.writer.Header()[name] = append(x.headerValues[x.headersSet:x.headersSet:min(x.headersSet+1, len(x.headerValues))], value)
	x.headersSet = min(x.headersSet+1, len(x.headerValues))
}

func (x *exchange) respond(status int, contentType string, body []byte) {
	x.status = status
	header := x.writer.Header()
	switch finished := x.body.finishIfShort(); {
	case x.multiplexed():
		// The stream ends alone, and a shutdown tells the connection once, by GOAWAY.
	case !finished:
		// The answer goes first, and drain then takes the rest of the body.
		header.Set("Connection", "close")
		_ = x.controller.EnableFullDuplex()
	case x.shuttingDown():
		header.Set("Connection", "close")
	}
	if status == http.StatusServiceUnavailable {
		header.Set("Retry-After", retryAfterSeconds)
	}
	x.setHeader("Content-Type", contentType)
	x.setHeader("Content-Length", strconv.Itoa(len(body)))
	x.setHeader("X-Content-Type-Options", "nosniff")
	_ = x.controller.SetWriteDeadline(time.Now().Add(x.patience))
	x.writer.WriteHeader(status)
	// A caller that has gone cannot be told so.
	_, _ = x.writer.Write(body)
}

// logExchange leaves out the path and the detail of a 4xx, which may quote the
// request. Each level has its own message, because sampling goes by message.
func (s *server) logExchange(r route, x *exchange, took time.Duration) {
	level, message := zapcore.InfoLevel, "request served"
	if x.status >= http.StatusInternalServerError {
		level, message = zapcore.WarnLevel, "request failed"
	} else if x.problem != nil {
		message = "request refused"
	}
	entry := s.log.Check(level, message)
	if entry == nil {
		return
	}
	fields := []zap.Field{
		zap.String("request_id", x.id), zap.String("method", r.method), zap.String("route", r.pattern),
		zap.Int("status", x.status), zap.Duration("duration", took), zap.String("remote", x.request.RemoteAddr),
	}
	if x.span != nil {
		fields = append(fields, zap.Stringer("trace_id", x.span.SpanContext().TraceID()))
	}
	if x.client != nil {
		fields = append(fields, zap.String("client", x.client.Name))
	}
	if x.topic != "" {
		fields = append(fields, zap.String("topic", x.topic))
	}
	if x.records > 0 {
		fields = append(fields, zap.String("acks", x.acks), zap.Int("records", x.records))
	}
	if x.replayed {
		fields = append(fields, zap.Bool("replayed", true))
	}
	if p := x.problem; p != nil {
		fields = append(fields, zap.String("code", string(p.code)), zap.String("outcome", p.outcome()))
		if p.cause != "" {
			fields = append(fields, zap.String("cause", string(p.cause)))
		}
		if level == zapcore.WarnLevel {
			fields = append(fields, zap.String("detail", p.detail))
		}
	}
	entry.Write(fields...)
}
