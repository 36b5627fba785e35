// Package e2e tests the proxy as its users meet it: over HTTP, with a healthy
// broker behind it.
package e2e

import (
	"testing"

	"go.uber.org/goleak"

	"ackgate/test/fakekafka"
	"ackgate/test/proxytest"
)

// Every proxy that a test started must have left no goroutine behind.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// start returns one broker, with a topic "t" of one partition, and a proxy.
func start(t *testing.T, args ...string) (*fakekafka.Cluster, *proxytest.Proxy) {
	t.Helper()
	kafka := fakekafka.Start(t, 1)
	kafka.AddTopic("t", 1)
	return kafka, proxytest.Start(t, append(args, kafka.Flag())...)
}
