package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"ackgate/internal/decode"
	"ackgate/internal/produce"
)

const (
	// largestPart bounds the bytes of a stream that are read ahead of their reports,
	// and so does a share of the buffer.
	largestPart, readAheadShare = 256 << 10, 16
	// A part takes no more records once it holds this share of the buffer.
	partShare = 4
	// loneWait is how long a failed first record's answer waits for the end of a body
	// of no declared length. Only that tells a lone record from a stream.
	loneWait = 250 * time.Millisecond
	// shutdownCheck is how often an idle stream looks for a shutdown.
	shutdownCheck = 250 * time.Millisecond

	whiteSpace = " \t\r\n"
)

// A v3Stream is a body of records that are answered while more arrive. It takes
// them in parts. Each part counts as a request of its own for the deadline, the
// buffer, and the client's rights and limits.
type v3Stream struct {
	*write
	source   io.Reader
	readErr  error
	ended    bool
	splitter decode.Splitter
	unread   []byte // from the start of a record that is not whole yet
	partSize int
	// ahead has the result of a read that was begun to look for the body's end.
	ahead chan aheadRead
	// idle is true during a wait between records.
	idle atomic.Bool
}

type aheadRead struct {
	text []byte
	err  error
}

func (s *server) writeV3Stream(x *exchange) *problem {
	stream := &v3Stream{write: s.beginWrite(x), partSize: firstPiece}
	defer stream.end()
	if err := stream.open(); err != nil {
		return s.inputProblem(err)
	}
	reports, broken := stream.nextPart()
	switch {
	case len(reports) == 0 && broken == nil:
		return &problem{code: invalidRequest, fault: decode.NoRecords, detail: `the body is empty; send {"value": {"type": "JSON", "data": ...}}`}
	case len(reports) == 0 && (!s.settings.Always200 || broken.code != invalidRequest):
		return broken
	case len(reports) == 1 && broken == nil && reports[0].problem != nil && !s.settings.Always200 && stream.endsNow():
		return reports[0].problem
	}

	x.beginStream()
	defer stream.finish()
	if stream.readErr == nil {
		defer stream.watchForShutdown()()
	}
	for stream.send(reports, broken) && broken == nil && !stream.ended {
		stream.lease.Release()
		stream.lease = s.budget.Open(x.topic)
		reports, broken = stream.nextPart()
	}
	return nil
}

func (v *v3Stream) open() error {
	media, err := v.checkV3Request()
	if err != nil {
		return err
	}
	charset, err := media.charset()
	if err != nil {
		return err
	}
	if charset != decode.UTF8 && charset != decode.Latin1 {
		return newProblem(invalidRequest, "the charset %s is not read on this route; send UTF-8", decode.Quote(media.charsetName))
	}
	gzipped, err := bodyIsGzipped(v.request.Header)
	if v.source = &v.body; gzipped {
		v.source, _, err = v.openBody()
	}
	if transcode, _ := decode.Transcoder([]byte("{"), charset); transcode != nil {
		v.source = transcode(v.source)
	}
	return err
}

// nextPart waits for at least one record, and delivers all that have arrived. A
// problem ends the stream, after the reports.
func (v *v3Stream) nextPart() ([]v3Report, *problem) {
	records, err := v.readPart()
	var broken *problem
	if err != nil {
		broken = v.server.inputProblem(err)
	}
	if v.status != 0 && len(records) > 0 {
		if refused := v.readmit(); refused != nil {
			for i := range records {
				records[i].Invalid = refused
			}
		}
	}
	return v.deliverEach(records), broken
}

func (v *v3Stream) readmit() *problem {
	if v.shuttingDown() {
		v.ended = true
		return newProblem(produce.ShuttingDown, "this proxy is shutting down, and reads no more of the stream; send the rest to another replica")
	}
	known := v.client
	p := v.server.admit(writesTopic, v.exchange, time.Now())
	if p != nil && v.client == nil {
		// What it has written still goes under its name in the log and metrics.
		v.client = known
	}
	return p
}

