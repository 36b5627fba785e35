package reports

import (
	"net/http"

	"ackgate/internal/api"
	"ackgate/internal/api/confluent/formats"
	v3 "ackgate/internal/api/confluent/v3"
	"ackgate/internal/api/problem"
	"ackgate/internal/kafka"
)

// partitionIDs are the members that name a partition in every object that is about one.
type partitionIDs struct {
	Topic     string `json:"topic_name"`
	Partition int32  `json:"partition_id"`
}

// partitionJSON is the V3Partition of openapi-compat.yaml.
type partitionJSON struct {
	v3.Object
	partitionIDs
	Leader       v3.Link `json:"leader,omitzero"`
	Replicas     v3.Link `json:"replicas"`
	Reassignment v3.Link `json:"reassignment"`
}

func (r Routes) listPartitions(x *api.Exchange, cluster v3.Cluster) (any, error) {
	topic, err := r.Metadata.Describe(x.Context(), x.Topic())
	if err != nil {
		return nil, err
	}
	var partitions []partitionJSON
	for number, metadata := range topic.Partitions {
		partition := kafka.TopicPartition{Topic: topic.Name, Partition: int32(number)}
		partitions = append(partitions, newPartitionJSON(cluster, partition, metadata))
	}
	return v3.NewList("KafkaPartitionList", cluster.Topic(topic.Name).Link("/partitions"), partitions), nil
}

func (r Routes) showPartition(x *api.Exchange, cluster v3.Cluster) (any, error) {
	partition, metadata, err := r.findPartition(x)
	if err != nil {
		return nil, err
	}
	return newPartitionJSON(cluster, partition, metadata), nil
}

// findPartition asks Kafka about the partition that the path names.
func (r Routes) findPartition(x *api.Exchange) (kafka.TopicPartition, kafka.Partition, error) {
	number, err := pathNumber(x, "partition")
	if err != nil {
		return kafka.TopicPartition{}, kafka.Partition{}, err
	}
	topic, err := r.Metadata.Describe(x.Context(), x.Topic())
	if err != nil {
		return kafka.TopicPartition{}, kafka.Partition{}, err
	}
	if number < 0 || int(number) >= len(topic.Partitions) {
		p := problem.New(problem.NotFound, "topic %q has partitions 0 to %d; name one of those", topic.Name, len(topic.Partitions)-1)
		return kafka.TopicPartition{}, kafka.Partition{}, formats.WithCode(p, http.StatusNotFound, formats.CodeNoPartition)
	}
	return kafka.TopicPartition{Topic: topic.Name, Partition: number}, topic.Partitions[number], nil
}

func newPartitionJSON(cluster v3.Cluster, partition kafka.TopicPartition, metadata kafka.Partition) partitionJSON {
	resource := partitionResource(cluster, partition)
	shown := partitionJSON{
		Object:       resource.Object("KafkaPartition"),
		partitionIDs: partitionIDs(partition),
		Replicas:     resource.Link("/replicas"),
		Reassignment: resource.Link("/reassignment"),
	}
	if metadata.Leader != kafka.NoBroker {
		shown.Leader = replicaResource(cluster, partition, metadata.Leader).Self()
	}
	return shown
}

func partitionResource(cluster v3.Cluster, partition kafka.TopicPartition) v3.Resource {
	return cluster.Topic(partition.Topic).Partition(partition.Partition)
}
