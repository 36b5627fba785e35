package produce

import (
	"errors"
	"sync"
	"time"

	"github.com/IBM/sarama"
)

const (
	// windowRecords is the most records of one lane that sarama has.
	windowRecords = 4096
	// parcelRecords lets a window refill before it is empty.
	parcelRecords = windowRecords / 4

	// stallAfter is how long a broker may be silent before lanes keep further
	// records back, where a deadline can still find them not written.
	stallAfter = 100 * time.Millisecond

	// assumedMaxMessageBytes is Kafka's default, for topics that hide theirs.
	assumedMaxMessageBytes = 1 << 20
)

type laneKey struct {
	partitionID
	acks Acks
}

// A lane is the queue for one partition at one level. It hands sarama a window
// of records, and only while they are likely to be answered, because sarama
// has no deadlines and gives nothing back.
//
// No method blocks on anything but mu, which guards the lane, its flight and
// the runs in either.
type lane struct {
	laneKey
	engine *Engine
	slot   *slot

	mu      sync.Mutex
	queue   runQueue
	flight  *flight
	usedAt  time.Time
	removed bool
	// expected means that a producer will call load or turnedAway.
	expected bool

	linger      *time.Timer
	lingerUntil time.Time

	failures    int // attempts since the last that succeeded
	lastFailure error
	retryAt     time.Time

	// What refusals taught it, where the view's facts were missing or stale.
	// Both end at cautiousUntil.
	sizeCap       int64
	oneRunAtATime bool
	cautiousUntil time.Time
}

// enqueue reports false if the lane has been removed from its table. The caller
// must wake r.feeder, which it does once all its runs are queued, so that they
// leave in one wave.
func (l *lane) enqueue(r *run) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.removed {
		return false
	}
	if l.idle() {
		l.failures = 0
	}
	r.lane, l.usedAt = l, r.delivery.queuedAt
	l.queue.insert(r, l.queue.tail)
	r.feeder = l.offer()
	return true
}

func (l *lane) idle() bool { return l.queue.head == nil && !l.flight.busy() }

// withdraw closes a run whose caller will wait no longer. Records that are
// still queued stay not written. A nil reason means that time ran out.
func (l *lane) withdraw(r *run, reason *Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.closed {
		return
	}
	if r.failure == nil {
		if r.failure = reason; reason == nil {
			r.failure, r.expired = l.hindrance(r, time.Now()), true
		}
	}
	l.queue.remove(r)
	if f := l.flight; r.inFlight > 0 && f.betweenAttempts() && !f.inDoubt() {
		// Nothing has been written, and a recall makes sure that nothing will be.
		f.recall(nil)
	}
	if !r.closed {
		r.close()
	}
	l.pump()
}

// fail stops a run: what is still queued of it stays not written, so that no
// record is written after an earlier one failed.
func (l *lane) fail(r *run, reason *Error) {
	if r.failure == nil && !r.closed {
		r.failure = reason
	}
	l.queue.remove(r)
	r.closeIfSettled()
}

func (l *lane) wake() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pump()
}

// pump sees to it that the queue is looked at again.
func (l *lane) pump() { signal(l.offer()) }

// offer puts the lane down for its link's next wave, if it can send. It returns
// the feeder to wake, or nil.
func (l *lane) offer() chan<- struct{} {
	if l.expected || l.queue.head == nil {
		return nil
	}
	k, _ := l.route(time.Now())
	return l.offerTo(k)
}

func (l *lane) offerTo(k *link) chan<- struct{} {
	if k == nil {
		return nil
	}
	if l.expected = k.producer.expect(l, k); !l.expected {
		l.engine.lanes.park(l, nil, l.engine.changes)
	} else if k.takesWave() {
		return k.producer.wake
	}
	return nil
}

// load appends the parcels that the window has room for.
func (l *lane) load(w *wave, parcels []*parcel) []*parcel {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expected = false
	if l.queue.head == nil {
		return parcels
	}
	now := time.Now()
	k, window := l.route(now)
	if k != w.link {
		signal(l.offerTo(k))
		return parcels
	}
	for moved := true; moved && l.queue.head != nil && !l.lingering(window, now); {
		var p *parcel
		if p, moved = l.flight.take(l.queue.head, window, now); p != nil {
			p.wave, parcels = w, append(parcels, p)
			w.unsettled.Add(1)
		}
	}
	if f := l.flight; f.busy() && f.address != "" && f.address != k.broker.Addr() {
		// sarama will try the partition's last leader first.
		f.beginRetry(false)
	}
	return parcels
}

