package produce

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// flushBackstop is when sarama sends records that no flush mark follows.
const flushBackstop = 5 * time.Millisecond

// A wave is the records that the lanes of one link hand over together, to go in
// one produce request. The next wave gathers in the lanes until this one has its
// answer, so load makes batches larger, and nothing waits on a timer.
//
// Left to itself sarama sends the first record of a burst alone, and up to two
// more small requests after it, each a round trip. It has no call to flush, but
// it does send all that it holds before a message that would not fit. So each
// partition's records are followed by a flush mark: a message that cannot be
// encoded, and of which the last to arrive claims to be that large.
type wave struct {
	link      *link
	startedAt time.Time
	unsettled atomic.Int32 // its parcels, and the feeder while it sends them
	marksLeft atomic.Int32
}

var errFlushMark = errors.New("a flush mark is not a record")

// A flushMark is the sarama.Encoder of its wave's marks.
type flushMark wave

// Length is 0 while a flight is backedUp: sarama would wait for that partition's
// turn, and hold up the others.
func (m *flushMark) Length() int {
	if m.marksLeft.Load() != 1 || m.link.producer.backedUp.Load() > 0 {
		return 0
	}
	// sarama fills a request to within 10 KiB of this size.
	return int(sarama.MaxRequestSize) - 1<<10
}

func (m *flushMark) Encode() ([]byte, error) {
	m.marksLeft.Add(-1)
	return nil, errFlushMark
}

func (w *wave) settleOne() {
	if w.unsettled.Add(-1) == 0 {
		w.end()
	}
}

// end lets the link's next wave go.
func (w *wave) end() {
	if w.link.wave.CompareAndSwap(w, nil) {
		signal(w.link.producer.wake)
	}
}

func (k *link) takesWave() bool { return k.wave.Load() == nil }

func (p *parcel) leaveWave() {
	if p.wave != nil {
		p.wave.settleOne()
		p.wave = nil
	}
}

// A retryState says what sarama may be holding of a flight for another attempt.
// A lane hands over nothing more until it is notRetrying.
type retryState uint8

const (
	notRetrying retryState = iota
	// oneBatch has all the flight's records, and waits apart from other partitions'.
	oneBatch
	// backedUp may have further records behind that batch, among the others'.
	backedUp
)

// beginRetry is called before sarama learns that it must retry, or else before
// it moves any record for that. The flight then holds up no wave.
func (f *flight) beginRetry(isOneBatch bool) {
	for _, p := range f.parcels {
		p.leaveWave()
	}
	if isOneBatch {
		f.setRetry(oneBatch)
	} else if f.retry == notRetrying {
		f.setRetry(backedUp)
	}
}

func (f *flight) endRetry() {
	if !f.recalled {
		f.setRetry(notRetrying)
	}
}

func (f *flight) setRetry(state retryState) {
	if state == backedUp {
		f.producer.backedUp.Add(1)
	}
	if f.retry == backedUp {
		f.producer.backedUp.Add(-1)
	}
	f.retry = state
}
