package reports

import (
	"cmp"
	"maps"
	"slices"

	"ackgate/internal/api"
	v3 "ackgate/internal/api/confluent/v3"
	"ackgate/internal/api/problem"
	"ackgate/internal/consume/coordinator"
	"ackgate/internal/consume/offsets"
	"ackgate/internal/kafka"
)

// groupJSON is the V3ConsumerGroup of openapi-compat.yaml.
type groupJSON struct {
	v3.Object
	GroupID     string  `json:"consumer_group_id"`
	IsSimple    bool    `json:"is_simple"`
	Assignor    string  `json:"partition_assignor"`
	State       string  `json:"state"`
	Type        string  `json:"type"`
	IsMixed     bool    `json:"is_mixed_consumer_group"`
	Coordinator v3.Link `json:"coordinator"`
	Consumers   v3.Link `json:"consumers"`
	LagSummary  v3.Link `json:"lag_summary"`
}

// stateNames has Confluent's name for each of Kafka's states of a group. Any other is UNKNOWN.
var stateNames = map[string]string{
	"Empty":               "EMPTY",
	"PreparingRebalance":  "PREPARING_REBALANCE",
	"CompletingRebalance": "COMPLETING_REBALANCE",
	"Assigning":           "ASSIGNING",
	"Reconciling":         "RECONCILING",
	"Stable":              "STABLE",
}

func (r Routes) listGroups(x *api.Exchange, cluster v3.Cluster) (any, error) {
	descriptions, err := r.Groups.List(x.Context(), cluster.Cluster, x.MayUseGroup)
	if err != nil {
		return nil, err
	}
	var groups []groupJSON
	for _, name := range slices.Sorted(maps.Keys(descriptions)) {
		group, err := newGroupJSON(cluster, name, descriptions[name])
		if err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	return v3.NewList("KafkaConsumerGroupList", cluster.Link("/consumer-groups"), groups), nil
}

func (r Routes) showGroup(x *api.Exchange, cluster v3.Cluster) (any, error) {
	description, err := r.describeGroup(x)
	if err != nil {
		return nil, err
	}
	return newGroupJSON(cluster, x.Group(), description)
}

// describeGroup asks Kafka for the state and the members of the path's group.
func (r Routes) describeGroup(x *api.Exchange) (*coordinator.Description, error) {
	description, err := r.Groups.Describe(x.Context(), x.Group())
	if err != nil {
		return nil, err
	}
	if description.State == coordinator.StateDead {
		return nil, noSuchGroup()
	}
	return description, nil
}

// reportOnGroup is like describeGroup, but also asks for the group's assignments and offsets in the
// topics that pass isVisible.
func (r Routes) reportOnGroup(x *api.Exchange, isVisible offsets.TopicFilter) (*offsets.Report, error) {
	report, err := r.Groups.Report(x.Context(), x.Group(), isVisible)
	if err != nil {
		return nil, err
	}
	if !report.Exists() {
		return nil, noSuchGroup()
	}
	return report, nil
}

// onlyTopic returns the filter that passes one topic. A report on one partition then does not wait
// for the leaders of other topics.
func onlyTopic(name string) offsets.TopicFilter {
	return func(topic string) bool { return topic == name }
}

func noSuchGroup() error {
	return problem.New(problem.NotFound, "Kafka has no consumer group of this name; check it against the list of consumer-groups")
}

func newGroupJSON(cluster v3.Cluster, name string, description *coordinator.Description) (groupJSON, error) {
	broker, isLive := brokerAt(cluster, description.Coordinator)
	if !isLive {
		return groupJSON{}, kafka.Errorf(kafka.Unavailable, "the coordinator of group %q is not yet in Kafka's list of live brokers; ask again", name)
	}
	resource := groupResource(cluster, name)
	return groupJSON{
		Object:      resource.Object("KafkaConsumerGroup"),
		GroupID:     name,
		IsSimple:    description.IsSimple,
		Assignor:    description.Assignor,
		State:       cmp.Or(stateNames[description.State], "UNKNOWN"),
		Type:        typeName(description),
		IsMixed:     description.MayHaveClassicMembers,
		Coordinator: cluster.Broker(broker).Self(),
		Consumers:   resource.Link("/consumers"),
		LagSummary:  resource.Link("/lag-summary"),
	}, nil
}

// brokerAt returns the id of the live broker that has an address.
func brokerAt(cluster v3.Cluster, address string) (id int32, isLive bool) {
	for _, id := range cluster.Brokers {
		if cluster.Locations[id].Address == address {
			return id, true
		}
	}
	return 0, false
}

// typeName returns Confluent's name for the protocol of a group.
func typeName(description *coordinator.Description) string {
	switch {
	case description.State == offsets.StateUnknown:
		return "UNKNOWN"
	case description.UsesNewProtocol:
		return "CONSUMER"
	}
	return "CLASSIC"
}

func groupResource(cluster v3.Cluster, name string) v3.Resource {
	return cluster.Child("consumer-groups", "consumer-group", name)
}
