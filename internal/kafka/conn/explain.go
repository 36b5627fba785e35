package conn

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/IBM/sarama"

	"ackgate/internal/kafka"
)

// ExplainRefusal describes an error of Kafka's that a retry would not cure.
func ExplainRefusal(topic string, err error) *kafka.Error {
	switch ErrorCode(err) {
	case sarama.ErrTopicAuthorizationFailed, sarama.ErrClusterAuthorizationFailed:
		return kafka.Errorf(kafka.NotAuthorized, "Kafka's ACLs refuse this proxy on topic %q; grant its principal Describe and Write there, and Read for read-back", topic)
	case sarama.ErrUnknownTopicOrPartition:
		return kafka.NoSuchTopic(topic)
	case sarama.ErrInvalidTopic:
		return kafka.Errorf(kafka.InvalidRequest, "Kafka refuses the topic name %q; check it against GET /topics", topic)
	case sarama.ErrMessageSizeTooLarge, sarama.ErrMessageSetSizeTooLarge:
		return kafka.Errorf(kafka.RecordTooLarge, "Kafka refused it as larger than topic %q allows; send less, or raise the topic's max.message.bytes", topic)
	case sarama.ErrInvalidTimestamp:
		return kafka.Errorf(kafka.InvalidRecord, "Kafka refused a timestamp in its batch as too far from the present for topic %q; correct it or leave it out", topic)
	case sarama.ErrInvalidRecord:
		return kafka.Errorf(kafka.InvalidRecord, "Kafka refused a record in its batch as invalid for topic %q; if the topic is compacted, every record needs a key", topic)
	}
	return kafka.Errorf(kafka.DeliveryFailed, "writing to topic %q failed (%v); the broker's log has the reason", topic, err)
}

// ExplainRetriable describes a failed attempt that is worth repeating. The result
// always has a Cause.
func ExplainRetriable(partition kafka.TopicPartition, err error) *kafka.Error {
	if IsOverQuota(err) {
		return kafka.WaitReason(kafka.Throttled, "the leader of %s answered %s, which services such as Azure Event Hubs give when a quota on throughput is exceeded; send less, raise the quota or allow a longer timeout_ms",
			partition, ErrorName(err))
	}
	switch ErrorCode(err) {
	case sarama.ErrNoError:
		return ExplainNoAnswer("the leader of "+partition.String(), err)
	case sarama.ErrNotEnoughReplicas, sarama.ErrNotEnoughReplicasAfterAppend:
		return kafka.WaitReason(kafka.TooFewReplicas, "Kafka says that %s has fewer in-sync replicas than min.insync.replicas; restore the missing brokers"+kafka.LowerAcksAdvice, partition)
	case sarama.ErrNotLeaderForPartition, sarama.ErrLeaderNotAvailable, sarama.ErrUnknownTopicOrPartition, sarama.ErrKafkaStorageError,
		sarama.ErrReplicaNotAvailable:
		return kafka.WaitReason(kafka.NoLeader, "no broker serves %s at present; check its leader in GET /topics/%s", partition, partition.Topic)
	case sarama.ErrBrokerNotAvailable:
		return kafka.WaitReason(kafka.BrokerSlow, "the leader of %s answered BROKER_NOT_AVAILABLE; check that broker, and on Redpanda its free disk space", partition)
	}
	return kafka.WaitReason(kafka.BrokerSlow, "the leader of %s did not take the write (%v); check that broker and its followers", partition, err)
}

// ErrNotAuthenticated is shown to callers in place of a failed login's own error, which
// can quote the proxy's user name or identity provider.
var ErrNotAuthenticated = errors.New("authentication failed")

// ExplainNoAnswer describes a failure to get an answer from a broker, which is named by
// whom. The result always has a Cause.
func ExplainNoAnswer(whom string, err error) *kafka.Error {
	if errors.Is(err, ErrBusy) {
		return kafka.WaitReason(kafka.QueueBacklog, "this proxy's connections to %s were all busy with other callers' requests; check that broker's load, or add replicas of this proxy", whom)
	}
	failed, isNetwork := errors.AsType[*net.OpError](err)
	dialFailed := isNetwork && failed.Op == "dial"
	timedOut := errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded)
	if errors.Is(err, ErrSilent) || (timedOut && !dialFailed) {
		return writeAdvice.explain(kafka.BrokerSlow, whom+" is not answering")
	}
	if LoginFailed(err) {
		err = ErrNotAuthenticated
	}
	return kafka.WaitReason(kafka.BrokerUnreachable, "%s cannot be reached (%v); this proxy's log and ackgate check say why, and what to change", whom, err)
}

// ExplainGroupACL describes Kafka's GROUP_AUTHORIZATION_FAILED.
func ExplainGroupACL(group string) *kafka.Error {
	return kafka.Errorf(kafka.GroupNotAuthorized, "Kafka's ACLs refuse this proxy on group %q; grant its principal Describe and Read there", group)
}
