package produce

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
)

// forgetAfter is how long an unused topic stays in the view.
const forgetAfter = 10 * time.Minute

// view is the one cache of the cluster: its brokers, and the topics in use.
// Reading it never waits for Kafka.
type view struct {
	seeds   []string
	timeout time.Duration
	control *control
	changes *broadcast
	log     *zap.Logger
	nudges  chan struct{}
	lookups lookups

	reached atomic.Bool
	warned  atomic.Bool           // that Kafka was never reached
	outage  atomic.Pointer[Error] // nil while Kafka answers

	mu        sync.RWMutex
	topics    map[string]*viewEntry
	brokers   []string
	preferred string // the broker that answered last
}

type viewEntry struct {
	topic    *Topic
	gone     *Error // why the topic can no longer be used
	missedAt time.Time
	used     atomic.Bool // since the last refresh
	usedAt   time.Time
}

func newView(s Settings, control *control, changes *broadcast, log *zap.Logger) *view {
	v := &view{
		seeds:   s.Brokers,
		timeout: max(s.RequestTimeout, connectTimeout),
		control: control,
		changes: changes,
		log:     log,
		nudges:  make(chan struct{}, 1),
		lookups: lookups{wake: make(chan struct{}, 1), pending: map[lookupKey]*lookup{}},
		topics:  map[string]*viewEntry{},
	}
	v.outage.Store(heldUp(BrokerUnreachable, "no broker has answered since this proxy started; check --brokers"))
	return v
}

// cached returns the topic's latest facts, or why there are none.
func (v *view) cached(name string) (*Topic, *Error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	entry := v.topics[name]
	if entry == nil {
		return nil, unknownTopic(name)
	}
	if entry.gone != nil {
		return nil, entry.gone
	}
	if !entry.used.Load() {
		entry.used.Store(true)
	}
	return entry.topic, nil
}

// topicOf returns the facts, or why the partition can no longer be written.
func (v *view) topicOf(p partitionID) (*Topic, *Error) {
	topic, gone := v.cached(p.topic)
	if gone == nil && int(p.number) >= len(topic.Partitions) {
		return nil, errorf(InvalidRecord, "%s no longer exists; send again", p)
	}
	return topic, gone
}

// leader returns the address of the partition's leader, or "".
func (v *view) leader(p partitionID) string {
	if t, _ := v.cached(p.topic); t != nil && int(p.number) < len(t.Partitions) {
		return t.Partitions[p.number].address
	}
	return ""
}

func (v *view) down() bool { return v.outage.Load() != nil }

// nudge asks for an early refresh, and never blocks.
func (v *view) nudge() { signal(v.nudges) }

// candidates lists every known address once, the likeliest to answer first.
// With rotate it starts at the next one, since a broker that is cut off from
// its controller goes on giving old facts.
func (v *view) candidates(rotate bool) []string {
	v.mu.RLock()
	defer v.mu.RUnlock()
	first := max(slices.Index(v.brokers, v.preferred), 0)
	if rotate && len(v.brokers) > 0 {
		first = (first + 1) % len(v.brokers)
	}
	addresses := slices.Concat(v.brokers[first:], v.brokers[:first])
	for _, seed := range v.seeds {
		if !slices.Contains(addresses, seed) {
			addresses = append(addresses, seed)
		}
	}
	return addresses
}

// topicsInUse lists the topics to refresh, and forgets the unused ones. Only
// a topic that was used lately can make the view unhealthy.
func (v *view) topicsInUse() (names []string, healthy bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	now := time.Now()
	names, healthy = []string{}, true
	for name, entry := range v.topics {
		if entry.used.Swap(false) {
			entry.usedAt = now
		}
		switch unused := now.Sub(entry.usedAt); {
		case unused > forgetAfter:
			delete(v.topics, name)
		case entry.gone == nil:
			names = append(names, name)
			healthy = healthy && entry.missedAt.IsZero() && (unused > refreshInterval || entry.topic.healthy())
		}
	}
	return names, healthy
}

// apply takes in an answer. It never adds an entry for a topic that does not
// exist, so invented names leave nothing behind.
func (v *view) apply(answer *metadata) {
	defer v.changes.announce()
	v.mu.Lock()
	defer v.mu.Unlock()
	for name, topic := range answer.topics {
		entry := v.topics[name]
		switch {
		case entry == nil:
			entry = &viewEntry{usedAt: answer.askedAt}
			v.topics[name] = entry
		case entry.topic.askedAt.After(topic.askedAt):
			continue
		default:
			topic.keepNewer(entry.topic)
		}
		entry.topic, entry.gone, entry.missedAt = topic, nil, time.Time{}
	}
	for name, refused := range answer.refused {
		switch entry := v.topics[name]; {
		case entry == nil || entry.topic.askedAt.After(answer.askedAt):
		case entry.missedAt.IsZero():
			// One broker may not have heard of a new topic yet.
			entry.missedAt = answer.askedAt
			v.nudge()
		case answer.askedAt.Sub(entry.missedAt) >= nudgeInterval:
			entry.gone = refused
		}
	}
}

func (v *view) applyConfigs(configs map[string]*TopicConfig) {
	defer v.changes.announce()
	v.mu.Lock()
	defer v.mu.Unlock()
	for name, config := range configs {
		if entry := v.topics[name]; entry != nil {
			updated := *entry.topic
			updated.Config = config
			entry.topic = &updated
		}
	}
}
