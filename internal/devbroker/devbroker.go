// Package devbroker runs the embedded, in-memory Kafka behind --dev.
package devbroker

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kfake"
)

// Start runs one broker on a free loopback port. It creates a topic, with the
// given number of partitions, when a client asks for one.
func Start(partitions int) (addresses []string, stop func(), err error) {
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.AllowAutoTopicCreation(),
		kfake.DefaultNumPartitions(partitions),
	)
	if err != nil {
		return nil, nil, fmt.Errorf("starting the embedded broker: %w", err)
	}
	return cluster.ListenAddrs(), cluster.Close, nil
}
