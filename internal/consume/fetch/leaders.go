package fetch

import (
	"context"
	"time"

	"ackgate/internal/kafka"
	"ackgate/internal/kafka/conn"
)

// A leader is where a partition is read, according to the metadata.
type leader struct {
	address string
	epoch   int32
	topicID [16]byte
}

// cachedLeader returns a partition's leader without waiting. An error without a Cause means
// that the topic is not in the cache.
func (f *Fetcher) cachedLeader(partition kafka.TopicPartition) (leader, error) {
	topic, err := f.metadata.Cached(partition.Topic)
	if err != nil {
		return leader{}, err
	}
	return leaderIn(topic, partition)
}

// leaderIn returns a partition's leader, or an error with a Cause. A partition that the topic
// lacks may have been added since the metadata was fetched.
func leaderIn(topic *kafka.Topic, partition kafka.TopicPartition) (leader, error) {
	if partition.Partition < 0 || int(partition.Partition) >= len(topic.Partitions) {
		return leader{}, kafka.WaitReason(kafka.NoLeader, "Kafka does not show %s; if the topic was created anew with fewer partitions, start again without the old positions", partition)
	}
	described := &topic.Partitions[partition.Partition]
	if described.LeaderAddress == "" {
		return leader{}, kafka.WaitReason(kafka.NoLeader, "%s has no leader; restore one of its replicas, which are on brokers %v", partition, described.Replicas)
	}
	return leader{address: described.LeaderAddress, epoch: max(described.LeaderEpoch, kafka.NoLeaderEpoch), topicID: topic.ID}, nil
}

// A leaderFinder finds the leaders for one round of attempts. Once a lookup has found Kafka
// away, it makes no other, so that the round does not wait once for each partition.
type leaderFinder struct {
	*Fetcher
	lookupFailure error
}

// find returns a partition's leader, and asks Kafka about a topic that is not in the cache.
// Any error is a *kafka.Error.
func (l *leaderFinder) find(ctx context.Context, partition kafka.TopicPartition) (leader, error) {
	topic, err := l.metadata.Cached(partition.Topic)
	if err != nil {
		topic, err = l.lookUp(ctx, partition.Topic)
	}
	if err != nil {
		return leader{}, err
	}
	found, err := leaderIn(topic, partition)
	if err != nil {
		l.metadata.RefreshSoon()
	}
	return found, err
}

func (l *leaderFinder) lookUp(ctx context.Context, name string) (*kafka.Topic, error) {
	if l.lookupFailure != nil {
		return nil, l.lookupFailure
	}
	topic, err := l.metadata.Fetch(ctx, name, time.Now().Add(silenceGrace))
	if kafka.HasCode(err, kafka.NotAuthorized) {
		return nil, notAuthorized(name)
	}
	if kafka.IsTemporary(err) {
		l.lookupFailure = conn.WithAdvice(kafka.AsError(err), readAdvice)
		return nil, l.lookupFailure
	}
	return topic, err
}
