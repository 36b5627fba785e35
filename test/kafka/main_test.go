//go:build kafka

// Package kafka tests the proxy against Apache Kafka. make test-kafka runs it.
package kafka

import (
	"strings"
	"testing"

	"ackgate/test/apachekafka"
)

func startKafka(t *testing.T, options apachekafka.Options) *apachekafka.Cluster {
	t.Helper()
	kafka, err := apachekafka.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(kafka.Close)
	return kafka
}

func brokersFlag(kafka *apachekafka.Cluster) string {
	return "--brokers=" + strings.Join(kafka.Addrs(), ",")
}
