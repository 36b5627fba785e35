package produce

import (
	"slices"
	"time"

	"github.com/IBM/sarama"
)

// A flight is the records of one lane that one producer has. Its lane's lock
// guards it.
//
// Outcomes rest on what the connection saw (attempt.go), not on sarama's
// errors, which it also gives for records that an earlier attempt wrote.
// Parcels are numbered as they are handed over, and a request on the wire can
// hold only parcels from before it was written.
type flight struct {
	lane     *lane
	producer *producer

	parcels    []*parcel // those with unsettled records, oldest first
	records    int
	bytes      int64
	progressAt time.Time
	address    string // the broker that sarama has the partition attached to

	handedThrough uint64
	sentThrough   uint64 // later parcels have never been on the wire
	doubtThrough  uint64 // later parcels are in no attempt that may have been appended
	// doubtIfDeleted is doubtThrough, less the attempts that were answered with
	// UNKNOWN_TOPIC_OR_PARTITION.
	doubtIfDeleted uint64

	onWire       int
	parked       int   // sarama goroutines that wait in client.Leader
	acknowledged int64 // records that the wire showed as delivered
	confirmed    int64 // records that sarama has reported as delivered
	attempts     int   // since the last that succeeded

	retry    retryState
	recalled bool   // no request with these records may be written any more
	giveUp   *Error // with recalled: fail what was tried instead of requeueing it
}

// A parcel is a stretch of one run, handed over at once.
type parcel struct {
	flight    *flight
	run       *run
	wave      *wave // nil once it holds up no other
	number    uint64
	first     int // position in the run
	messages  []message
	unsettled int
	bytes     int64
}

type message struct {
	sarama.ProducerMessage
	parcel   *parcel
	position int32
	settled  bool
}

func (f *flight) busy() bool { return f != nil && len(f.parcels) > 0 }

// inDoubt reports whether any unsettled record may be in the log.
func (f *flight) inDoubt() bool { return f.busy() && f.parcels[0].number <= f.doubtThrough }

// betweenAttempts reports whether the records are waiting to be tried again.
func (f *flight) betweenAttempts() bool {
	return f.busy() && f.onWire == 0 && (f.attempts > 0 || f.parked > 0 && time.Since(f.progressAt) > stallAfter)
}

// take makes a parcel of the next records of r, the head of the queue. It
// reports whether the queue has changed, which it also does when r fails. An
// empty flight takes a record of any size.
func (f *flight) take(r *run, window int64, now time.Time) (_ *parcel, moved bool) {
	l := f.lane
	if !now.Before(r.delivery.Deadline) {
		r.failure, r.expired = l.hindrance(r, now), true
		l.fail(r, r.failure)
		return nil, true
	}
	if l.oneRunAtATime && f.busy() && f.parcels[len(f.parcels)-1].run != r {
		return nil, false
	}
	count, bytes := f.fit(r, window)
	if count == 0 {
		return nil, false
	}
	if !r.delivery.depart() {
		l.fail(r, errStuckShareFull)
		return nil, true
	}
	if !f.busy() {
		if !f.producer.board() {
			l.engine.lanes.park(l, nil, l.engine.changes)
			return nil, false
		}
		f.progressAt = now
	}

	f.handedThrough++
	p := &parcel{flight: f, run: r, number: f.handedThrough, first: r.handed, unsettled: count, bytes: bytes}
	for position := r.handed; position < r.handed+count; position++ {
		r.result(position).Outcome = Unknown
	}
	p.messages = make([]message, count)
	r.delivery.Memory.Retain()
	f.parcels, f.records, f.bytes = append(f.parcels, p), f.records+count, f.bytes+bytes
	r.handed, r.inFlight, r.handedAt = r.handed+count, r.inFlight+count, now
	r.queuedBytes, l.queue.bytes = r.queuedBytes-bytes, l.queue.bytes-bytes
	if r.handed == len(r.indexes) {
		l.queue.remove(r)
	}
	return p, true
}

// fit returns how much of what r has queued goes into the next parcel.
func (f *flight) fit(r *run, window int64) (count int, bytes int64) {
	queued, room := len(r.indexes)-r.handed, min(parcelRecords, windowRecords-f.records)
	if queued <= room && f.bytes+r.queuedBytes <= window {
		return queued, r.queuedBytes
	}
	for ; count < min(queued, room); count++ {
		size := sizeInBatch(r.record(r.handed + count))
		if f.bytes+bytes+size > window && f.records+count > 0 {
			break
		}
		bytes += size
	}
	return count, bytes
}

// delivered takes sarama's report of a success.
func (f *flight) delivered(m *message) {
	f.lane.mu.Lock()
	defer f.lane.mu.Unlock()
	f.confirmed++
	if m.settled {
		return
	}
	if r := m.parcel.run; !r.closed {
		result := r.result(int(m.position))
		result.Timestamp = m.Timestamp.UnixMilli()
		if f.lane.acks == AcksNone {
			result.Outcome = Sent
		} else {
			// The offset is still NoOffset after DUPLICATE_SEQUENCE_NUMBER.
			result.Outcome, result.Offset = Written, m.Offset
		}
	}
	f.settle(m)
}

// failed takes sarama's report of an error.
func (f *flight) failed(m *message, err error) {
	l := f.lane
	l.mu.Lock()
	defer l.mu.Unlock()
	if f.recalled || l.engine.tasks.ctx.Err() != nil {
		return
	}
	r, number := m.parcel.run, m.parcel.number
	if !r.closed && number > f.doubtThrough && (number > f.sentThrough || neverAppended(err)) {
		r.result(int(m.position)).Outcome = NotWritten
	}
	if r.failure == nil {
		l.fail(r, refusal(l.partitionID.topic, err))
	}
	f.settle(m)
}

func (f *flight) settle(m *message) {
	p := m.parcel
	m.settled = true
	p.run.inFlight--
	if p.unsettled--; p.unsettled > 0 {
		f.finishRecall()
		return
	}
	at := slices.Index(f.parcels, p)
	if at == 0 {
		f.parcels[0], f.parcels = nil, f.parcels[1:]
	} else {
		f.parcels = slices.Delete(f.parcels, at, at+1)
	}
	f.records, f.bytes = f.records-len(p.messages), f.bytes-p.bytes
	// Memory first, so that the buffer is seen to be free once a caller has its answer.
	p.run.delivery.Memory.Release()
	p.run.closeIfSettled()
	if !f.busy() {
		f.attempts = 0
		f.endRetry()
		f.producer.alight()
	}
	f.finishRecall()
	f.lane.pump()
	p.leaveWave()
}
