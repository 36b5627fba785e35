package produce

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// Topic is what Kafka said of a topic at one moment. It is never changed.
type Topic struct {
	Name       string
	Internal   bool
	Partitions []Partition  // by number
	Config     *TopicConfig // nil where Kafka does not show it to this proxy

	id          sarama.Uuid
	askedAt     time.Time
	keylessTurn *atomic.Uint64 // shared with the topic's later facts
}

// NoBroker is the Leader of a partition that has none.
const NoBroker = -1

// Partition is one partition's brokers, by id.
type Partition struct {
	Leader           int32
	Replicas, InSync []int32

	address string // the leader's; empty if there is none
	epoch   int32
	askedAt time.Time
}

// TopicConfig holds the settings that decide whether a write is accepted and
// how safe it is.
type TopicConfig struct {
	MaxMessageBytes       int64
	MinInSync             int
	Compacted             bool
	UncleanLeaderElection bool

	// How far a timestamp may be from the broker's clock, in milliseconds.
	maxPast, maxFuture int64
}

type partitionID struct {
	topic  string
	number int32
}

func (p partitionID) String() string {
	return fmt.Sprintf("partition %d of topic %q", p.number, p.topic)
}

// underReplicated reports whether the partition is known to refuse this level.
func (t *Topic) underReplicated(partition int32, acks Acks) bool {
	return acks == AcksAll && t.Config != nil && len(t.Partitions[partition].InSync) < t.Config.MinInSync
}

// accepts reports whether a write to the partition is worth sending.
func (t *Topic) accepts(partition int32, acks Acks) bool {
	return t.Partitions[partition].address != "" && !t.underReplicated(partition, acks)
}

// obstacle says why accepts is false, or nil.
func (t *Topic) obstacle(number int32, acks Acks) *Error {
	switch id, partition := (partitionID{t.Name, number}), &t.Partitions[number]; {
	case partition.address == "":
		return heldUp(NoLeader, "%s has no leader; restore one of its replicas, which are on brokers %v", id, partition.Replicas)
	case t.underReplicated(number, acks):
		return heldUp(TooFewReplicas, "%s has %d in-sync replicas, and its min.insync.replicas is %d; restore the missing brokers, or send with acks=1 if one copy is enough",
			id, len(partition.InSync), t.Config.MinInSync)
	}
	return nil
}

func (t *Topic) healthy() bool {
	for i := range t.Partitions {
		if !t.accepts(int32(i), AcksAll) {
			return false
		}
	}
	return true
}

func newTopic(m *sarama.TopicMetadata, addresses map[int32]string, askedAt time.Time) *Topic {
	t := &Topic{Name: m.Name, Internal: m.IsInternal, Partitions: make([]Partition, len(m.Partitions)), id: m.Uuid, askedAt: askedAt}
	// A random start keeps replicas of the proxy from marching in step.
	t.keylessTurn = new(atomic.Uint64)
	t.keylessTurn.Store(uint64(rand.Uint32()))
	for i := range t.Partitions {
		t.Partitions[i].Leader = NoBroker
	}
	for _, p := range m.Partitions {
		if p.ID < 0 || int(p.ID) >= len(t.Partitions) {
			continue
		}
		partition := Partition{Leader: NoBroker, Replicas: p.Replicas, InSync: p.Isr, epoch: p.LeaderEpoch, askedAt: askedAt}
		if address := addresses[p.Leader]; address != "" && p.Err != sarama.ErrLeaderNotAvailable {
			partition.Leader, partition.address = p.Leader, address
		}
		t.Partitions[p.ID] = partition
	}
	return t
}

// laggardTolerance is how long newer facts outlive answers that contradict them.
const laggardTolerance = 3 * time.Second

// keepNewer undoes, before t is shared, what a broker that lags behind the
// cluster has wrong. Leader epochs and partition counts only ever grow.
func (t *Topic) keepNewer(earlier *Topic) {
	if earlier.id != t.id {
		return
	}
	t.keylessTurn = earlier.keylessTurn
	if t.Config == nil {
		t.Config = earlier.Config
	}
	for i, known := range earlier.Partitions {
		switch {
		case t.askedAt.Sub(known.askedAt) > laggardTolerance:
		case i == len(t.Partitions):
			t.Partitions = append(t.Partitions, known)
		case i < len(t.Partitions) && 0 <= t.Partitions[i].epoch && t.Partitions[i].epoch < known.epoch:
			t.Partitions[i] = known
		}
	}
}

var topicConfigNames = []string{
	"max.message.bytes", "min.insync.replicas", "cleanup.policy", "unclean.leader.election.enable",
	"message.timestamp.type", "message.timestamp.before.max.ms", "message.timestamp.after.max.ms",
	"message.timestamp.difference.max.ms",
}

// newTopicConfig returns nil unless the entries hold both of the settings
// that the durability report states.
func newTopicConfig(entries []*sarama.ConfigEntry) *TopicConfig {
	values := map[string]string{}
	for _, entry := range entries {
		values[entry.Name] = entry.Value
	}
	number := func(name string, absent int64) int64 {
		if n, err := strconv.ParseInt(values[name], 10, 64); err == nil {
			return n
		}
		return absent
	}
	c := &TopicConfig{
		MaxMessageBytes:       number("max.message.bytes", -1),
		MinInSync:             int(number("min.insync.replicas", -1)),
		Compacted:             slices.Contains(strings.Split(strings.ReplaceAll(values["cleanup.policy"], " ", ""), ","), "compact"),
		UncleanLeaderElection: values["unclean.leader.election.enable"] == "true",
		maxPast:               math.MaxInt64,
		maxFuture:             math.MaxInt64,
	}
	if c.MaxMessageBytes < 0 || c.MinInSync < 0 {
		return nil
	}
	if values["message.timestamp.type"] != "LogAppendTime" {
		// Brokers before 4.0 use the older setting where a newer one is unlimited.
		bound := func(name string) int64 {
			if limit := number(name, math.MaxInt64); limit != math.MaxInt64 {
				return limit
			}
			return number("message.timestamp.difference.max.ms", math.MaxInt64)
		}
		c.maxPast, c.maxFuture = bound("message.timestamp.before.max.ms"), bound("message.timestamp.after.max.ms")
	}
	return c
}
