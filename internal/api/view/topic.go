// Package view has the JSON of the native answers: a write's results, a topic's report, and its records.
package view

import (
	"math"

	"ackgate/internal/kafka"
)

// A TopicReport says how safe a write to a topic is.
type TopicReport struct {
	Topic           string            `json:"topic"`
	DefaultAcks     string            `json:"default_acks"`
	MinAcks         string            `json:"min_acks"`
	MinInSync       *int              `json:"min_insync_replicas"`
	MaxMessageBytes *int64            `json:"max_message_bytes"`
	Compacted       *bool             `json:"compacted"`
	Durability      map[string]string `json:"durability"`
	Warnings        []string          `json:"warnings"`
	Fixes           []fix             `json:"fixes"`
	Partitions      []partitionReport `json:"partitions"`
	// Schemas is nil if the proxy has no schema registry.
	Schemas *schemasReport `json:"schemas,omitempty"`
}

type partitionReport struct {
	Partition int     `json:"partition"`
	Leader    int32   `json:"leader"`
	Replicas  []int32 `json:"replicas"`
	InSync    []int32 `json:"in_sync_replicas"`
}

// ReportSettings are what a report needs to know of the proxy.
type ReportSettings struct {
	// DefaultAcks and MinAcks are the levels that apply to the topic.
	DefaultAcks, MinAcks kafka.Acks
	BasePath             string
	TopicAdmin           bool
}

// NewTopicReport returns the report of a topic.
func NewTopicReport(topic *kafka.Topic, settings ReportSettings) *TopicReport {
	r := &TopicReport{
		Topic:       topic.Name,
		DefaultAcks: settings.DefaultAcks.String(),
		MinAcks:     settings.MinAcks.String(),
		Warnings:    []string{},
		Fixes:       []fix{},
	}
	// The topic is as safe as its weakest partition.
	replicas := math.MaxInt
	var leaderless, refusing []int
	for i, p := range topic.Partitions {
		r.Partitions = append(r.Partitions, partitionReport{i, p.Leader, append([]int32{}, p.Replicas...), append([]int32{}, p.InSync...)})
		replicas = min(replicas, len(p.Replicas))
		if p.Leader == kafka.NoBroker {
			leaderless = append(leaderless, i)
		} else if !topic.Writable(int32(i), kafka.AcksAll) {
			refusing = append(refusing, i)
		}
	}

	atAll, ofAcksAll := durabilityAtAll(replicas, topic.Config)
	r.Durability = map[string]string{"0": durabilityAtNone, "1": durabilityAtLeader, "all": atAll + retriesAtAll}
	if ofAcksAll.text != "" {
		r.warn(ofAcksAll, topic, settings)
	}
	if leaderless != nil {
		r.warn(leaderlessWarning(leaderless), topic, settings)
	}
	if refusing != nil {
		r.warn(tooFewInSyncWarning(refusing), topic, settings)
	}
	config := topic.KnownConfig()
	if config.UncleanLeaderElection {
		r.warn(uncleanElectionWarning, topic, settings)
	}
	r.showSettings(config)
	return r
}

// showSettings fills in the settings that Kafka has given. The others stay null.
func (r *TopicReport) showSettings(config *kafka.TopicConfig) {
	if config.MinInSync > 0 {
		r.MinInSync = &config.MinInSync
	}
	if config.MaxMessageBytes > 0 {
		r.MaxMessageBytes = &config.MaxMessageBytes
	}
	if config.HasCleanupPolicy {
		r.Compacted = &config.Compacted
	}
}
