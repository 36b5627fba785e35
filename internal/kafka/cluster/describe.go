package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/IBM/sarama"
	"golang.org/x/sync/errgroup"

	"ackgate/internal/kafka"
	"ackgate/internal/kafka/conn"
)

// DescribeTimeout is how long a caller's question about the cluster waits for Kafka.
const DescribeTimeout = 5 * time.Second

// A describer has one sharedCall for each kind of question that is not about one
// topic's metadata.
type describer struct {
	topicsCall  *sharedCall[[]*kafka.Topic]
	clusterCall *sharedCall[kafka.Cluster]
	configsCall *sharedCall[map[string]string]
}

func newDescriber() describer {
	return describer{newSharedCall[[]*kafka.Topic](), newSharedCall[kafka.Cluster](), newSharedCall[map[string]string]()}
}

// Describe asks Kafka about a topic now. It never creates one, and fails at once during
// an outage.
func (c *Cache) Describe(ctx context.Context, name string) (*kafka.Topic, error) {
	outage := c.Outage()
	if outage != nil && c.Reached() {
		return nil, outage
	}
	return c.Fetch(ctx, name, time.Now().Add(DescribeTimeout))
}

// CachedOrDescribe returns a topic from the cache, and calls Describe only if it is not there.
func (c *Cache) CachedOrDescribe(ctx context.Context, name string) (*kafka.Topic, error) {
	topic, err := c.Cached(name)
	if err == nil {
		return topic, nil
	}
	return c.Describe(ctx, name)
}

// A Described is the result of Describe for one topic.
type Described struct {
	Topic *kafka.Topic
	Err   error
}

// concurrentDescriptions is the number of topics that one DescribeEach waits for at a time.
const concurrentDescriptions = 100

// DescribeEach calls Describe for each name, and returns the results in the same order. The calls
// are concurrent and therefore share Metadata requests, so each topic does not add a round trip.
func (c *Cache) DescribeEach(ctx context.Context, names []string) []Described {
	results := make([]Described, len(names))
	var calls errgroup.Group
	calls.SetLimit(concurrentDescriptions)
	for i, name := range names {
		calls.Go(func() error {
			results[i].Topic, results[i].Err = c.Describe(ctx, name)
			return nil
		})
	}
	_ = calls.Wait()
	return results
}

// Topics returns the names of AllTopics.
func (c *Cache) Topics(ctx context.Context) ([]string, error) {
	topics, err := c.AllTopics(ctx)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(topics))
	for i, topic := range topics {
		names[i] = topic.Name
	}
	return names, nil
}

// AllTopics lists the topics that Kafka shows this proxy, in the order of their names and without
// its internal ones. It makes one request, and adds no topic to the cache. The topics have no
// Config. The result must not be changed.
func (c *Cache) AllTopics(ctx context.Context) ([]*kafka.Topic, error) {
	ctx, cancel := c.tasks.CallContext(ctx, time.Now().Add(DescribeTimeout))
	defer cancel()
	return c.topicsCall.do(ctx, "", func() ([]*kafka.Topic, error) { return c.fetchAllTopics(ctx) })
}

func (c *Cache) fetchAllTopics(ctx context.Context) ([]*kafka.Topic, error) {
	answer, err := c.fetchTopics(ctx, c.Brokers(), topicsQuery{names: nil})
	if err != nil {
		return nil, conn.ExplainNoAnswer("Kafka", err)
	}
	var topics []*kafka.Topic
	for _, topic := range answer.topics {
		if !topic.Internal {
			topics = append(topics, topic)
		}
	}
	slices.SortFunc(topics, func(a, b *kafka.Topic) int { return cmp.Compare(a.Name, b.Name) })
	return topics, nil
}

// Cluster asks Kafka about itself now. The result must not be changed.
func (c *Cache) Cluster(ctx context.Context) (kafka.Cluster, error) {
	ctx, cancel := c.tasks.CallContext(ctx, time.Now().Add(DescribeTimeout))
	defer cancel()
	return c.clusterCall.do(ctx, "", func() (kafka.Cluster, error) { return c.fetchCluster(ctx) })
}

func (c *Cache) fetchCluster(ctx context.Context) (kafka.Cluster, error) {
	answer, err := c.fetchTopics(ctx, c.Brokers(), topicsQuery{names: []string{}})
	if err != nil {
		return kafka.Cluster{}, conn.ExplainNoAnswer("Kafka", err)
	}
	return answer.cluster, nil
}

// Configs asks Kafka for all of a topic's settings, without the sensitive ones. The
// result must not be changed.
func (c *Cache) Configs(ctx context.Context, topic string) (map[string]string, error) {
	ctx, cancel := c.tasks.CallContext(ctx, time.Now().Add(DescribeTimeout))
	defer cancel()
	return c.configsCall.do(ctx, topic, func() (map[string]string, error) { return c.fetchAllConfigs(ctx, topic) })
}

func (c *Cache) fetchAllConfigs(ctx context.Context, topic string) (map[string]string, error) {
	if !c.configSupport.isWorthAsking() {
		return nil, ErrNoConfigs
	}
	response, from, err := conn.FirstAnswer(ctx, c.admin, c.Brokers(), func(broker *sarama.Broker) (*sarama.DescribeConfigsResponse, error) {
		return requestConfigs(broker, c.admin.Connector, []string{topic}, nil)
	})
	c.noteConfigsResult(from, err)
	if err != nil {
		return nil, conn.ExplainNoAnswer("Kafka", err)
	}
	return allConfigsIn(response, topic)
}

// DescribeAllConfigs is like Cache.Configs, but asks one broker.
func DescribeAllConfigs(broker *sarama.Broker, connector *conn.Connector, topic string) (map[string]string, error) {
	response, err := requestConfigs(broker, connector, []string{topic}, nil)
	if err != nil {
		return nil, err
	}
	return allConfigsIn(response, topic)
}

func allConfigsIn(response *sarama.DescribeConfigsResponse, topic string) (map[string]string, error) {
	configs := map[string]string{}
	for _, resource := range response.Resources {
		code := sarama.KError(resource.ErrorCode)
		if code != sarama.ErrNoError {
			return nil, explainMissingConfigs(topic, code)
		}
		for _, entry := range resource.Configs {
			if !entry.Sensitive {
				configs[entry.Name] = entry.Value
			}
		}
	}
	return configs, nil
}

func explainMissingConfigs(topic string, code sarama.KError) error {
	switch code {
	case sarama.ErrUnknownTopicOrPartition:
		return kafka.NoSuchTopic(topic)
	case sarama.ErrTopicAuthorizationFailed, sarama.ErrClusterAuthorizationFailed:
		return kafka.Errorf(kafka.NotAuthorized, "Kafka's ACLs hide the settings of topic %q from this proxy; grant its principal DescribeConfigs there", topic)
	case sarama.ErrUnsupportedVersion, sarama.ErrInvalidRequest:
		return ErrNoConfigs
	}
	return kafka.Errorf(kafka.Unavailable, "Kafka did not give the settings of topic %q (%v); ask again later", topic, code)
}
