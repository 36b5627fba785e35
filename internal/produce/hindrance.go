package produce

import (
	"fmt"
	"time"
)

// hindrance says what a run is waiting for. It always has a Cause.
func (l *lane) hindrance(r *run, now time.Time) *Error {
	if outage := l.engine.view.outage.Load(); outage != nil {
		return outage
	}
	topic, gone := l.topic()
	if gone != nil {
		return heldUp(NoLeader, "%s", gone.Detail)
	}
	if obstacle := topic.obstacle(l.number, l.acks); obstacle != nil {
		return obstacle
	}

	partition := &topic.Partitions[l.number]
	leader := fmt.Sprintf("the leader of %s at %s", l.partitionID, partition.address)
	waited := now.Sub(r.delivery.queuedAt)
	p, err := l.slot.state()
	if l.flight.busy() {
		p = l.flight.producer
	}
	var silence time.Duration
	if p != nil {
		link := p.link(partition.address)
		err, silence = link.failure(), link.silence(now)
	}
	switch {
	case p != nil && err != nil:
		return connectionTrouble(leader, err)
	case silence > max(waited/2, stallAfter):
		return connectionTrouble(leader, errSilent)
	case l.failures > 0:
		return setback(l.partitionID, l.lastFailure)
	case p == nil && err != nil:
		return heldUp(BrokerSlow, "Kafka has not given this proxy a producer id (%v); check the brokers and the controller", err)
	case p == nil, silence > waited/2, !r.queued && now.Sub(r.handedAt) > waited/2:
		return connectionTrouble(leader, errSilent)
	}
	return heldUp(QueueBacklog, "the time went by in this proxy, where records for %s come faster than Kafka takes them; send less at once, add partitions or allow a longer timeout_ms", l.partitionID)
}
