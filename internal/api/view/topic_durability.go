package view

import (
	"fmt"

	"ackgate/internal/kafka"
)

// These are the sentences of a topic's report that are the same for every topic.
const (
	durabilityAtNone = "Survives nothing for certain. The record is written to the leader's socket and Kafka says nothing back, " +
		"so a broken connection or a refusal can lose it unnoticed."
	durabilityAtLeader = "Survives a broken connection, but not the loss of the leader before another broker has copied the record. " +
		"A retry, by this proxy or by the caller, can write it twice."
	retriesAtAll = " This proxy's own retries do not write it twice. A caller's retry can, unless the request has an Idempotency-Key."
)

// durabilityAtAll says what a record survives at acks=all, where the topic's weakest partition has
// this many replicas. The warning is empty if that is more than it survives at acks=1.
func durabilityAtAll(replicas int, config *kafka.TopicConfig) (string, warning) {
	switch {
	case config != nil && config.MinInSync > replicas:
		return "Kafka 4 takes a write only while every replica is in sync, and each then has the record. Some older brokers refuse every write.",
			unreachableMinimumWarning(config.MinInSync, replicas)
	case replicas <= 1:
		return "Survives a broken connection, but not the loss of the one broker that has the record.", oneReplicaWarning
	case config == nil:
		return "Every in-sync replica has the record; how few that may be is not known.", hiddenConfigsWarning
	case config.MinInSync == 0:
		return "Every in-sync replica has the record; how few that may be is not known.", noMinimumWarning
	case config.MinInSync == 1:
		return "Every in-sync replica has the record, which may be the leader alone, so no broker's loss is survived for certain.",
			lowMinimumWarning(replicas)
	}
	return replicatedDurability(replicas, config), warning{}
}

// replicatedDurability is for a topic whose min.insync.replicas is at least 2, and can be met.
func replicatedDurability(replicas int, config *kafka.TopicConfig) string {
	text := fmt.Sprintf("At least %d of %d replicas have the record, so it survives the loss of %s", config.MinInSync, replicas, count(config.MinInSync-1, "broker"))
	if config.UncleanLeaderElection {
		text += ", unless an unclean election makes a replica without it the leader"
	}
	spare := replicas - config.MinInSync
	if spare == 0 {
		return text + ". Writes are refused while any replica is down or behind."
	}
	return text + fmt.Sprintf(". Writes go on with up to %s down or behind.", count(spare, "replica"))
}

// count returns a number and its noun, such as "1 broker" or "2 brokers".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
