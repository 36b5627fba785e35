package produce

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/IBM/sarama"
)

// configTimeout keeps writes going where topic configs never come.
const configTimeout = 750 * time.Millisecond

// metadata is one broker's answer. A topic that was asked for and is in
// neither map exists, but is not ready.
type metadata struct {
	from    string
	askedAt time.Time
	topics  map[string]*Topic
	refused map[string]*Error
	cluster Cluster
}

// fetchTopics asks for the named topics, or for all if names is nil. An answer
// ends an outage, but only refresh declares one: a caller's large listing may be
// slow on a healthy cluster.
func (v *view) fetchTopics(ctx context.Context, names []string, create, rotate bool) (*metadata, error) {
	askedAt := time.Now()
	limited, cancel := context.WithTimeout(ctx, v.timeout)
	defer cancel()

	response, from, err := firstAnswer(limited, v.control, v.candidates(rotate), func(broker *sarama.Broker) (*sarama.MetadataResponse, error) {
		request := sarama.NewMetadataRequest(v.control.config.Version, nil)
		request.Topics, request.AllowAutoTopicCreation = names, create
		answer, err := broker.GetMetadata(request)
		if err == nil && len(answer.Brokers) == 0 {
			err = errors.New("the broker knows of no live brokers yet")
		}
		return answer, err
	})
	if err != nil {
		v.nudge()
		return nil, err
	}

	addresses := brokerAddresses(response)
	v.markUp(from, slices.Compact(slices.Sorted(maps.Values(addresses))))

	answer := &metadata{from: from, askedAt: askedAt, topics: map[string]*Topic{}, refused: map[string]*Error{}}
	answer.cluster.Brokers, answer.cluster.Controller = slices.Sorted(maps.Keys(addresses)), response.ControllerID
	if response.ClusterID != nil {
		answer.cluster.ID = *response.ClusterID
	}
	for _, topic := range response.Topics {
		switch topic.Err {
		case sarama.ErrUnknownTopicOrPartition, sarama.ErrInvalidTopic, sarama.ErrTopicAuthorizationFailed:
			answer.refused[topic.Name] = refusal(topic.Name, topic.Err)
		case sarama.ErrNoError, sarama.ErrLeaderNotAvailable:
			if len(topic.Partitions) > 0 {
				answer.topics[topic.Name] = newTopic(topic, addresses, askedAt)
			}
		}
	}
	return answer, nil
}

func brokerAddresses(response *sarama.MetadataResponse) map[int32]string {
	addresses := map[int32]string{}
	for _, broker := range response.Brokers {
		addresses[broker.ID()] = broker.Addr()
	}
	return addresses
}

// fetchConfigs returns the configs that Kafka shows of the answer's topics.
// Writing works without them, so a failure only leaves topics out.
func (v *view) fetchConfigs(ctx context.Context, answer *metadata) (configs map[string]*TopicConfig) {
	if len(answer.topics) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, configTimeout)
	defer cancel()
	_ = v.control.callQuietly(ctx, answer.from, func(broker *sarama.Broker) (err error) {
		configs, err = describeConfigs(broker, v.control.config.Version, slices.Collect(maps.Keys(answer.topics)))
		return err
	})
	return configs
}

// describeConfigs gives nil for a topic whose config is hidden.
func describeConfigs(broker *sarama.Broker, version sarama.KafkaVersion, topics []string) (map[string]*TopicConfig, error) {
	response, err := askForConfigs(broker, version, topics, topicConfigNames)
	if err != nil {
		return nil, err
	}
	configs := map[string]*TopicConfig{}
	for _, resource := range response.Resources {
		switch sarama.KError(resource.ErrorCode) {
		case sarama.ErrNoError:
			configs[resource.Name] = newTopicConfig(resource.Configs)
		case sarama.ErrTopicAuthorizationFailed:
			configs[resource.Name] = nil
		}
	}
	return configs, nil
}

// askForConfigs asks for every setting if names is nil.
func askForConfigs(broker *sarama.Broker, version sarama.KafkaVersion, topics, names []string) (*sarama.DescribeConfigsResponse, error) {
	request := &sarama.DescribeConfigsRequest{}
	if version.IsAtLeast(sarama.V1_1_0_0) {
		request.Version = 1
	}
	for _, name := range topics {
		request.Resources = append(request.Resources, &sarama.ConfigResource{Type: sarama.TopicResource, Name: name, ConfigNames: names})
	}
	return broker.DescribeConfigs(request)
}
