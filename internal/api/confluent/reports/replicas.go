package reports

import (
	"slices"
	"strconv"

	"ackgate/internal/api"
	v3 "ackgate/internal/api/confluent/v3"
	"ackgate/internal/api/problem"
	"ackgate/internal/kafka"
)

// replicaJSON is the V3Replica of openapi-compat.yaml.
type replicaJSON struct {
	v3.Object
	partitionIDs
	BrokerID int32   `json:"broker_id"`
	IsLeader bool    `json:"is_leader"`
	IsInSync bool    `json:"is_in_sync"`
	Broker   v3.Link `json:"broker"`
}

// listReplicas keeps Kafka's order, in which the first replica is the preferred leader.
func (r Routes) listReplicas(x *api.Exchange, cluster v3.Cluster) (any, error) {
	partition, metadata, err := r.findPartition(x)
	if err != nil {
		return nil, err
	}
	var replicas []replicaJSON
	for _, broker := range metadata.Replicas {
		replicas = append(replicas, newReplicaJSON(cluster, partition, metadata, broker))
	}
	return v3.NewList("KafkaReplicaList", partitionResource(cluster, partition).Link("/replicas"), replicas), nil
}

func (r Routes) showReplica(x *api.Exchange, cluster v3.Cluster) (any, error) {
	broker, err := pathNumber(x, "broker")
	if err != nil {
		return nil, err
	}
	partition, metadata, err := r.findPartition(x)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(metadata.Replicas, broker) {
		return nil, problem.New(problem.NotFound, "the replicas of %s are on the brokers %v; name one of those", partition, metadata.Replicas)
	}
	return newReplicaJSON(cluster, partition, metadata, broker), nil
}

// listReplicasOnBroker lists a broker's replicas in the topics that the caller may see.
func (r Routes) listReplicasOnBroker(x *api.Exchange, cluster v3.Cluster) (any, error) {
	broker, err := findBroker(x, cluster)
	if err != nil {
		return nil, err
	}
	topics, err := r.Metadata.AllTopics(x.Context())
	if err != nil {
		return nil, err
	}
	var replicas []replicaJSON
	for _, topic := range topics {
		if !x.MaySeeTopic(topic.Name) {
			continue
		}
		for number, metadata := range topic.Partitions {
			if slices.Contains(metadata.Replicas, broker) {
				partition := kafka.TopicPartition{Topic: topic.Name, Partition: int32(number)}
				replicas = append(replicas, newReplicaJSON(cluster, partition, metadata, broker))
			}
		}
	}
	return v3.NewList("KafkaReplicaList", cluster.Broker(broker).Link("/partition-replicas"), replicas), nil
}

func newReplicaJSON(cluster v3.Cluster, partition kafka.TopicPartition, metadata kafka.Partition, broker int32) replicaJSON {
	return replicaJSON{
		Object:       replicaResource(cluster, partition, broker).Object("KafkaReplica"),
		partitionIDs: partitionIDs(partition),
		BrokerID:     broker,
		IsLeader:     broker == metadata.Leader,
		IsInSync:     slices.Contains(metadata.InSync, broker),
		Broker:       cluster.Broker(broker).Self(),
	}
}

func replicaResource(cluster v3.Cluster, partition kafka.TopicPartition, broker int32) v3.Resource {
	return partitionResource(cluster, partition).Child("replicas", "replica", strconv.Itoa(int(broker)))
}
