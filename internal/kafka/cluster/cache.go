// Package cluster knows the Kafka cluster: its brokers, its topics, and which brokers
// are in trouble.
//
//	cache.go     the metadata of the topics in use, which is read without waiting
//	refresh.go   the goroutine that keeps it fresh, and notices an outage
//	lookup.go    the goroutine that fetches topics which callers wait for
//	metadata.go  the requests that those two make
//	configs.go   the topics' settings, with config_support.go for services that give none
//	changes.go   takes in the changes that this proxy has made to topics
//	describe.go  answers for the routes that describe the cluster
//	health.go    brokers that fail or stall, before Kafka has noticed
package cluster

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"ackgate/internal/background"
	"ackgate/internal/kafka"
	"ackgate/internal/kafka/conn"
)

// forgetAfter is how long an unused topic stays in the cache.
const forgetAfter = 10 * time.Minute

// Settings are a Cache's choices. docs/settings.md explains them.
type Settings struct {
	Brokers          []string
	AutoCreateTopics bool
}

// Cache holds the metadata of the brokers, and of the topics in use. Its methods that
// take no context never wait for Kafka. It is safe for concurrent use.
type Cache struct {
	settings Settings
	admin    *conn.AdminConns
	tasks    *background.Group
	log      *zap.Logger

	changes       *background.Broadcast
	refreshWanted background.Signal
	lookups       *lookupQueue
	describer
	configSupport configSupport

	reached atomic.Bool                 // Kafka has answered at least once
	warned  atomic.Bool                 // an outage has been logged
	outage  atomic.Pointer[kafka.Error] // nil while Kafka answers

	// refreshing is held for the whole of a refresh, and guards configsRefreshedAt.
	refreshing         sync.Mutex
	configsRefreshedAt time.Time

	mu        sync.RWMutex
	topics    map[string]*cacheEntry
	brokers   []string
	preferred string // the broker that answered last
}

type cacheEntry struct {
	topic *kafka.Topic
	// gone is why the topic can no longer be used, such as that it was deleted.
	gone *kafka.Error
	// missedAt is when Kafka first refused to describe the topic, or zero.
	missedAt time.Time
	// changedAt is when this proxy last created, changed or deleted the topic, or zero.
	changedAt time.Time
	// used is set by each read. The next refresh turns it into usedAt.
	used   atomic.Bool
	usedAt time.Time
}

// NewCache starts a Cache, which runs until tasks is stopped. It does not wait for Kafka.
func NewCache(settings Settings, admin *conn.AdminConns, tasks *background.Group, log *zap.Logger) *Cache {
	c := &Cache{
		settings:      settings,
		admin:         admin,
		tasks:         tasks,
		log:           log,
		changes:       background.NewBroadcast(),
		refreshWanted: background.NewSignal(),
		lookups:       newLookupQueue(),
		describer:     newDescriber(),
		topics:        map[string]*cacheEntry{},
	}
	c.outage.Store(kafka.WaitReason(kafka.BrokerUnreachable, "no broker has answered since this proxy started; check --brokers"))
	tasks.Go(c.refreshLoop)
	tasks.Go(c.lookupLoop)
	return c
}

// Cached returns a topic's latest metadata, or why there is none. It also keeps the
// topic in the cache. A topic that has not been looked up, or not been read for forgetAfter,
// is reported as unknown.
func (c *Cache) Cached(name string) (*kafka.Topic, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	entry := c.topics[name]
	if entry == nil {
		return nil, kafka.NoSuchTopic(name)
	}
	if entry.gone != nil {
		return nil, entry.gone
	}
	// Most calls only read the flag, which is cheaper when many cores share it.
	if !entry.used.Load() {
		entry.used.Store(true)
	}
	return entry.topic, nil
}

