package view

import (
	"strings"
	"testing"

	"ackgate/internal/kafka"
)

func TestTheReportPromisesNoMoreThanHolds(t *testing.T) {
	for _, c := range []struct {
		replicas int
		config   *kafka.TopicConfig
		atAll    string
	}{
		{1, &kafka.TopicConfig{MinInSync: 1}, "not the loss of the one broker"},
		{1, &kafka.TopicConfig{MinInSync: 2}, "only while every replica is in sync"},
		{3, nil, "is not known"},
		{3, &kafka.TopicConfig{}, "is not known"},
		{3, &kafka.TopicConfig{MinInSync: 1}, "may be the leader alone"},
		{3, &kafka.TopicConfig{MinInSync: 2}, "the loss of 1 broker. Writes go on with up to 1 replica down or behind."},
		{3, &kafka.TopicConfig{MinInSync: 3}, "the loss of 2 brokers. Writes are refused while any replica is down or behind."},
		{3, &kafka.TopicConfig{MinInSync: 2, UncleanLeaderElection: true}, "the loss of 1 broker, unless an unclean election"},
	} {
		brokers := []int32{0, 1, 2}[:c.replicas]
		topic := &kafka.Topic{Name: "t", Config: c.config, Partitions: []kafka.Partition{{LeaderAddress: "k:9092", Replicas: brokers, InSync: brokers}}}
		durability := NewTopicReport(topic, ReportSettings{}).Durability

		if !strings.Contains(durability["all"], c.atAll) {
			t.Errorf("want %q in %q", c.atAll, durability["all"])
		}
		if !strings.HasSuffix(durability["all"], "A caller's retry can, unless the request has an Idempotency-Key.") {
			t.Errorf("acks=all does not warn of a caller's retries: %q", durability["all"])
		}
		if !strings.Contains(durability["1"], "by this proxy or by the caller, can write it twice") {
			t.Errorf("acks=1 does not warn of both kinds of retry: %q", durability["1"])
		}
	}
}
