package produce

import (
	"errors"
	"slices"
	"time"
)

// hungAfter is how long sarama may sit on records, beyond any reason it has
// to, before they are taken from it.
const hungAfter = 30 * time.Second

var errHung = errors.New("the Kafka client made no progress")

// recall takes the records back from sarama, which has no call for that: the
// connection refuses every request that holds them (see sending), and the
// producer is replaced. With a nil giveUp, records that are certainly not in
// the log return to the head of the queue.
func (f *flight) recall(giveUp *Error) {
	if f.recalled {
		return
	}
	f.recalled, f.giveUp = true, giveUp
	f.beginRetry(false)
	f.producer.retire()
	f.finishRecall()
}

// finishRecall acts once every record's fate is as known as it will be: no
// attempt is open, and sarama has reported every success.
func (f *flight) finishRecall() {
	l := f.lane
	if !f.recalled || l.flight != f || f.onWire > 0 || f.confirmed < f.acknowledged {
		return
	}
	l.flight = nil
	if !f.busy() {
		return
	}
	parcels := f.parcels
	f.parcels = nil

	for _, p := range parcels {
		r := p.run
		switch {
		case r.failure != nil:
		case f.giveUp != nil && p.number <= max(f.sentThrough, f.doubtThrough):
			l.fail(r, f.giveUp)
		case p.number <= f.doubtThrough:
			// A new producer's copy would not be recognised as a repeat.
			l.fail(r, errorf(DeliveryFailed, "an attempt at %s may have been written, and its producer was then replaced (%v), so a retry could double it", l.partitionID, l.lastFailure))
		}
	}
	for _, p := range slices.Backward(parcels) {
		f.takeBack(p)
		f.producer.releaseOnClose(p.run.delivery.Memory)
	}
	f.producer.alight()
	l.pump()
}

// takeBack returns a parcel's unsettled records to their run.
func (f *flight) takeBack(p *parcel) {
	l, r := f.lane, p.run
	l.queue.remove(r)
	for i := len(p.messages) - 1; i >= 0; i-- {
		m, position := &p.messages[i], p.first+i
		if m.settled {
			continue
		}
		m.settled = true
		r.inFlight--
		if r.closed {
			continue
		}
		if p.number > f.doubtThrough {
			r.result(position).Outcome = NotWritten
		}
		if r.failure == nil && position != r.handed-1 {
			// A later record was settled first. Sending this one would reorder them.
			r.failure = refusal(l.partitionID.topic, errHung)
		}
		r.handed, r.queuedBytes = position, r.queuedBytes+sizeInBatch(r.record(position))
	}
	if r.failure == nil && !r.closed {
		l.queue.insert(r, nil)
	}
	r.closeIfSettled()
}

// leaveIfMoved frees a flight that sarama keeps behind a troubled broker that no
// longer leads its partition. It reports true if that takes an end to the
// broker's connection, because only this producer may repeat the records.
func (f *flight) leaveIfMoved(troubled string) (cut bool) {
	l := f.lane
	l.mu.Lock()
	defer l.mu.Unlock()
	if leader := l.engine.view.leader(l.partitionID); f.address != troubled || leader == "" || leader == troubled {
		return false
	}
	if f.onWire > 0 || f.inDoubt() {
		return true
	}
	f.recall(nil)
	return false
}

// abandoned reports whether every caller has had its answer.
func (f *flight) abandoned() bool {
	return !slices.ContainsFunc(f.parcels, func(p *parcel) bool { return !p.run.closed })
}

// recallIfHung keeps a fault in sarama from blocking a partition for good.
func (f *flight) recallIfHung(now time.Time) {
	if f.onWire > 0 || f.parked > 0 && !f.recalled || now.Sub(f.progressAt) < hungAfter+f.lane.engine.settings.RequestTimeout || !f.abandoned() {
		return
	}
	f.lane.lastFailure = errHung
	f.doubtThrough, f.acknowledged = f.handedThrough, f.confirmed
	f.recall(nil)
	f.finishRecall()
}
