package api

import (
	"net/http"
	"time"

	"ackgate/internal/api/problem"
	"ackgate/internal/budget"
	"ackgate/internal/kafka"
)

// A Stream is a body of JSON values, one for each record, which are answered while more
// arrive. It takes them in parts. Each part counts as a request of its own for the
// deadline, the buffer, and the client's rights and limits.
//
// A handler calls NextPart. It may then still refuse the request as a whole. Otherwise it
// calls BeginAnswer, and then Send and NextPart in turn.
type Stream struct {
	*Write
	streamInput            // see stream_input.go
	drain       drainWatch // see stream_drain.go
	// decoderLease covers what undoes a Content-Encoding, for the stream's whole life.
	decoderLease *budget.Lease
}

// An EntryDecoder decodes one whole JSON value of a stream. Its error ends the stream, so
// a mistake in one record belongs in that record's Entry.
type EntryDecoder func(text []byte) (Entry, error)

// BeginStream starts a streamed write to the route's topic. The caller must call End.
func (x *Exchange) BeginStream() *Stream { return &Stream{Write: x.BeginWrite()} }

// End gives back the stream's memory, and ends its waits.
func (s *Stream) End() {
	s.stopWatchingForDrain()
	s.Write.End()
	if s.decoderLease != nil {
		s.decoderLease.Release()
	}
	s.stopReadingAhead()
	if s.begun() {
		// The answer's end is still to be written.
		_ = s.controller.SetWriteDeadline(time.Now().Add(s.answerTimeout))
	}
}

// begun reports whether the answer's status has been chosen.
func (s *Stream) begun() bool { return s.status != 0 }

// Ended reports whether no part will follow.
func (s *Stream) Ended() bool { return s.ended }

// Records returns how many records the parts have had so far.
func (s *Stream) Records() int { return s.records }

// NextPart waits for at least one record, and delivers all that have arrived. It returns
// none at the body's end. If there is an ending, nothing after the entries will be read.
func (s *Stream) NextPart(decodeEntry EntryDecoder) (entries []Entry, ending *problem.Problem) {
	if s.begun() {
		s.lease.Release()
		s.lease = s.openLease()
	}
	entries, err := s.readPart(decodeEntry)
	if err != nil {
		ending = s.server.problemOf(err)
	}
	if s.begun() && len(entries) > 0 {
		refusal := s.readmit()
		if refusal != nil {
			s.refuseEach(entries, refusal)
			return entries, ending
		}
	}
	s.DeliverEach(entries)
	return entries, ending
}

// readmit checks the client's rights and rate of requests again, for a later part.
// It waits out a rate limit, so that a stream is slowed and not refused.
func (s *Stream) readmit() *problem.Problem {
	for {
		if s.ShuttingDown() {
			s.ended = true
			return streamShutDown()
		}
		p := s.Reauthorize(WritesTopic)
		if p != nil {
			return p
		}
		// The part's bytes were waited for before they were read.
		excess := s.client.Admit(time.Now(), false)
		if excess == nil {
			return nil
		}
		waited := s.waitOut(excess.Wait)
		if !waited {
			return excessProblem("client", s.client.Name, excess)
		}
	}
}

func streamShutDown() *problem.Problem {
	return problem.New(kafka.ShuttingDown, "this proxy is shutting down, and reads no more of the stream; send the rest to another replica")
}

// waitOut pauses the stream for a rate limit, and then starts the part's deadline
// again. A shutdown ends the pause early. It reports false if the pause would be
// longer than --idle-timeout, or if the request has ended.
func (s *Stream) waitOut(pause time.Duration) bool {
	if pause > s.server.settings.IdleTimeout {
		return false
	}
	defer s.restartClock()
	select {
	case <-time.After(pause):
		return true
	case <-s.server.settings.Draining.Done():
		return true
	case <-s.tracked.Context().Done():
		return false
	}
}

// BeginAnswer chooses the status 200, which is sent with the first part's answer.
func (s *Stream) BeginAnswer(contentType string) {
	s.status = http.StatusOK
	_ = s.controller.EnableFullDuplex()
	s.closeIfNeeded()
	s.setHeader("Content-Type", contentType)
	s.setHeader("X-Content-Type-Options", "nosniff")
	if s.ahead != nil {
		// The read that EndsNow left running has become a wait between records.
		s.watchForDrain()
	}
}

// Send writes the answer to a part, and reports whether the caller took it. If the part had
// an ending, that is what the request is logged and counted with.
func (s *Stream) Send(answer []byte, ending *problem.Problem) bool {
	if ending != nil {
		s.problem = ending
	}
	err := s.tracked.Write(answer, true, time.Now().Add(s.answerTimeout))
	// On HTTP/2 the deadline would end the stream while it waits for records.
	_ = s.controller.SetWriteDeadline(time.Time{})
	return err == nil
}
