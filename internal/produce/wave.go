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
	unsettled atomic.Int32 // parcels
	marksLeft atomic.Int32
}

var errFlushMark = errors.New("a flush mark is not a record")

// A flushMark is the sarama.Encoder of its wave's marks.
type flushMark wave

// Length is 0 while a partition is being retried: sarama would wait for that
// partition's turn, and hold up the others.
func (m *flushMark) Length() int {
	if m.marksLeft.Load() != 1 || m.link.producer.retrying.Load() > 0 {
		return 0
	}
	// sarama fills a request to within 10 KiB of this size.
	return int(sarama.MaxRequestSize) - 1<<10
}

func (m *flushMark) Encode() ([]byte, error) {
	m.marksLeft.Add(-1)
	return nil, errFlushMark
}

func (w *wave) parcelSettled() {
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

// takesWave reports whether the link's next wave may go. A wave that is being
// retried holds up no other.
func (k *link) takesWave() bool { return k.wave.Load() == nil || k.producer.retrying.Load() > 0 }
