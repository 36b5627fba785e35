package devbroker

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/internal/devbroker/intercept"
	"ackgate/internal/kafka/conn"
)

// A topic with one replica cannot fall below min.insync.replicas while it has a leader. So during
// BelowMinISR the broker describes the usual case in which Kafka refuses acks=all: there are three
// replicas, two must be in sync, and the two followers are down.

// minInSync is every topic's min.insync.replicas during BelowMinISR.
const minInSync = "2"

// missingFollowers are the ids of the two brokers that are said to be down. The broker's own is 0.
var missingFollowers = []int32{1, 2}

// missingReplicasFilter returns the filter for a response that describes topics, and nil for any other.
func missingReplicasFilter(request conn.RequestHeader) intercept.ResponseFilter {
	if request.Key != kmsg.Metadata && request.Key != kmsg.DescribeConfigs {
		return nil
	}
	return func(frame []byte) ([]byte, error) {
		return intercept.Rewrite(frame, request, showMissingReplicas)
	}
}

func showMissingReplicas(response kmsg.Response) {
	switch response := response.(type) {
	case *kmsg.MetadataResponse:
		for _, topic := range response.Topics {
			addMissingFollowers(topic.Partitions)
		}
	case *kmsg.DescribeConfigsResponse:
		for _, resource := range response.Resources {
			setMinInSync(resource.Configs)
		}
	}
}

func addMissingFollowers(partitions []kmsg.MetadataResponseTopicPartition) {
	for i := range partitions {
		partitions[i].Replicas = append(partitions[i].Replicas, missingFollowers...)
		partitions[i].OfflineReplicas = missingFollowers
	}
}

func setMinInSync(configs []kmsg.DescribeConfigsResponseResourceConfig) {
	for i := range configs {
		if configs[i].Name == "min.insync.replicas" {
			configs[i].Value = new(minInSync)
		}
	}
}
