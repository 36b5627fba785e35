package reports

import (
	"ackgate/internal/api"
	v3 "ackgate/internal/api/confluent/v3"
	"ackgate/internal/api/problem"
	"ackgate/internal/consume/coordinator"
	"ackgate/internal/consume/offsets"
	"ackgate/internal/kafka"
)

// Confluent's API calls a member of a group a consumer.

// consumerIDs are the members that name a consumer.
type consumerIDs struct {
	ConsumerID string  `json:"consumer_id"`
	InstanceID *string `json:"instance_id"`
	ClientID   string  `json:"client_id"`
}

// consumerJSON is the V3Consumer of openapi-compat.yaml.
type consumerJSON struct {
	v3.Object
	GroupID string `json:"consumer_group_id"`
	consumerIDs
	Assignments v3.Link `json:"assignments"`
}

// assignmentJSON is the V3Assignment of openapi-compat.yaml.
type assignmentJSON struct {
	v3.Object
	GroupID    string `json:"consumer_group_id"`
	ConsumerID string `json:"consumer_id"`
	partitionIDs
	PartitionLink v3.Link `json:"partition"`
	Lag           v3.Link `json:"lag"`
}

func (r Routes) listConsumers(x *api.Exchange, cluster v3.Cluster) (any, error) {
	description, err := r.describeGroup(x)
	if err != nil {
		return nil, err
	}
	if description.State == offsets.StateUnknown {
		return nil, membersAreUnknown()
	}
	var consumers []consumerJSON
	for _, member := range description.Members {
		consumers = append(consumers, newConsumerJSON(cluster, x.Group(), member))
	}
	return v3.NewList("KafkaConsumerList", groupResource(cluster, x.Group()).Link("/consumers"), consumers), nil
}

func (r Routes) showConsumer(x *api.Exchange, cluster v3.Cluster) (any, error) {
	description, err := r.describeGroup(x)
	if err != nil {
		return nil, err
	}
	member, err := findMember(x, description)
	if err != nil {
		return nil, err
	}
	return newConsumerJSON(cluster, x.Group(), member), nil
}

// listAssignments lists a member's partitions in the topics that the caller may consume.
func (r Routes) listAssignments(x *api.Exchange, cluster v3.Cluster) (any, error) {
	report, err := r.reportOnGroup(x, x.ReadableTopics())
	if err != nil {
		return nil, err
	}
	member, err := findMember(x, &report.Description)
	if err != nil {
		return nil, err
	}
	// Unlike the member's own list, the report's has no partitions of deleted topics.
	var assignments []assignmentJSON
	for _, partition := range report.Partitions {
		if partition.MemberID == member.ID {
			assignments = append(assignments, newAssignmentJSON(cluster, x.Group(), member.ID, partition.TopicPartition))
		}
	}
	return v3.NewList("KafkaConsumerAssignmentList", consumerResource(cluster, x.Group(), member.ID).Link("/assignments"), assignments), nil
}

func (r Routes) showAssignment(x *api.Exchange, cluster v3.Cluster) (any, error) {
	asked, err := pathGroupPartition(x)
	if err != nil {
		return nil, err
	}
	report, err := r.reportOnGroup(x, onlyTopic(asked.Topic))
	if err != nil {
		return nil, err
	}
	member, err := findMember(x, &report.Description)
	if err != nil {
		return nil, err
	}
	for _, partition := range report.Partitions {
		if partition.TopicPartition == asked && partition.MemberID == member.ID {
			return newAssignmentJSON(cluster, x.Group(), member.ID, asked), nil
		}
	}
	return nil, problem.New(problem.NotFound, "%s is not assigned to this consumer; check the list of its assignments", asked)
}

// findMember returns the member that the path's {consumer} names.
func findMember(x *api.Exchange, description *coordinator.Description) (coordinator.Member, error) {
	if description.State == offsets.StateUnknown {
		return coordinator.Member{}, membersAreUnknown()
	}
	id := x.PathParameter("consumer")
	for _, member := range description.Members {
		if member.ID == id {
			return member, nil
		}
	}
	return coordinator.Member{}, problem.New(problem.NotFound, "the group has no consumer with this id at present; check the list of its consumers")
}

// membersAreUnknown refuses a question about the members of a group that Kafka does not describe.
// An empty list or a 404 would say that the group has none, which may be false.
func membersAreUnknown() error {
	return notImplemented("Kafka does not show this proxy the members of this group; if they have group.protocol=consumer, remove --kafka-version, or set it to 3.7.0 or later")
}

func newConsumerJSON(cluster v3.Cluster, group string, member coordinator.Member) consumerJSON {
	resource := consumerResource(cluster, group, member.ID)
	return consumerJSON{
		Object:      resource.Object("KafkaConsumer"),
		GroupID:     group,
		consumerIDs: idsOf(member),
		Assignments: resource.Link("/assignments"),
	}
}

func newAssignmentJSON(cluster v3.Cluster, group, memberID string, partition kafka.TopicPartition) assignmentJSON {
	ofTopic := consumerResource(cluster, group, memberID).Child("assignments", "assignment", partition.Topic)
	return assignmentJSON{
		Object:        ofTopic.Partition(partition.Partition).Object("KafkaConsumerAssignment"),
		GroupID:       group,
		ConsumerID:    memberID,
		partitionIDs:  partitionIDs(partition),
		PartitionLink: partitionResource(cluster, partition).Self(),
		Lag:           lagResource(cluster, group, partition).Self(),
	}
}

func idsOf(member coordinator.Member) consumerIDs {
	return consumerIDs{ConsumerID: member.ID, InstanceID: member.InstanceID, ClientID: member.ClientID}
}

func consumerResource(cluster v3.Cluster, group, memberID string) v3.Resource {
	return groupResource(cluster, group).Child("consumers", "consumer", memberID)
}
