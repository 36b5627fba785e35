package consumers

import (
	"fmt"
	"regexp/syntax"

	"ackgate/internal/api"
	"ackgate/internal/consume/instance"
)

const (
	// maxPatternBytes bounds the memory of a topic_pattern.
	maxPatternBytes = 1024
	// maxPatternInstructions bounds the time to match it. A count such as {1000} compiles to that many.
	maxPatternInstructions = 4096
)

type subscriptionBody struct {
	Topics  []string `json:"topics"`
	Pattern *string  `json:"topic_pattern"`
}

func (r Routes) subscribe(x *api.Exchange) error {
	var sent subscriptionBody
	err := r.readBody(x, &sent, `{"topics":["orders"]}`)
	if err != nil {
		return err
	}
	found, err := r.find(x)
	if err != nil {
		return err
	}
	hasTopics := sent.Topics != nil
	hasPattern := sent.Pattern != nil
	switch {
	case r.Strimzi && hasTopics && hasPattern:
		err = errBothSelectors
	case r.Strimzi && !hasTopics && !hasPattern:
		err = errNoSelector
	case len(sent.Topics) > 0:
		err = found.Subscribe(x, sent.Topics)
	case hasPattern:
		err = subscribeToPattern(found, *sent.Pattern)
	case hasTopics:
		// Kafka's consumer takes an empty list as the end of its subscription.
		err = found.Unsubscribe()
	}
	return respondWithNoContent(x, err)
}

func subscribeToPattern(found *instance.Instance, text string) error {
	if len(text) > maxPatternBytes {
		return invalid("topic_pattern is longer than %d bytes; shorten it, or list the topics", maxPatternBytes)
	}
	// The text is parsed alone, because one such as "a)(b" is valid only inside the group below.
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return fmt.Errorf("%w: %w", errBadPattern, err)
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return fmt.Errorf("%w: %w", errBadPattern, err)
	}
	if len(program.Inst) > maxPatternInstructions {
		return invalid("topic_pattern repeats too much to be matched quickly; use * or + in place of large counts, or list the topics")
	}
	// Kafka's consumer matches a pattern against the whole name.
	anchored := "^(?:" + text + ")$"
	// An unfinished \Q is valid alone, and would swallow the end of that group.
	_, err = syntax.Parse(anchored, syntax.Perl)
	if err != nil {
		return fmt.Errorf("%w: %w", errBadPattern, err)
	}
	return found.SubscribeToPattern(anchored)
}

func (r Routes) unsubscribe(x *api.Exchange) error {
	found, err := r.find(x)
	if err != nil {
		return err
	}
	err = found.Unsubscribe()
	return respondWithNoContent(x, err)
}

func (r Routes) showSubscription(x *api.Exchange) error {
	found, err := r.find(x)
	if err != nil {
		return err
	}
	if r.Strimzi {
		return showStrimziSubscription(x, found)
	}
	topics, err := found.Subscription(x)
	if err != nil {
		return err
	}
	x.RespondJSON(map[string][]string{"topics": topics})
	return nil
}

type strimziSubscription struct {
	Topics []string `json:"topics"`
	// Partitions has one map for each topic, from its name to its partitions.
	Partitions []map[string][]int32 `json:"partitions"`
}

// showStrimziSubscription answers with the instance's partitions, which is what the bridge shows.
func showStrimziSubscription(x *api.Exchange, found *instance.Instance) error {
	ids, err := found.Assignment(x)
	if err != nil {
		return err
	}
	answer := strimziSubscription{Topics: []string{}, Partitions: []map[string][]int32{}}
	for i, id := range ids {
		if i == 0 || id.Topic != ids[i-1].Topic {
			answer.Topics = append(answer.Topics, id.Topic)
			answer.Partitions = append(answer.Partitions, map[string][]int32{})
		}
		ofTopic := answer.Partitions[len(answer.Partitions)-1]
		ofTopic[id.Topic] = append(ofTopic[id.Topic], id.Partition)
	}
	x.RespondJSON(answer)
	return nil
}

func (r Routes) assign(x *api.Exchange) error {
	ids, err := r.readRequiredPartitions(x)
	if err != nil {
		return err
	}
	found, err := r.find(x)
	if err != nil {
		return err
	}
	err = found.Assign(x, ids)
	return respondWithNoContent(x, err)
}

func (r Routes) showAssignments(x *api.Exchange) error {
	if r.Strimzi {
		return onlyConfluentHasGet(x)
	}
	found, err := r.find(x)
	if err != nil {
		return err
	}
	ids, err := found.Assignment(x)
	if err != nil {
		return err
	}
	answer := partitionsBody{Partitions: make([]partitionBody, len(ids))}
	for i, id := range ids {
		answer.Partitions[i] = newPartitionBody(id)
	}
	x.RespondJSON(answer)
	return nil
}