// watchForShutdown ends the stream if a shutdown finds it idle. It would otherwise
// hold the shutdown up for all the time that requests are given.
func (v *v3Stream) watchForShutdown() (stop func()) {
	stopping := make(chan struct{})
	go func() {
		for ticks := time.Tick(shutdownCheck); ; {
			select {
			case <-stopping:
				return
			case <-ticks:
				if v.shuttingDown() && v.idle.Load() {
					_ = v.controller.SetReadDeadline(time.Now())
				}
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}

func (v *v3Stream) readPart() (records []decode.V3Record, err error) {
	if v.status != 0 {
		v.takeReadAhead()
		v.restartClock()
	}
	// The last part's records may still be with sarama, so its memory is not reused.
	v.unread = append(make([]byte, 0, len(v.unread)+v.partSize), v.unread...)
	v.unreserved += int64(cap(v.unread))
	for {
		if records, err = v.split(); err != nil || len(records) > 0 {
			return records, err
		}
		if limit := v.server.settings.MaxBody; int64(len(v.unread)) > limit {
			return nil, tooLarge(limit)
		}
		if v.readErr != nil {
			v.ended = true
			return nil, v.lastWord()
		}
		v.read()
	}
}

// lastWord says what is wrong with the way that the body ended, if anything.
func (v *v3Stream) lastWord() error {
	p, _ := errors.AsType[*problem](v.readErr)
	switch {
	case p != nil && p.code == bodyTimeout && v.betweenParts():
		// An idle stream ends as an idle connection does.
	case !errors.Is(v.readErr, io.EOF):
		return v.readErr
	case len(v.unread) > 0:
		_, err := decode.V3(v.unread, v.limits())
		return err
	}
	return nil
}

func (v *v3Stream) betweenParts() bool { return v.status != 0 && len(v.unread) == 0 }

// split decodes the whole records at the start of unread.
func (v *v3Stream) split() (records []decode.V3Record, err error) {
	settings := &v.server.settings
	for len(records) < min(mostInGroup, settings.MaxRecords) && (records == nil || v.lease.Size() < settings.BufferMemory/partShare) {
		var whole []byte
		if whole, v.unread, err = v.splitter.Next(v.unread); whole == nil {
			break
		}
		if int64(len(whole)) > settings.MaxBody {
			return records, tooLarge(settings.MaxBody)
		}
		record, err := decode.V3(whole, v.limits())
		if err != nil {
			return records, err
		}
		records = append(records, record)
	}
	return records, err
}

func (v *v3Stream) read() {
	if cap(v.unread) < firstPiece {
		// White space has used the room up.
		v.unread = append(make([]byte, 0, firstPiece), v.unread...)
	}
	if v.betweenParts() {
		v.allowIdling()
		defer v.restartClock()
	} else {
		v.boundBodyByDeadline()
	}
	most := max(firstPiece, min(largestPart, v.server.settings.BufferMemory/readAheadShare))
	v.unread, v.readErr = v.readMore(v.unread, io.LimitReader(v.source, most), -1)
	// A stream that keeps the room full gets more of it.
	if v.partSize = firstPiece; len(v.unread) == cap(v.unread) {
		v.partSize = min(4*cap(v.unread), int(most))
	}
}

func (v *v3Stream) allowIdling() {
	v.idle.Store(true)
	idle := v.server.settings.IdleTimeout
	v.body.beginPart(idle, time.Now().Add(2*idle))
}

func (v *v3Stream) restartClock() {
	v.idle.Store(false)
	v.since = time.Now()
	v.body.beginPart(v.server.settings.BodyTimeout, v.since)
}

func (v *v3Stream) takeReadAhead() {
	if v.ahead != nil {
		read := <-v.ahead
		v.unread, v.readErr, v.ahead = read.text, read.err, nil
	}
}

// endsNow reports whether only white space follows, up to the body's end.
func (v *v3Stream) endsNow() bool {
	if v.unread = bytes.TrimLeft(v.unread, whiteSpace); v.readErr != nil || len(v.unread) > 0 {
		return len(v.unread) == 0
	}
	// A read that times out would end the request, so this one is left running.
	v.allowIdling()
	v.ahead = make(chan aheadRead, 1)
	go func(ahead chan<- aheadRead) {
		var read aheadRead
		for room := make([]byte, firstPiece); read.err == nil && len(read.text) == 0; {
			var n int
			n, read.err = v.source.Read(room)
			read.text = bytes.TrimLeft(room[:n], whiteSpace)
		}
		ahead <- read
	}(v.ahead)

	wait := loneWait
	if v.request.ContentLength > 0 {
		wait = max(wait, time.Until(v.deadline(v.server.settings.DeliveryTimeout)))
	}
	patience := time.NewTimer(wait)
	defer patience.Stop()
	select {
	case read := <-v.ahead:
		v.unread, v.readErr, v.ahead = read.text, read.err, nil
		return len(v.unread) == 0
	case <-patience.C:
		return false
	}
}

func (v *v3Stream) finish() {
	if v.ahead != nil {
		_ = v.controller.SetReadDeadline(time.Now())
		v.takeReadAhead()
	}
	// The answer's end is still to be written.
	_ = v.controller.SetWriteDeadline(time.Now().Add(v.patience))
}

func (x *exchange) beginStream() {
	x.status = http.StatusOK
	_ = x.controller.EnableFullDuplex()
	if x.shuttingDown() && !x.multiplexed() {
		x.writer.Header().Set("Connection", "close")
	}
	x.setHeader("Content-Type", "application/json")
	x.setHeader("X-Content-Type-Options", "nosniff")
}

// send reports false if the caller does not take the reports.
func (v *v3Stream) send(reports []v3Report, broken *problem) bool {
	if broken != nil {
		reports = append(reports, v3Report{problem: broken})
	}
	var body []byte
	for i := range reports {
		start := len(body)
		if v.noteFailure(reports[i].problem); reports[i].problem == nil {
			body = append(body, `,"error_code":200`...)
		}
		body = append(v.appendReport(body, &reports[i]), "}\r\n"...)
		body[start] = '{'
	}
	_ = v.controller.SetWriteDeadline(time.Now().Add(v.patience))
	_, err := v.writer.Write(body)
	if err == nil {
		err = v.controller.Flush()
	}
	// On HTTP/2 the deadline would end the stream while it waits for records.
	_ = v.controller.SetWriteDeadline(time.Time{})
	return err == nil
}
