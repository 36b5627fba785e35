package instance

import (
	"context"
	"slices"

	"ackgate/internal/consume/cursor"
	"ackgate/internal/kafka"
)

// Assign replaces the partitions that the instance reads without being a member of its group. It
// keeps the positions of those that it had already. A partition need not exist yet.
func (in *Instance) Assign(caller Caller, ids []kafka.TopicPartition) error {
	err := checkPartitions(caller, ids)
	if err != nil {
		return err
	}
	ids = slices.Compact(slices.SortedFunc(slices.Values(ids), kafka.ComparePartitions))
	shareTopicNames(ids)
	return in.call(controlPriority, func(context.Context) error {
		if in.subscription != nil {
			return ErrMixedModes
		}
		partitions := make([]*partition, len(ids))
		for i, id := range ids {
			partitions[i] = in.findPartition(id)
			if partitions[i] == nil {
				partitions[i] = newPartition(id)
			}
		}
		err := in.setPartitions(partitions)
		if err != nil {
			return err
		}
		in.hasTopics.Store(len(partitions) > 0)
		return nil
	})
}

// shareTopicNames makes the sorted partitions of a topic use one copy of its name. A request has a
// copy for each partition, and the instance would otherwise keep them all in memory.
func shareTopicNames(ids []kafka.TopicPartition) {
	for i := 1; i < len(ids); i++ {
		if ids[i].Topic == ids[i-1].Topic {
			ids[i].Topic = ids[i-1].Topic
		}
	}
}

// Assignment returns, in order, the instance's partitions in the topics that the client may read.
// They were assigned either by the client or by the group.
func (in *Instance) Assignment(caller Caller) ([]kafka.TopicPartition, error) {
	var ids []kafka.TopicPartition
	err := in.call(controlPriority, func(context.Context) error {
		ids = idsOf(in.readablePartitions(caller))
		return nil
	})
	return ids, err
}

func (in *Instance) readablePartitions(caller Caller) []*partition {
	topics := readableTopics(caller, topicsOf(idsOf(in.partitions)))
	isForbidden := func(p *partition) bool { return !slices.Contains(topics, p.Topic) }
	return slices.DeleteFunc(slices.Clone(in.partitions), isForbidden)
}

// findAssignedPositions gives a position to each partition that the client has assigned, and that
// has none yet. That is the group's offset, or else the one that auto.offset.reset chooses.
func (in *Instance) findAssignedPositions(ctx context.Context) error {
	pending := slices.DeleteFunc(slices.Clone(in.partitions), (*partition).hasPosition)
	pending, err := in.dropMissingPositions(ctx, pending)
	if err != nil {
		return err
	}
	committed, err := in.with.Coordinator.StableOffsets(ctx, in.id.Group, idsOf(pending))
	if err != nil {
		return err
	}
	toLookUp := map[kafka.Start][]kafka.TopicPartition{}
	for _, p := range pending {
		position, isCommitted := committed[p.TopicPartition]
		switch {
		case isCommitted:
			p.Position = position
		case in.options.OffsetReset == ResetNone:
			if p.failure == nil {
				p.setFailure(noOffsetError(p.TopicPartition))
			}
		case p.wasMissing:
			// All of its records are newer than the first poll, so "latest" must not pass them.
			toLookUp[kafka.StartEarliest] = append(toLookUp[kafka.StartEarliest], p.TopicPartition)
		default:
			start := in.options.OffsetReset.start()
			toLookUp[start] = append(toLookUp[start], p.TopicPartition)
		}
	}
	for start, ids := range toLookUp {
		err = in.moveToStart(ctx, ids, start)
		if err != nil {
			return err
		}
	}
	return nil
}

// dropMissingPositions forgets the positions of the partitions that Kafka does not have. It returns
// the other partitions.
func (in *Instance) dropMissingPositions(ctx context.Context, partitions []*partition) ([]*partition, error) {
	counts, err := in.partitionCounts(ctx, topicsOf(idsOf(partitions)))
	if err != nil {
		return nil, err
	}
	var existing []*partition
	for _, p := range partitions {
		if p.Partition < counts[p.Topic] {
			existing = append(existing, p)
			continue
		}
		*p = *newPartition(p.TopicPartition)
		p.wasMissing = true
	}
	return existing, nil
}

// checkPartitions returns an error unless a request's partitions are within the limits, and the
// client may read their topics.
func checkPartitions(caller Caller, ids []kafka.TopicPartition) error {
	if len(ids) > cursor.MaxPartitions {
		return kafka.Errorf(kafka.InvalidRequest, "these are %d partitions, and an instance may use %d at once; divide them among several instances", len(ids), cursor.MaxPartitions)
	}
	topics := topicsOf(ids)
	if len(topics) > cursor.MaxTopics {
		return tooManyTopics(len(topics))
	}
	return caller.AuthorizeReads(topics)
}

func idsOf(partitions []*partition) []kafka.TopicPartition {
	ids := make([]kafka.TopicPartition, len(partitions))
	for i, p := range partitions {
		ids[i] = p.TopicPartition
	}
	return ids
}

// topicsOf returns the topics of some partitions, in order and each once.
func topicsOf(ids []kafka.TopicPartition) []string {
	topics := make([]string, len(ids))
	for i, id := range ids {
		topics[i] = id.Topic
	}
	return sortedSet(topics)
}
