package api

import (
	"bytes"
	"errors"
	"io"
	"time"

	"ackgate/internal/api/body"
	"ackgate/internal/api/problem"
	"ackgate/internal/decode"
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

	whiteSpace = " \t\r\n"
)

// streamInput is the state of reading a stream's body.
type streamInput struct {
	source   io.Reader
	readErr  error // io.EOF at the body's end
	ended    bool  // no more parts will be read
	splitter decode.Splitter
	unread   []byte // from the start of the first record that is in no part yet
	partSize int    // the capacity of the buffer that the next part is read into
	// ahead has the result of a read that was begun to look for the body's end.
	ahead chan aheadRead
}

type aheadRead struct {
	text []byte
	err  error
}

// Open makes the stream ready to read a body of this type.
func (s *Stream) Open(media body.MediaType) error {
	charset, err := media.Charset()
	if err != nil {
		return err
	}
	if charset != decode.UTF8 && charset != decode.Latin1 {
		return problem.New(problem.InvalidRequest, "the charset %s is not read on this route; send UTF-8", decode.Quote(media.CharsetName))
	}
	coding, err := s.contentCoding()
	if err != nil {
		return err
	}
	s.source = &s.body
	s.partSize = body.FirstPiece
	if coding != nil {
		err = s.openBody()
		if err != nil {
			return err
		}
		s.source = s.buffer.Reader()
		s.decoderLease = s.lease
		s.lease = s.openLease()
	}
	toUTF8, _ := decode.Transcoder([]byte("{"), charset)
	if toUTF8 != nil {
		s.source = toUTF8(s.source)
	}
	return nil
}

// readPart returns the next records. It returns none and no error at the body's end.
func (s *Stream) readPart(decodeEntry EntryDecoder) ([]Entry, error) {
	if s.begun() {
		s.takeReadAhead()
		s.restartClock()
	}
	err := s.moveToNewBuffer()
	if err != nil {
		return nil, err
	}
	for reads := 0; ; reads++ {
		records, err := s.split(decodeEntry)
		switch {
		case err != nil || len(records) > 0:
			return records, err
		case int64(len(s.unread)) > s.server.settings.MaxBody:
			return nil, body.TooLarge(s.server.settings.MaxBody)
		case s.readErr != nil:
			s.ended = true
			return nil, s.errorAtEndOfBody(decodeEntry)
		}
		if reads == 0 && s.begun() {
			s.readErr = s.keepToByteRate()
		}
		if s.readErr == nil {
			s.readErr = s.read()
		}
	}
}

// moveToNewBuffer moves the unread text to new memory, because sarama may still have the
// last part's records. Unless that is small, it is reserved before it is read into.
func (s *Stream) moveToNewBuffer() error {
	capacity := max(len(s.unread), s.partSize)
	s.ReserveLater(int64(capacity))
	if capacity > body.FirstPiece {
		err := s.Reserve(0)
		if err != nil {
			return err
		}
	}
	s.unread = append(make([]byte, 0, capacity), s.unread...)
	return nil
}

// keepToByteRate waits until the client is within its bytes_per_second again.
func (s *Stream) keepToByteRate() error {
	excess := s.client.BytesExcess(time.Now())
	if excess == nil || s.body.Arrived() {
		return nil
	}
	waited := s.waitOut(excess.Wait)
	if !waited {
		return excessProblem("client", s.client.Name, excess)
	}
	return nil
}

// errorAtEndOfBody says what is wrong with the way that the body ended, if anything.
func (s *Stream) errorAtEndOfBody(decodeEntry EntryDecoder) error {
	p, _ := errors.AsType[*problem.Problem](s.readErr)
	paused := p != nil && p.Code == problem.BodyTimeout && s.betweenParts()
	switch {
	case paused && !s.expectsDeclaredBytes():
		// An idle stream ends as an idle connection does.
	case paused && s.ShuttingDown():
		return streamShutDown()
	case !errors.Is(s.readErr, io.EOF):
		return s.readErr
	case len(s.unread) > 0:
		_, err := decodeEntry(s.unread)
		return err
	}
	return nil
}

func (s *Stream) betweenParts() bool { return s.begun() && len(s.unread) == 0 }

// expectsDeclaredBytes reports whether a pause between records is a stalled upload, and
// not an idle stream. A caller that declares a length has its records ready. nginx stops
// forwarding such a body when the first report comes, and the caller must be told.
func (s *Stream) expectsDeclaredBytes() bool {
	settings := &s.server.settings
	return s.request.ContentLength > 0 && settings.BodyTimeout <= settings.IdleTimeout
}