func (l *lane) turnedAway() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expected = false
	l.pump()
}

// route returns the link that l.flight can send on now, and the window's size.
// If something outside the lane prevents sending, it returns nil and parks the
// lane to be woken by the next change.
func (l *lane) route(now time.Time) (k *link, window int64) {
	changed := l.engine.changes.next()
	topic, refused := l.topic()
	if refused == nil {
		k, refused = l.prepareFlight(topic, now)
	}
	switch {
	case refused != nil:
		for l.queue.head != nil {
			l.fail(l.queue.head, refused)
		}
	case k == nil:
		l.engine.lanes.park(l, changed, l.engine.changes)
	default:
		window = l.windowBytes(topic, now)
	}
	return k, window
}

func (l *lane) topic() (*Topic, *Error) { return l.engine.view.topicOf(l.partitionID) }

// prepareFlight returns the link to the leader, if l.flight can take records now.
func (l *lane) prepareFlight(topic *Topic, now time.Time) (*link, *Error) {
	if l.engine.view.down() || !topic.accepts(l.number, l.acks) || now.Before(l.retryAt) {
		return nil, nil
	}
	p, err := l.slot.producer(now)
	if errors.Is(err, sarama.ErrClusterAuthorizationFailed) {
		return nil, refusal(topic.Name, err)
	}
	// A lane changes producers only when it is empty, or order could be lost.
	if f := l.flight; f.busy() && (f.producer != p || f.retry != notRetrying || l.failures > 0 || now.Sub(f.progressAt) > stallAfter) {
		return nil, nil
	}
	if p == nil {
		return nil, nil
	}
	k := p.link(topic.Partitions[l.number].address)
	if !k.open(now) || k.silence(now) > stallAfter {
		return nil, nil
	}
	if l.flight == nil || l.flight.producer != p {
		if l.flight = p.newFlight(l); l.flight == nil {
			return nil, nil
		}
	}
	return k, nil
}

// windowBytes keeps any batch that sarama forms within the topic's limit, with
// room for a codec that makes data larger.
func (e *Engine) windowBytes(topic *Topic) int64 {
	limit := int64(assumedMaxMessageBytes)
	if topic.Config != nil {
		limit = topic.Config.MaxMessageBytes
	}
	return min(e.settings.BatchSize, limit-limit/16-2*batchHeaderSize)
}

func (l *lane) windowBytes(topic *Topic, now time.Time) int64 {
	window := l.engine.windowBytes(topic)
	if now.After(l.cautiousUntil) {
		l.sizeCap, l.oneRunAtATime = 0, false
	}
	if l.sizeCap > 0 {
		window = min(window, l.sizeCap)
	}
	return window
}

// lingering reports whether the queue should wait for company, and if so
// arranges to be woken.
func (l *lane) lingering(window int64, now time.Time) bool {
	if l.engine.settings.Linger == 0 || l.queue.bytes >= window {
		return false
	}
	// The newest run may have a deadline that is nearer than the oldest's.
	if sendBy := l.queue.tail.delivery.sendBy; l.lingerUntil.Before(l.queue.head.delivery.queuedAt) || sendBy.Before(l.lingerUntil) {
		l.lingerUntil = earlier(sendBy, l.queue.head.delivery.sendBy)
	}
	wait := l.lingerUntil.Sub(now)
	if wait <= 0 {
		return false
	}
	if l.linger == nil {
		l.linger = time.AfterFunc(wait, l.wake)
	} else {
		l.linger.Reset(wait)
	}
	return true
}

// noteFailure counts a failed attempt and sets the pause before the next.
func (l *lane) noteFailure(err error, now time.Time) {
	l.failures, l.lastFailure = l.failures+1, err
	l.retryAt = now.Add(l.engine.retryPause(l.failures))
	l.engine.view.nudge()
}

func (e *Engine) retryPause(failures int) time.Duration {
	const longestPauseAtLeast = 400 * time.Millisecond
	first := e.settings.RetryBackoff
	doubled := max(first, time.Millisecond) << min(failures-1, 10)
	return min(doubled, max(4*first, longestPauseAtLeast))
}
