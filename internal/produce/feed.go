package produce

import (
	"slices"
	"time"

	"github.com/IBM/sarama"
)

// A boarding is a lane that waits for a link's next wave.
type boarding struct {
	lane *lane
	link *link
}

// expect has the feeder call lane.load. It reports false if the feeder has
// stopped. It never blocks, so that a lane can call it under its lock.
func (p *producer) expect(l *lane, k *link) bool {
	p.waitingMu.Lock()
	defer p.waitingMu.Unlock()
	if !p.stoppedFeeding {
		p.waiting = append(p.waiting, boarding{l, k})
	}
	return !p.stoppedFeeding
}

// nextWave removes the waiting lanes of one link that takes a wave, and appends
// them to lanes. The link is nil if there is none.
func (p *producer) nextWave(lanes []*lane) (k *link, _ []*lane) {
	p.waitingMu.Lock()
	defer p.waitingMu.Unlock()
	p.waiting = slices.DeleteFunc(p.waiting, func(b boarding) bool {
		if k == nil && b.link.takesWave() {
			k = b.link
		}
		if b.link == k {
			lanes = append(lanes, b.lane)
		}
		return b.link == k
	})
	return k, lanes
}

// feed gives sarama one wave after another, until the producer is closed. No
// other goroutine takes records for this producer, which keeps them in order.
func (p *producer) feed() {
	defer p.turnLanesAway()
	var lanes []*lane
	var parcels []*parcel
	for fed := 0; ; {
		var k *link
		if k, lanes = p.nextWave(lanes[:0]); k == nil {
			select {
			case <-p.wake:
				continue
			case <-p.tasks.ctx.Done():
				return
			}
		}
		w := &wave{link: k, startedAt: time.Now()}
		w.unsettled.Store(1)
		k.wave.Store(w)
		for _, l := range lanes {
			parcels = l.load(w, parcels)
		}
		fed += p.send(w, parcels)
		w.settleOne()
		if fed > recordsPerProducer {
			p.retire()
		}
		clear(lanes)
		clear(parcels)
		parcels = parcels[:0]
	}
}

// send returns the number of records. Sending to sarama always ends, since it
// is closed only after feed and has room for every lane's window.
func (p *producer) send(w *wave, parcels []*parcel) (records int) {
	endsLane := func(i int) bool { return i+1 == len(parcels) || parcels[i+1].flight != parcels[i].flight }
	for i := range parcels {
		if endsLane(i) {
			w.marksLeft.Add(1)
		}
	}
	marks := make([]sarama.ProducerMessage, w.marksLeft.Load())

	input := p.sarama.Input()
	for i, parcel := range parcels {
		for position := range parcel.messages {
			input <- parcel.prepare(position)
		}
		records += len(parcel.messages)
		if endsLane(i) {
			marks[0] = sarama.ProducerMessage{Topic: parcel.run.delivery.Topic, Partition: parcel.run.partition, Value: (*flushMark)(w)}
			input <- &marks[0]
			marks = marks[1:]
		}
	}
	return records
}

// turnLanesAway has the waiting lanes find the producer's successor.
func (p *producer) turnLanesAway() {
	p.waitingMu.Lock()
	waiting := p.waiting
	p.waiting, p.stoppedFeeding = nil, true
	p.waitingMu.Unlock()
	for _, b := range waiting {
		b.lane.turnedAway()
	}
}

// prepare fills in a message for sarama.
func (p *parcel) prepare(i int) *sarama.ProducerMessage {
	m, d := &p.messages[i], p.run.delivery
	m.parcel, m.position, m.Metadata = p, int32(p.first+i), m
	fill(&m.ProducerMessage, partitionID{d.Topic, p.run.partition}, p.run.record(p.first+i), d.queuedAt)
	return &m.ProducerMessage
}

func fill(m *sarama.ProducerMessage, partition partitionID, record *Record, now time.Time) {
	m.Topic, m.Partition, m.Offset, m.Timestamp = partition.topic, partition.number, NoOffset, now
	if record.HasTimestamp {
		m.Timestamp = time.UnixMilli(record.Timestamp)
	}
	// Only a nil Encoder is Kafka's null.
	if record.Key != nil {
		m.Key = (*encoded)(&record.Key)
	}
	if record.Value != nil {
		m.Value = (*encoded)(&record.Value)
	}
	if len(record.Headers) > 0 {
		m.Headers = make([]sarama.RecordHeader, len(record.Headers))
		for i, header := range record.Headers {
			m.Headers[i] = sarama.RecordHeader(header)
		}
	}
}

func (p *producer) readSuccesses() {
	for success := range p.sarama.Successes() {
		if m, ours := success.Metadata.(*message); ours {
			m.parcel.flight.delivered(m)
		}
	}
}

// readFailures passes over flush marks, and the markers of its own that sarama
// fails while it closes.
func (p *producer) readFailures() {
	for failure := range p.sarama.Errors() {
		if m, ours := failure.Msg.Metadata.(*message); ours {
			m.parcel.flight.failed(m, failure.Err)
		}
	}
}