// split decodes the whole records at the start of unread.
func (s *Stream) split(decodeEntry EntryDecoder) ([]Entry, error) {
	settings := &s.server.settings
	var records []Entry
	for len(records) < min(maxGroupRecords, settings.MaxRecords) {
		if len(records) > 0 && s.lease.Size() >= settings.BufferMemory/partShare {
			break
		}
		whole, rest, err := s.splitter.Next(s.unread)
		// Unlike rest, which may be nil, this keeps the capacity for the next read.
		s.unread = s.unread[len(s.unread)-len(rest):]
		if whole == nil {
			return records, err
		}
		if int64(len(whole)) > settings.MaxBody {
			return records, body.TooLarge(settings.MaxBody)
		}
		record, err := decodeEntry(whole)
		if err != nil {
			return records, err
		}
		records = append(records, record)
	}
	return records, nil
}

// read adds what has arrived to unread. It returns io.EOF at the body's end.
func (s *Stream) read() error {
	if cap(s.unread) < body.FirstPiece {
		// White space has used the capacity up.
		s.unread = append(make([]byte, 0, body.FirstPiece), s.unread...)
	}
	if s.betweenParts() {
		s.allowIdling()
		s.watchForDrain()
		defer s.restartClock()
	} else {
		s.boundBodyByDeadline()
	}
	most := s.mostToReadAhead()
	input := s.server.bodies.Continue(s.unread, io.LimitReader(s.source, most), s)
	err := input.ReadMore()
	s.unread = input.Text

	// A stream that fills its buffer gets a larger one.
	s.partSize = body.FirstPiece
	if len(s.unread) == cap(s.unread) {
		s.partSize = min(4*cap(s.unread), int(most))
	}
	if input.Whole() {
		return io.EOF
	}
	return err
}

// mostToReadAhead is no more than a second's allowance, so that a rate limit slows
// the stream in short pauses.
func (s *Stream) mostToReadAhead() int64 {
	most := min(largestPart, s.server.settings.BufferMemory/readAheadShare)
	allowance := s.client.BytesPerSecond()
	if allowance > 0 {
		most = min(most, allowance)
	}
	return max(most, body.FirstPiece)
}

func (s *Stream) allowIdling() {
	timeout := s.server.settings.IdleTimeout
	if s.expectsDeclaredBytes() {
		timeout = s.server.settings.BodyTimeout
	}
	s.body.BeginPart(timeout, time.Now().Add(2*timeout))
}

func (s *Stream) restartClock() {
	s.stopWatchingForDrain()
	s.since = time.Now()
	s.body.BeginPart(s.server.settings.BodyTimeout, s.since)
}

// EndsNow reports whether only white space follows, up to the body's end.
func (s *Stream) EndsNow() bool {
	s.unread = bytes.TrimLeft(s.unread, whiteSpace)
	if s.readErr != nil || len(s.unread) > 0 {
		return len(s.unread) == 0
	}
	// A read that times out would end the request, so this one is left running.
	s.allowIdling()
	s.ahead = make(chan aheadRead, 1)
	go s.readAhead(s.ahead)

	wait := loneWait
	if s.request.ContentLength > 0 {
		wait = max(wait, time.Until(s.deadline(s.server.settings.DeliveryTimeout)))
	}
	select {
	case read := <-s.ahead:
		s.unread, s.readErr, s.ahead = read.text, read.err, nil
		return len(s.unread) == 0
	case <-time.After(wait):
		return false
	}
}

// readAhead reads until it finds more than white space. It runs in a goroutine of
// its own, where a panic would end the process, so it reports one as an error.
func (s *Stream) readAhead(result chan<- aheadRead) {
	var read aheadRead
	defer func() {
		cause := recover()
		if cause != nil {
			read.err = s.server.reportPanic(s.Exchange, cause)
		}
		result <- read
	}()
	scrap := make([]byte, body.FirstPiece)
	for read.err == nil && len(read.text) == 0 {
		var n int
		n, read.err = s.source.Read(scrap)
		read.text = bytes.TrimLeft(scrap[:n], whiteSpace)
	}
}

func (s *Stream) takeReadAhead() {
	if s.ahead != nil {
		read := <-s.ahead
		s.unread, s.readErr, s.ahead = read.text, read.err, nil
	}
}

func (s *Stream) stopReadingAhead() {
	if s.ahead != nil {
		_ = s.controller.SetReadDeadline(time.Now())
		s.takeReadAhead()
	}
}
