package api

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

const (
	// slowestRate is the pace, in bytes a second, behind which a body may not
	// lag by more than --body-timeout.
	slowestRate = 64 << 10
	// bodyGrace is how long a body may take, however short the deadline.
	bodyGrace = 100 * time.Millisecond

	// shortRemainder is how much of a refused body is read to keep the connection.
	shortRemainder = 64 << 10
	// A refused body is drained within these bounds.
	drainTime    = 5 * time.Second
	drainAtLeast = 32 << 20
)

// A timedBody reads a request's body, and fails with a problem if it stalls,
// crawls or breaks off.
type timedBody struct {
	exchange *exchange
	patience time.Duration
	deadline time.Time

	received int64
	partFrom int64         // where the part that is being timed starts
	waited   time.Duration // for the caller, and not for memory
	complete bool
	broken   bool
}

// beginPart times the rest of a stream afresh.
func (b *timedBody) beginPart(patience time.Duration, deadline time.Time) {
	b.patience, b.deadline, b.partFrom, b.waited = patience, deadline, b.received, 0
}

func (b *timedBody) Read(p []byte) (int, error) {
	now := time.Now()
	earned := time.Duration(b.received-b.partFrom) * time.Second / slowestRate
	patience := min(b.patience, b.patience+earned-b.waited)
	untilDeadline := max(b.deadline.Sub(now), bodyGrace-b.waited)

	n, err := b.readUntil(p, now.Add(min(patience, untilDeadline)))
	b.waited += time.Since(now)
	b.exchange.chargeBody(b.received)
	switch {
	case err == nil || b.complete:
		return n, err
	case !errors.Is(err, os.ErrDeadlineExceeded):
		return n, newProblem(invalidRequest, "the body broke off after %d bytes (%v); check its Content-Length or chunking, and send it again", b.received, err)
	case untilDeadline < patience:
		return n, newProblem(bodyTimeout, "the deadline passed with %d bytes of the body here; send less at once, or allow a longer timeout_ms", b.received)
	}
	return n, newProblem(bodyTimeout, "the body stopped or slowed to a crawl after %d bytes, for longer than %s (--body-timeout); check its Content-Length, and send it again", b.received, b.patience)
}

func (b *timedBody) readUntil(p []byte, deadline time.Time) (int, error) {
	// From the body's end net/http watches the connection for a hang-up, and a
	// read deadline would look like one.
	if b.complete {
		return 0, io.EOF
	}
	_ = b.exchange.controller.SetReadDeadline(deadline)
	n, err := b.exchange.request.Body.Read(p)
	if b.exchange.multiplexed() {
		// A wait for memory before the next read is not the caller's delay.
		_ = b.exchange.controller.SetReadDeadline(time.Time{})
	}
	b.received += int64(n)
	b.complete = errors.Is(err, io.EOF)
	b.broken = err != nil && !b.complete
	return n, err
}

func (b *timedBody) discard(most int64, within time.Duration) {
	deadline, scrap := time.Now().Add(within), make([]byte, min(most, 16<<10))
	for limit := b.received + most; !b.complete && !b.broken && b.received < limit; {
		_, _ = b.readUntil(scrap, deadline)
	}
}

// finishIfShort reads a short remainder that is already on its way, and reports
// whether the body is at its end.
func (b *timedBody) finishIfShort() bool {
	if b.complete {
		return true
	}
	request := b.exchange.request
	if left := request.ContentLength - b.received; 0 < left && left <= shortRemainder && !b.broken && request.Header.Get("Expect") == "" {
		b.discard(left, bodyGrace)
		// Running out of so little time is no reason not to drain.
		b.broken = false
	}
	return b.complete
}

// drain follows an answer that did not wait for the body. A caller that is
// still sending would otherwise see its connection reset, and not the answer.
// That holds for some HTTP/2 clients too.
func (b *timedBody) drain(maxBody int64) {
	if b.complete {
		return
	}
	controller := &b.exchange.controller
	_ = controller.Flush()
	b.discard(max(2*maxBody, drainAtLeast), drainTime)
	if !b.complete {
		_ = controller.SetReadDeadline(time.Now())
		closeAfterAnswer(b.exchange.writer)
	}
}

// closeAfterAnswer keeps the rest of a body from being read as the next request,
// where the headers have left without Connection: close. Passing the limit of a
// MaxBytesReader is the only way to ask net/http for that.
func closeAfterAnswer(writer http.ResponseWriter) {
	_, _ = io.ReadAll(http.MaxBytesReader(writer, io.NopCloser(strings.NewReader(" ")), 0))
}
