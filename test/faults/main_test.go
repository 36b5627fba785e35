// Package faults tests the proxy's promises while kfake brokers fail.
package faults

import (
	"testing"

	"go.uber.org/goleak"

	"ackgate/test/fakekafka"
	"ackgate/test/proxytest"
)

func TestMain(m *testing.M) {
	// A closing sarama producer can trip its breakers, whose timers cannot be
	// stopped and end by themselves after 10 s.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/eapache/go-resiliency/breaker.(*Breaker).timer"))
}

// A rig is three brokers and a proxy. Its topic "t" has one partition, led by
// broker 0, and holds the value 0, which the proxy wrote.
type rig struct {
	*proxytest.Proxy
	t     *testing.T
	kafka *fakekafka.Cluster
}

func newRig(t *testing.T, args ...string) rig {
	t.Helper()
	kafka := fakekafka.Start(t, 3)
	kafka.AddTopic("t", 1, "min.insync.replicas=2")
	r := rig{proxytest.Start(t, append(args, kafka.Flag())...), t, kafka}
	r.Write("t", `{"value":0}`).WantOK()
	return r
}

func (r rig) wantLog(values ...string) {
	r.t.Helper()
	proxytest.WantValues(r.t, r.kafka.Addrs(), "t", values...)
}

// begin starts a write, and returns the function that waits for its answer.
func (r rig) begin(target, body string) func() *proxytest.Answer {
	answer := make(chan *proxytest.Answer, 1)
	go func() { answer <- r.Write(target, body) }()
	return func() *proxytest.Answer { return <-answer }
}

// waitStored waits until partition 0 holds this many records.
func (r rig) waitStored(topic string, records int64) {
	r.t.Helper()
	proxytest.Eventually(r.t, "the records are stored", func() bool { return r.kafka.PartitionInfo(topic, 0).HighWatermark >= records })
}

func (r rig) waitQueued(bytes float64) {
	r.t.Helper()
	proxytest.Eventually(r.t, "the records are queued", func() bool { return r.Metric("ackgate_buffer_bytes") >= bytes })
}
