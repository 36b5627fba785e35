package produce

import (
	"context"
	"fmt"
)

// borrowFor returns a producer once every partition is likely to take a write, and
// otherwise what it was waiting for when ctx ended. A sick partition's callers wait
// here, where they hold no producer.
func (e *Engine) borrowFor(ctx context.Context, partitions []partitionID, memory Memory) (*transactor, *Error) {
	for stuck := false; ; {
		changed, obstacle := e.changes.next(), e.firstObstacle(partitions)
		if obstacle == nil {
			p, err := e.transactors.borrow(ctx)
			if err != nil {
				return nil, err
			}
			if p.client.isBehind(partitions) {
				p.replace()
				continue
			}
			// The wait for a producer may have been long.
			if obstacle = e.firstObstacle(partitions); obstacle == nil {
				return p, nil
			}
			e.transactors.giveBack(p)
		}
		// With Kafka away there are no healthy callers to keep room for.
		if obstacle.Cause != "" && !stuck && !e.view.down() {
			if stuck = true; !e.setAside(memory) {
				return nil, errStuckShareFull
			}
		}
		if obstacle.Cause == "" || !pause(ctx, upkeepInterval, changed) {
			return nil, obstacle
		}
	}
}

func (e *Engine) firstObstacle(partitions []partitionID) *Error {
	obstacle := e.view.outage.Load()
	for i := 0; obstacle == nil && i < len(partitions); i++ {
		obstacle = e.obstacle(partitions[i])
	}
	return obstacle
}

func (e *Engine) obstacle(partition partitionID) *Error {
	topic, gone := e.view.topicOf(partition)
	_, slow := e.transactors.slow.Load(partition)
	switch {
	case gone != nil:
		return gone
	case slow, e.health.isDown(topic.Partitions[partition.number].address):
		return connectionTrouble(fmt.Sprintf("the leader of %s", partition), errSilent)
	}
	return topic.obstacle(partition.number, AcksAll)
}
