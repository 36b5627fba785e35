package instance

import (
	"context"
	"time"

	"ackgate/internal/consume/group"
	"ackgate/internal/kafka"
)

const (
	// heartbeatInterval is the time between an instance's heartbeats while no poll is waiting.
	heartbeatInterval = time.Second
	// rebalanceGrace is how long a client has to poll or commit after a rebalance has begun. The
	// instance then joins without it, so that it does not hold up the other members.
	rebalanceGrace = 3 * time.Second
	// backgroundJoinWait is how long one attempt to join waits for the other members.
	backgroundJoinWait = 10 * time.Second
	// shutdownTimeout is how long an instance has to leave its group at shutdown.
	shutdownTimeout = time.Second
)

// runInBackground keeps the instance in its group between the client's calls. It returns when the
// instance has been deleted or has expired, and closes the instance when ctx ends.
func (in *Instance) runInBackground(ctx context.Context) {
	ticker := time.NewTicker(heartbeatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-in.deleted:
			return
		case <-ctx.Done():
			in.closeAtShutdown(context.WithoutCancel(ctx))
			return
		case <-ticker.C:
			in.maintain(ctx)
		}
	}
}

func (in *Instance) closeAtShutdown(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout)
	defer cancel()
	_, err := in.acquire(ctx, commitPriority)
	if err != nil {
		return
	}
	defer in.lock.release()
	in.close(ctx)
}

// maintain expires the instance, sends its heartbeat or joins again, whichever is due. It ignores
// Kafka's errors. The next round tries again, and the client's next poll reports them.
func (in *Instance) maintain(ctx context.Context) {
	endWait, err := in.acquire(ctx, backgroundPriority)
	if err != nil {
		return
	}
	defer in.lock.release()
	shortCtx, cancel := context.WithTimeout(ctx, kafkaTimeout)
	defer cancel()

	if in.lock.idleTime() >= in.registry.settings.IdleTimeout {
		in.registry.expired.Inc()
		in.close(shortCtx)
		return
	}
	if len(in.member.Topics()) == 0 {
		return
	}
	isGraceOver := !in.rebalanceSeenAt.IsZero() && time.Since(in.rebalanceSeenAt) >= rebalanceGrace
	if in.member.IsAssigned() && !isGraceOver {
		_ = in.noteRebalance(in.member.Heartbeat(shortCtx))
		return
	}
	waitUntil := time.Now().Add(backgroundJoinWait)
	joinCtx, cancelJoin := in.waitingContext(ctx, endWait, waitUntil)
	defer cancelJoin()
	_ = in.join(joinCtx, endWait, waitUntil)
}

// waitingContext returns the context for a call that waits. It ends kafkaTimeout after the wait
// does, also if endWait ends the wait early.
func (in *Instance) waitingContext(caller, endWait context.Context, waitUntil time.Time) (context.Context, context.CancelFunc) {
	ctx, cancel := in.registry.tasks.CallContext(caller, waitUntil.Add(kafkaTimeout))
	stopWatching := context.AfterFunc(endWait, func() { time.AfterFunc(kafkaTimeout, cancel) })
	return ctx, func() {
		stopWatching()
		cancel()
	}
}

// noteRebalance takes the error of a heartbeat or a fetch. If that means that the member must join
// again, it notes the time and returns nil. It returns any other error.
func (in *Instance) noteRebalance(err error) error {
	if !group.MustJoin(err) && !kafka.HasCode(err, kafka.UnknownTopic) {
		return err
	}
	if in.rebalanceSeenAt.IsZero() {
		in.rebalanceSeenAt = time.Now()
	}
	return nil
}

// mustJoin reports whether the instance has to join its group before it fetches.
func (in *Instance) mustJoin() bool {
	hasTopics := len(in.member.Topics()) > 0
	return hasTopics && (!in.member.IsAssigned() || !in.rebalanceSeenAt.IsZero())
}

// join takes part in a rebalance with the topics that still exist. It returns
// coordinator.ErrRebalancing if the wait ends first.
func (in *Instance) join(ctx, endWait context.Context, waitUntil time.Time) error {
	existing, err := in.existingTopics(ctx, in.member.Topics())
	if err != nil {
		return err
	}
	in.changeTopics(ctx, existing)
	if len(existing) == 0 {
		return nil
	}
	assignment, err := in.member.Join(ctx, endWait, waitUntil)
	if err != nil {
		return err
	}
	in.rebalanceSeenAt = time.Time{}
	err = in.takeAssignment(assignment)
	if err != nil {
		// The group must give these partitions to a member that can read them.
		in.leaveGroup(ctx)
		return err
	}
	in.noteTopicIDs()
	return nil
}

// takeAssignment replaces the instance's partitions. Those that it had already keep their positions,
// unless the group had removed the member meanwhile and others may have read on.
func (in *Instance) takeAssignment(assignment group.Assignment) error {
	memberID := in.member.Committer().MemberID
	if memberID != in.assignedMemberID {
		in.dropAllPartitions()
	}
	in.assignedMemberID = memberID

	withoutOffset := map[kafka.TopicPartition]bool{}
	for _, id := range assignment.WithoutOffset {
		withoutOffset[id] = true
	}
	partitions := make([]*partition, len(assignment.Positions))
	for i, position := range assignment.Positions {
		kept := in.findPartition(position.TopicPartition)
		switch {
		case kept != nil && kept.hasPosition():
			partitions[i] = kept
		case withoutOffset[position.TopicPartition] && in.options.OffsetReset == ResetNone:
			partitions[i] = newPartition(position.TopicPartition)
			partitions[i].setFailure(noOffsetError(position.TopicPartition))
		default:
			// With "latest", the join has committed the position.
			hasGroupOffset := !withoutOffset[position.TopicPartition] || in.options.OffsetReset == ResetLatest
			partitions[i] = &partition{Position: position, hasGroupOffset: hasGroupOffset}
		}
	}
	return in.setPartitions(partitions)
}

// leaveGroup gives up the instance's membership and its partitions.
func (in *Instance) leaveGroup(ctx context.Context) {
	in.member.Leave(ctx)
	in.dropAllPartitions()
	in.rebalanceSeenAt = time.Time{}
}
