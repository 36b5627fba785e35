package fetch

import (
	"errors"
	"time"

	"github.com/IBM/sarama"

	"ackgate/internal/kafka"
	"ackgate/internal/kafka/conn"
)

// errStaleLeader means that a broker answered as the leader, but another replica knows of a later one.
var errStaleLeader = errors.New("the partition's replicas disagree about its leader")

// explain describes a failed attempt to read a partition at a broker. The result has a Cause
// unless another attempt would be of no use. since is when the caller began to wait.
//
// A broker's UNKNOWN_TOPIC_OR_PARTITION counts as a change of leader. The metadata decides
// whether the topic is gone.
func (f *Fetcher) explain(partition kafka.TopicPartition, address string, err error, since time.Time) *kafka.Error {
	if f.tasks.Stopped() {
		return kafka.ErrShuttingDown
	}
	described, isDescribed := errors.AsType[*kafka.Error](err)
	if isDescribed {
		return described
	}
	if conn.IsOverQuota(err) {
		return kafka.WaitReason(kafka.Throttled, "the leader of %s answered %s, which means that a quota is exceeded; read less, or raise the quota", partition, conn.ErrorName(err))
	}
	switch conn.ErrorCode(err) {
	case sarama.ErrNoError:
		return f.explainNoAnswer(partition, address, err, since)
	case sarama.ErrTopicAuthorizationFailed:
		return notAuthorized(partition.Topic)
	case sarama.ErrNotLeaderForPartition, sarama.ErrLeaderNotAvailable, sarama.ErrUnknownTopicOrPartition, sarama.ErrKafkaStorageError,
		sarama.ErrReplicaNotAvailable, sarama.ErrFencedLeaderEpoch, sarama.ErrUnknownLeaderEpoch, sarama.ErrOffsetNotAvailable:
		return noLeader(partition)
	case sarama.ErrUnsupportedCompressionType:
		return kafka.WaitReason(kafka.BrokerSlow, "%s holds batches that are compressed with zstd; set --kafka-version to 2.1 or later", partition)
	}
	return kafka.WaitReason(kafka.BrokerSlow, "the leader of %s answered a read with %s; that broker's log has the reason", partition, conn.ErrorName(err))
}

func (f *Fetcher) explainNoAnswer(partition kafka.TopicPartition, address string, err error, since time.Time) *kafka.Error {
	if errors.Is(err, errStaleLeader) {
		return noLeader(partition)
	}
	throttle := f.admin.Quotas().ToBlame(since, address, conn.FetchRequests, conn.OtherRequests)
	if throttle.Pause > 0 && (errors.Is(err, conn.ErrSilent) || errors.Is(err, conn.ErrBusy)) {
		return conn.WithAdvice(throttle.Explain(), readAdvice)
	}
	return conn.WithAdvice(conn.ExplainNoAnswer("the leader of "+partition.String(), err), readAdvice)
}

// explainUnanswered describes a read that has had no outcome in time.
func (f *Fetcher) explainUnanswered(partition kafka.TopicPartition, address string, since time.Time) *kafka.Error {
	if f.cache.memory.hasWaiters() {
		return kafka.WaitReason(kafka.QueueBacklog, "other consumers are using all of this proxy's memory for fetched records; ask again, or add replicas of this proxy")
	}
	return f.explain(partition, address, conn.ErrSilent, since)
}

func noLeader(partition kafka.TopicPartition) *kafka.Error {
	return kafka.WaitReason(kafka.NoLeader, "no broker serves %s at present; check its leader in GET /topics/%s", partition, partition.Topic)
}

func notAuthorized(topic string) *kafka.Error {
	return kafka.Errorf(kafka.NotAuthorized, "Kafka's ACLs do not let this proxy read topic %q; grant its principal Describe and Read there", topic)
}

// readAdvice takes the place of the advice in package conn's errors, which only a write can follow.
var readAdvice = conn.Advice{
	IfSilent:    "check its load and the network",
	IfThrottled: "read less, or raise the quota",
}
