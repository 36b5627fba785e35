package api

import (
	"context"
	"time"
)

// idleDuringDrain is how long a stream may still wait between records once a drain has begun. A record
// that is on its way then gets a report, which tells its caller to send it to another replica.
const idleDuringDrain = 250 * time.Millisecond

// A drainWatch ends a stream's wait between records when there is a drain. An idle stream would
// otherwise hold the shutdown up for all the time that requests are given.
type drainWatch struct {
	// stop is set during such a wait.
	stop func()
	// idleUntil is set by the first wait that meets the drain. Later waits share it, so a caller
	// cannot keep its stream open by sending white space.
	idleUntil time.Time
}

// watchForDrain is called when a wait between records begins.
func (s *Stream) watchForDrain() {
	waitEnded := make(chan struct{})
	watchEnded := make(chan struct{})
	stop := context.AfterFunc(s.server.settings.Draining, func() {
		defer close(watchEnded)
		s.expireIdleWait(waitEnded)
	})
	s.drain.stop = func() {
		close(waitEnded)
		stoppedInTime := stop()
		if !stoppedInTime {
			<-watchEnded
			s.tracked.ResumeReads()
		}
	}
}

// expireIdleWait makes the body's read fail at idleUntil, unless the wait has ended by then.
func (s *Stream) expireIdleWait(waitEnded <-chan struct{}) {
	if s.drain.idleUntil.IsZero() {
		s.drain.idleUntil = time.Now().Add(idleDuringDrain)
	}
	select {
	case <-time.After(time.Until(s.drain.idleUntil)):
		s.tracked.ExpireReads()
	case <-waitEnded:
	}
}

// stopWatchingForDrain undoes watchForDrain, if that has been called. A record that has begun to
// arrive is then read to its end.
func (s *Stream) stopWatchingForDrain() {
	if s.drain.stop != nil {
		s.drain.stop()
		s.drain.stop = nil
	}
}
