package instance

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"ackgate/internal/consume/cursor"
	"ackgate/internal/kafka"
)

// topicRefreshInterval is how often polls look for topics that have been created.
const topicRefreshInterval = time.Second

// ErrOtherTopic is the error of SubscribeOnce for an instance that reads something else.
var ErrOtherTopic = errors.New("this instance already reads another topic; create an instance for each topic")

// A subscription is the topics that an instance reads as a member of its group.
type subscription struct {
	// pattern is a regular expression, or is empty if the client named the topics. It is kept as
	// text, because a compiled one takes many times the memory.
	pattern string
	// topics are in order. They are those that the client named, or the pattern's latest matches.
	topics []string
	// refreshedAt is when Kafka was last asked which of the topics exist.
	refreshedAt time.Time
	// hasBeenPolled means that a poll has given the topics to the instance's member.
	hasBeenPolled bool
}

// Subscribe replaces the instance's subscription. The instance joins its group at the next poll. A
// topic need not exist yet.
func (in *Instance) Subscribe(caller Caller, topics []string) error {
	topics = sortedSet(topics)
	if len(topics) > cursor.MaxTopics {
		return tooManyTopics(len(topics))
	}
	err := caller.AuthorizeReads(topics)
	if err != nil {
		return err
	}
	return in.call(controlPriority, func(context.Context) error {
		return in.setSubscription(&subscription{topics: topics})
	})
}

// SubscribeToPattern is like Subscribe, for the topics that match a pattern and that the client may
// read. Polls match the pattern again, so it also covers topics that are created later.
func (in *Instance) SubscribeToPattern(pattern string) error {
	return in.call(controlPriority, func(context.Context) error {
		return in.setSubscription(&subscription{pattern: pattern})
	})
}

// SubscribeOnce subscribes to one topic, unless the instance has that subscription already.
func (in *Instance) SubscribeOnce(caller Caller, topic string) error {
	topics := []string{topic}
	err := caller.AuthorizeReads(topics)
	if err != nil {
		return err
	}
	return in.call(controlPriority, func(context.Context) error {
		if !in.HasTopics() {
			return in.setSubscription(&subscription{topics: topics})
		}
		if in.subscription == nil || !slices.Equal(in.subscription.topics, topics) {
			return ErrOtherTopic
		}
		return nil
	})
}

func (in *Instance) setSubscription(next *subscription) error {
	if in.subscription == nil && in.HasTopics() {
		return ErrMixedModes
	}
	in.subscription = next
	in.hasTopics.Store(true)
	return nil
}

// Unsubscribe ends the subscription or the assignment. The instance leaves its group, and commits
// nothing, as Kafka's own consumer does.
func (in *Instance) Unsubscribe() error {
	return in.call(controlPriority, func(ctx context.Context) error {
		in.leaveGroup(ctx)
		in.subscription = nil
		in.hasTopics.Store(false)
		return nil
	})
}

// Subscription returns the subscribed topics that the client may read. For a pattern, they are the
// matches at the latest poll.
func (in *Instance) Subscription(caller Caller) ([]string, error) {
	topics := []string{}
	err := in.call(controlPriority, func(context.Context) error {
		if in.subscription != nil {
			topics = readableTopics(caller, in.subscription.topics)
		}
		return nil
	})
	return topics, err
}

// followSubscription gives the member those of the subscription's topics that exist. The member must
// join again if they have changed.
func (in *Instance) followSubscription(ctx context.Context, caller Caller) error {
	current := in.subscription
	hasTopics := current.hasBeenPolled && len(in.member.Topics()) > 0
	isRefreshDue := in.mayGainTopics() && time.Since(current.refreshedAt) >= topicRefreshInterval
	mayReadAll := caller.AuthorizeReads(current.topics) == nil
	if hasTopics && mayReadAll && !isRefreshDue {
		return nil
	}
	if current.pattern != "" {
		err := in.matchPattern(ctx, caller)
		if err != nil {
			return err
		}
	}
	existing, err := in.existingTopics(ctx, current.topics)
	if err != nil {
		return err
	}
	if !current.hasBeenPolled && len(existing) > 0 {
		err = in.member.Subscribe(ctx, existing)
		if err != nil {
			return err
		}
	}
	in.changeTopics(ctx, existing)
	current.hasBeenPolled = true
	current.refreshedAt = time.Now()
	return nil
}

// changeTopics makes these the member's topics. A member that has none leaves its group.
func (in *Instance) changeTopics(ctx context.Context, topics []string) {
	if len(topics) == 0 {
		in.leaveGroup(ctx)
		return
	}
	if !slices.Equal(topics, in.member.Topics()) {
		in.member.ChangeTopics(topics)
	}
	isDropped := func(p *partition) bool { return !slices.Contains(topics, p.Topic) }
	in.dropPartitions(isDropped)
}

func (in *Instance) matchPattern(ctx context.Context, caller Caller) error {
	pattern, err := regexp.Compile(in.subscription.pattern)
	if err != nil {
		return err
	}
	names, err := in.with.Metadata.Topics(ctx)
	if err != nil {
		return err
	}
	doesNotMatch := func(name string) bool { return !pattern.MatchString(name) }
	matches := readableTopics(caller, slices.DeleteFunc(names, doesNotMatch))
	if len(matches) > cursor.MaxTopics {
		return tooManyTopics(len(matches))
	}
	in.subscription.topics = matches
	return nil
}

// mayGainTopics reports whether the subscription covers topics that Kafka does not have yet.
func (in *Instance) mayGainTopics() bool {
	return in.subscription.pattern != "" || len(in.member.Topics()) < len(in.subscription.topics)
}

// existingTopics returns those of the topics that Kafka has, in the same order.
func (in *Instance) existingTopics(ctx context.Context, topics []string) ([]string, error) {
	counts, err := in.partitionCounts(ctx, topics)
	if err != nil {
		return nil, err
	}
	isMissing := func(topic string) bool { return counts[topic] == 0 }
	return slices.DeleteFunc(slices.Clone(topics), isMissing), nil
}

// partitionCounts asks Kafka how many partitions each topic has. A topic that does not exist has none.
func (in *Instance) partitionCounts(ctx context.Context, topics []string) (map[string]int32, error) {
	counts := map[string]int32{}
	for i, described := range in.with.Metadata.DescribeEach(ctx, topics) {
		if kafka.HasCode(described.Err, kafka.UnknownTopic) {
			continue
		}
		if described.Err != nil {
			return nil, described.Err
		}
		counts[topics[i]] = int32(len(described.Topic.Partitions))
	}
	return counts, nil
}

func readableTopics(caller Caller, topics []string) []string {
	readable := []string{}
	for _, topic := range topics {
		if mayRead(caller, topic) {
			readable = append(readable, topic)
		}
	}
	return readable
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func tooManyTopics(count int) error {
	return kafka.Errorf(kafka.InvalidRequest, "these are %d topics, and an instance may use %d at once; divide them among several instances", count, cursor.MaxTopics)
}
