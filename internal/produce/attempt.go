package produce

import (
	"errors"
	"time"

	"github.com/IBM/sarama"
)

// A flight hears of each attempt from its connection, before sarama does.
// Every call to sending that allows the attempt is followed by one call to
// unsent, succeeded or rejected.

// cautionPeriod is how long a lane remembers what a refusal taught it.
const cautionPeriod = time.Minute

// A wireBatch is one partition's part of a produce request.
type wireBatch struct {
	flight  *flight
	records int
	bytes   int
}

// sending reports whether the flight's records may be written to address.
// Refusing an old leader matters most at acks=0, where it would drop them
// without a word.
func (f *flight) sending(address string) bool {
	l := f.lane
	l.mu.Lock()
	defer l.mu.Unlock()
	if f.recalled || l.engine.view.leader(l.partitionID) != address {
		return false
	}
	f.onWire++
	f.sentThrough = f.handedThrough
	return true
}

// unsent means that the request was refused for another partition's sake.
func (f *flight) unsent() {
	f.lane.mu.Lock()
	defer f.lane.mu.Unlock()
	f.onWire--
	f.finishRecall()
}

func (f *flight) endAttempt(batch wireBatch) {
	l := f.lane
	f.onWire--
	l.engine.metrics.batchBytes.Observe(float64(batch.bytes))
	l.engine.metrics.batchRecords.Observe(float64(batch.records))
	if l.failures > 0 {
		l.engine.metrics.retries[l.acks].Inc()
	}
}

func (f *flight) succeeded(batch wireBatch) {
	l := f.lane
	l.mu.Lock()
	defer l.mu.Unlock()
	f.endAttempt(batch)
	f.acknowledged += int64(batch.records)
	f.attempts, f.progressAt = 0, time.Now()
	f.endRetry()
	f.producer.delivering.Store(true)
	l.failures, l.retryAt = 0, time.Time{}
}

// rejected takes Kafka's error for the batch, or the connection's.
func (f *flight) rejected(batch wireBatch, err error) {
	l, now := f.lane, time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	f.endAttempt(batch)
	l.engine.metrics.kafkaErrors.WithLabelValues(errorName(err)).Inc()
	if !neverAppended(err) {
		f.doubtThrough = f.sentThrough
		if !errors.Is(err, sarama.ErrUnknownTopicOrPartition) {
			f.doubtIfDeleted = f.sentThrough
		}
	}
	defer f.finishRecall()

	code, fromKafka := errors.AsType[sarama.KError](err)
	switch {
	case !fromKafka || saramaRetries(code) || refusesProducer(code):
		f.attempts++
		// sarama takes a batch apart only to retry a refusal without idempotence.
		f.beginRetry(batch.records == f.records && (l.acks == AcksAll || !fromKafka))
		l.noteFailure(err, now)
		if limit := l.engine.settings.Retries; limit >= 0 && l.failures > limit {
			l.failures = 0
			f.recall(outOfRetries(setback(l.partitionID, err)))
		} else if refusesProducer(code) || f.attempts >= saramaRetryLimit/2 && !f.inDoubt() {
			f.recall(nil)
		}
	case refusesSize(code) && batch.records > 1:
		// The records may each be small enough.
		if l.sizeCap == 0 || l.sizeCap > int64(batch.bytes) {
			l.sizeCap = int64(batch.bytes)
		}
		l.sizeCap = max(l.sizeCap/4, 1)
		f.retryCautiously(err, now)
	case refusesContent(code) && f.mixesRuns():
		// Only one of the callers may be at fault.
		l.oneRunAtATime = true
		f.retryCautiously(err, now)
	default:
		// sarama fails the batch and goes on with the next.
		f.progressAt = now
		f.producer.noteRefusal()
		l.engine.view.nudge()
	}
}

func (f *flight) retryCautiously(err error, now time.Time) {
	l := f.lane
	l.lastFailure, l.cautiousUntil = err, now.Add(cautionPeriod)
	l.engine.view.nudge()
	f.recall(nil)
}

func (f *flight) mixesRuns() bool {
	return f.busy() && f.parcels[0].run != f.parcels[len(f.parcels)-1].run
}

// nextAttempt returns the address that sarama should send to now, or else how
// long to wait before asking again. It ends the retries that nobody waits for.
func (f *flight) nextAttempt(now time.Time) (address string, wait time.Duration) {
	l := f.lane
	l.mu.Lock()
	defer l.mu.Unlock()
	topic, gone := l.topic()
	if f.busy() && gone != nil {
		if gone.Code == UnknownTopic && f.onWire == 0 {
			// The broker's answer is now known to have meant just what it said.
			f.doubtThrough = f.doubtIfDeleted
		}
		f.recall(gone)
	} else if f.betweenAttempts() && f.abandoned() {
		f.recall(nil)
	}
	switch {
	case f.recalled || gone != nil || !topic.accepts(l.number, l.acks):
		return "", upkeepInterval
	case now.Before(l.retryAt):
		return "", min(l.retryAt.Sub(now), upkeepInterval)
	}
	f.address = topic.Partitions[l.number].address
	return f.address, upkeepInterval
}

// awaited reports whether a caller still waits for any of the records.
func (f *flight) awaited() bool {
	f.lane.mu.Lock()
	defer f.lane.mu.Unlock()
	return !f.abandoned()
}

func (f *flight) addParked(delta int, retry bool) {
	f.lane.mu.Lock()
	defer f.lane.mu.Unlock()
	if f.parked += delta; retry && f.busy() {
		f.beginRetry(false)
	}
}
