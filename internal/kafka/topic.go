package kafka

import (
	"fmt"
	"sync/atomic"
	"time"
)

// Cluster is what Kafka says of itself.
type Cluster struct {
	ID         string
	Controller int32 // negative if there is none
	Brokers    []int32
	// Locations has an entry for each of the Brokers, which are those that are alive.
	Locations map[int32]BrokerLocation
}

// A BrokerLocation says where a broker is.
type BrokerLocation struct {
	Address string // the host and port of the listener that this proxy uses
	Rack    string // empty if the broker has no broker.rack
}

// Topic is a topic's metadata at one moment. It is shared, and must not be changed.
type Topic struct {
	Name string
	// ID differs between a deleted topic and a new one with the same name. Brokers
	// before Kafka 2.8 leave it zero.
	ID         [16]byte
	Internal   bool
	Partitions []Partition  // by number
	Config     *TopicConfig // nil where Kafka hides it from this proxy, or has not given it yet
	// AskedAt is when the request for this metadata was sent.
	AskedAt time.Time
	// RoundRobin counts the turns that records without a key have taken among the
	// partitions. Later metadata of the same topic has the same counter.
	RoundRobin *atomic.Uint64
}

// NoBroker is the Leader of a partition that has none.
const NoBroker = -1

// Partition is one partition's metadata. Brokers are given by their ids.
type Partition struct {
	Leader        int32
	LeaderAddress string // empty if there is no leader
	LeaderEpoch   int32  // negative if Kafka did not say
	Replicas      []int32
	InSync        []int32
	// AskedAt is earlier than the topic's if a later answer was found to be stale.
	AskedAt time.Time
}

// TopicConfig holds the settings that decide whether a write is accepted, and how safe it
// is. A service may leave out any of them. Each then has its zero value, which refuses nothing.
type TopicConfig struct {
	MaxMessageBytes int64
	// MaxDecompressedBytes limits each record of a compressed batch.
	MaxDecompressedBytes int64
	MinInSync            int
	// HasCleanupPolicy says whether Compacted is known.
	HasCleanupPolicy      bool
	Compacted             bool
	UncleanLeaderElection bool
	// These say how far a timestamp may be before and after the broker's clock, in milliseconds.
	MaxTimestampBefore, MaxTimestampAfter *int64
}

var noConfig TopicConfig

// KnownConfig returns the topic's Config, or one with every setting left out. It is never nil.
func (t *Topic) KnownConfig() *TopicConfig {
	if t.Config == nil {
		return &noConfig
	}
	return t.Config
}

// AsksForTooManyReplicas reports whether min.insync.replicas is above a partition's number of
// replicas. Kafka 4 then asks for all the replicas, and some older brokers refuse every write.
func (t *Topic) AsksForTooManyReplicas(partition int32) bool {
	replicas := len(t.Partitions[partition].Replicas)
	return replicas > 0 && t.KnownConfig().MinInSync > replicas
}

// TopicPartition names one partition.
type TopicPartition struct {
	Topic     string
	Partition int32
}

func (p TopicPartition) String() string {
	return fmt.Sprintf("partition %d of topic %q", p.Partition, p.Topic)
}

// Writable reports whether a partition has a leader, and is not known to have too few
// in-sync replicas for this level.
func (t *Topic) Writable(partition int32, acks Acks) bool {
	return t.Partitions[partition].LeaderAddress != "" && !t.lacksReplicas(partition, acks)
}

func (t *Topic) lacksReplicas(partition int32, acks Acks) bool {
	if acks != AcksAll {
		return false
	}
	needed := t.KnownConfig().MinInSync
	if t.AsksForTooManyReplicas(partition) {
		needed = len(t.Partitions[partition].Replicas)
	}
	return len(t.Partitions[partition].InSync) < needed
}

// CheckWritable returns nil for a partition that is Writable, and otherwise an error
// with a Cause that says why it is not.
func (t *Topic) CheckWritable(number int32, acks Acks) error {
	name := TopicPartition{t.Name, number}
	partition := &t.Partitions[number]
	switch {
	case partition.LeaderAddress == "":
		return WaitReason(NoLeader, "%s has no leader; restore one of its replicas, which are on brokers %v", name, partition.Replicas)
	case t.lacksReplicas(number, acks):
		return WaitReason(TooFewReplicas, "%s has %d of its %d replicas in sync, and its min.insync.replicas is %d; restore the missing brokers"+LowerAcksAdvice,
			name, len(partition.InSync), len(partition.Replicas), t.Config.MinInSync)
	}
	return nil
}
