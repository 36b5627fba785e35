package reports

import (
	"net"
	"slices"
	"strconv"

	"ackgate/internal/api"
	v3 "ackgate/internal/api/confluent/v3"
	"ackgate/internal/api/problem"
)

// brokerJSON is the V3Broker of openapi-compat.yaml.
type brokerJSON struct {
	v3.Object
	BrokerID          int32   `json:"broker_id"`
	Host              string  `json:"host"`
	Port              int     `json:"port"`
	Rack              *string `json:"rack"`
	Configs           v3.Link `json:"configs"`
	PartitionReplicas v3.Link `json:"partition_replicas"`
}

func listBrokers(_ *api.Exchange, cluster v3.Cluster) (any, error) {
	var brokers []brokerJSON
	for _, id := range cluster.Brokers {
		brokers = append(brokers, newBrokerJSON(cluster, id))
	}
	return v3.NewList("KafkaBrokerList", cluster.Link("/brokers"), brokers), nil
}

func showBroker(x *api.Exchange, cluster v3.Cluster) (any, error) {
	id, err := findBroker(x, cluster)
	if err != nil {
		return nil, err
	}
	return newBrokerJSON(cluster, id), nil
}

// findBroker returns the id of the broker that the path names. Kafka's metadata has only the live
// brokers, so one that is down gets a 404 too.
func findBroker(x *api.Exchange, cluster v3.Cluster) (int32, error) {
	id, err := pathNumber(x, "broker")
	if err != nil {
		return 0, err
	}
	if !slices.Contains(cluster.Brokers, id) {
		return 0, problem.New(problem.NotFound, "broker %d is down or does not exist; the live brokers are %v", id, cluster.Brokers)
	}
	return id, nil
}

func newBrokerJSON(cluster v3.Cluster, id int32) brokerJSON {
	location := cluster.Locations[id]
	// sarama has joined the address from a host and a number, so neither call fails.
	host, portText, _ := net.SplitHostPort(location.Address)
	port, _ := strconv.Atoi(portText)

	resource := cluster.Broker(id)
	shown := brokerJSON{
		Object:            resource.Object("KafkaBroker"),
		BrokerID:          id,
		Host:              host,
		Port:              port,
		Configs:           resource.Link("/configs"),
		PartitionReplicas: resource.Link("/partition-replicas"),
	}
	if location.Rack != "" {
		shown.Rack = &location.Rack
	}
	return shown
}
