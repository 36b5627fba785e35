package produce

import "time"

// Requests that wait for a sick partition may hold only a part of the buffer.
// The budget's share for each topic cannot see to that: one stalled broker
// makes a few partitions of every topic sick.

const (
	// stuckAfter is how long a broker may be silent before its lanes count as stuck.
	stuckAfter = 500 * time.Millisecond
	// stuckCheckDelay is how often a waiting request looks whether its lanes are stuck.
	stuckCheckDelay = stuckAfter + 2*upkeepInterval

	stuckEighthsOfBuffer = 3
)

// The values of delivery.departure.
const (
	wholeInQueue = iota
	departed
	yielded
)

var errStuckShareFull = errorf(BufferFull, "records that wait for an unavailable partition already hold their share of --buffer-memory; send again later")

// depart reports whether the delivery's records may go to sarama. After that
// it can no longer be refused as a whole.
func (d *delivery) depart() bool {
	return d.departure.CompareAndSwap(wholeInQueue, departed) || d.departure.Load() == departed
}

// makeRoomForOthers sets the delivery's memory aside if one of its lanes is
// stuck. It returns an error if too much is set aside and none of the delivery
// has left, and then none of it will.
func (d *delivery) makeRoomForOthers() *Error {
	e := d.engine
	// With Kafka away there are no healthy callers to keep room for.
	if d.stuck || e.view.down() || !d.hasStuckLane() {
		return nil
	}
	d.stuck = true
	if !e.setAside(d.Memory) && d.departure.CompareAndSwap(wholeInQueue, yielded) {
		return errStuckShareFull
	}
	return nil
}

// setAside reports whether the memory fits the share for sick partitions.
func (e *Engine) setAside(memory Memory) bool {
	total := memory.SetAside()
	return total == memory.Size() || total <= e.settings.BufferMemory/8*stuckEighthsOfBuffer
}

func (d *delivery) hasStuckLane() bool {
	topic, _ := d.engine.view.cached(d.Topic)
	if topic == nil {
		return false
	}
	avoided := d.engine.health.avoided()
	for i := range d.runs {
		partition := d.runs[i].partition
		if int(partition) < len(topic.Partitions) && (!topic.accepts(partition, d.Acks) || avoided[topic.Partitions[partition].address]) {
			return true
		}
	}
	return false
}
