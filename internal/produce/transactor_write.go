package produce

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// A portion is records of one partition that would fit one batch.
type portion struct {
	partitionID
	records []*Record

	messages   []sarama.ProducerMessage // they have the offsets, once it is written
	leader     string
	unanswered atomic.Int32
	written    chan<- struct{}
}

func (o *portion) acknowledged() {
	if o.unanswered.Add(-1) == 0 {
		o.written <- struct{}{}
	}
}

func (p *transactor) writeNote(ctx context.Context, note Note) (offset int64, _ *writeFailure) {
	only := &portion{partitionID: partitionID{note.Topic, note.Partition}, records: []*Record{&note.Record}}
	if failure := p.write(ctx, []*portion{only}, time.Now()); failure != nil {
		return NoOffset, failure
	}
	return only.messages[0].Offset, nil
}

// write returns when Kafka has acknowledged every portion, or one has failed.
// Records that have no timestamp get now.
func (p *transactor) write(ctx context.Context, portions []*portion, now time.Time) *writeFailure {
	written := make(chan struct{}, len(portions))
	var unsent []*sarama.ProducerMessage
	for _, o := range portions {
		o.messages, o.leader, o.written = make([]sarama.ProducerMessage, len(o.records)), p.pool.engine.view.leader(o.partitionID), written
		o.unanswered.Store(int32(len(o.records)))
		for i, record := range o.records {
			fill(&o.messages[i], o.partitionID, record, now)
			o.messages[i].Metadata, unsent = o, append(unsent, &o.messages[i])
		}
	}

	p.client.writing.Store(true)
	defer p.client.writing.Store(false)
	started, watch := time.Now(), time.NewTimer(stuckAfter)
	defer watch.Stop()
	defer func() {
		for i := 0; i < len(portions) && time.Since(started) > slowWrite; i++ {
			p.pool.slow.CompareAndDelete(portions[i].partitionID, p)
		}
	}()
	for open, ended := len(portions), ctx.Done(); open > 0; {
		var input chan<- *sarama.ProducerMessage
		var next *sarama.ProducerMessage
		if len(unsent) > 0 {
			input, next = p.sarama.Input(), unsent[0]
		}
		select {
		case input <- next:
			unsent = unsent[1:]
		case <-written:
			open--
		case <-p.client.failed:
			return p.client.failure
		case <-ended:
			p.giveUp(portions, func(*portion) bool { return true })
			ended = nil
		case <-watch.C:
			slow := time.Since(started) > slowWrite && !p.client.asksCoordinator()
			p.giveUp(portions, func(o *portion) bool {
				return p.pool.engine.view.leader(o.partitionID) != o.leader || slow && !p.mayWaitFor(o, portions)
			})
			watch.Reset(probeInterval)
		}
	}
	if p.client.hasFailed() {
		return p.client.failure
	}
	return nil
}

// mayWaitFor lets one producer wait for a slow partition, which keeps new
// transactions from it. Others may only while the pool has producers to spare. No
// partition is blamed while another topic's shares the wait for its leader.
func (p *transactor) mayWaitFor(o *portion, all []*portion) bool {
	shared := slices.ContainsFunc(all, func(other *portion) bool {
		return other.leader == o.leader && other.topic != o.topic && other.unanswered.Load() > 0
	})
	if !shared {
		if first, _ := p.pool.slow.LoadOrStore(o.partitionID, p); first == p {
			return true
		}
	}
	return len(p.pool.ready)+len(p.pool.vacant) > 0
}

// giveUp fails the transaction if a portion that has no answer yet is hopeless.
func (p *transactor) giveUp(portions []*portion, hopeless func(*portion) bool) {
	for _, o := range portions {
		switch {
		case o.unanswered.Load() == 0 || !hopeless(o):
		case p.client.asksCoordinator():
			p.client.fail(partitionID{}, errSilent)
		default:
			p.client.fail(o.partitionID, errSilent)
		}
	}
}