// TopicOf is like Cached, but also fails if the topic does not have the partition.
func (c *Cache) TopicOf(partition kafka.TopicPartition) (*kafka.Topic, error) {
	topic, err := c.Cached(partition.Topic)
	if err != nil {
		return nil, err
	}
	if int(partition.Partition) >= len(topic.Partitions) {
		return nil, kafka.Errorf(kafka.InvalidRecord, "%s no longer exists; send again", partition)
	}
	return topic, nil
}

// Leader returns the address of a partition's leader, or "" if none is known.
func (c *Cache) Leader(partition kafka.TopicPartition) string {
	topic, err := c.TopicOf(partition)
	if err != nil {
		return ""
	}
	return topic.Partitions[partition.Partition].LeaderAddress
}

// Outage returns nil while some broker answers requests for metadata, and otherwise an
// error with a Cause.
func (c *Cache) Outage() error {
	outage := c.outage.Load()
	if outage == nil {
		return nil
	}
	return outage
}

// Reached reports whether Kafka has answered at least once.
func (c *Cache) Reached() bool { return c.reached.Load() }

// Changed returns a channel that is closed when the metadata is next updated.
func (c *Cache) Changed() <-chan struct{} { return c.changes.Next() }

// RefreshSoon asks for an early refresh. It never blocks.
func (c *Cache) RefreshSoon() { c.refreshWanted.Send() }

// Brokers lists every known address once, the likeliest to answer first.
func (c *Cache) Brokers() []string { return c.brokersFrom(0) }

// OtherBrokersFirst is like Brokers, but starts after the broker that answered last. A
// broker that is cut off from its controller goes on giving stale answers.
func (c *Cache) OtherBrokersFirst() []string { return c.brokersFrom(1) }

func (c *Cache) brokersFrom(afterPreferred int) []string {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var addresses []string
	if len(c.brokers) > 0 {
		preferred := max(slices.Index(c.brokers, c.preferred), 0)
		first := (preferred + afterPreferred) % len(c.brokers)
		addresses = slices.Concat(c.brokers[first:], c.brokers[:first])
	}
	for _, bootstrap := range c.settings.Brokers {
		if !slices.Contains(addresses, bootstrap) {
			addresses = append(addresses, bootstrap)
		}
	}
	return addresses
}

// update takes in a broker's answer. It never adds an entry for a topic that does not
// exist, so invented names leave nothing behind.
func (c *Cache) update(answer *metadata) {
	defer c.changes.Announce()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, topic := range answer.topics {
		c.updateTopic(topic)
	}
	for name, refusal := range answer.refused {
		c.noteRefusal(name, refusal, answer.askedAt)
	}
}

func (c *Cache) updateTopic(topic *kafka.Topic) {
	entry := c.topics[topic.Name]
	switch {
	case entry == nil:
		entry = &cacheEntry{usedAt: topic.AskedAt}
		c.topics[topic.Name] = entry
	case entry.isNewerThan(topic.AskedAt):
		return
	default:
		keepNewer(topic, entry.topic)
	}
	entry.topic = topic
	entry.gone = nil
	entry.missedAt = time.Time{}
}

// noteRefusal marks a topic as gone when Kafka refuses it for the second time. One
// refusal is not enough, because one broker may not have heard of a new topic yet.
func (c *Cache) noteRefusal(name string, refusal *kafka.Error, askedAt time.Time) {
	entry := c.topics[name]
	if entry == nil || entry.isNewerThan(askedAt) {
		return
	}
	if entry.missedAt.IsZero() {
		entry.missedAt = askedAt
		c.RefreshSoon()
		return
	}
	if askedAt.Sub(entry.missedAt) >= MinRefreshInterval {
		entry.gone = refusal
	}
}

func (c *Cache) updateConfigs(configs map[string]*kafka.TopicConfig, askedAt time.Time) {
	defer c.changes.Announce()
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, config := range configs {
		entry := c.topics[name]
		if entry == nil || entry.changedAt.After(askedAt) {
			continue
		}
		updated := *entry.topic
		updated.Config = config
		entry.topic = &updated
	}
}
