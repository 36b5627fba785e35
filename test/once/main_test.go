package once

import (
	"net/http"
	"testing"
	"time"

	"go.uber.org/goleak"

	"ackgate/test/fakekafka"
	"ackgate/test/proxytest"
)

func TestMain(m *testing.M) {
	// A closing sarama producer can trip its breakers, whose timers cannot be
	// stopped and end by themselves after 10 s.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/eapache/go-resiliency/breaker.(*Breaker).timer"))
}

// The deadlines of a request that is to fail, and of one that is not.
const brief, patient = 1500 * time.Millisecond, proxytest.Patience

// A rig is three brokers and a proxy. Its topics "a", "b" and "receipts" have one
// partition each, led by brokers 0, 1 and 2. A transaction has put "first" in a and b.
// Neither an attempt nor a transaction times out while a test is patient.
type rig struct {
	*proxytest.Proxy
	t     *testing.T
	kafka *fakekafka.Cluster
}

func newRig(t *testing.T, args ...string) rig {
	t.Helper()
	kafka := fakekafka.Start(t, 3)
	for broker, topic := range []string{"a", "b", "receipts"} {
		kafka.AddTopic(topic, 1, "min.insync.replicas=2")
		kafka.MoveLeader(topic, 0, broker)
	}
	common := []string{kafka.Flag(), "--idempotency-topic=receipts", "--request-timeout=1m", "--transaction-timeout=5m"}
	r := rig{proxytest.Start(t, append(common, args...)...), t, kafka}
	r.both("first", patient, "first").WantOK()
	return r
}

// both sends a value to both topics.
func (r rig) both(key string, deadline time.Duration, value string) *proxytest.Answer {
	r.t.Helper()
	return Post(r.t, r.Proxy, key, deadline, Across(value, "a", "b"))
}

// begin starts a call, and returns the function that waits for its answer.
func begin(call func() *proxytest.Answer) func() *proxytest.Answer {
	answer := make(chan *proxytest.Answer, 1)
	go func() { answer <- call() }()
	return func() *proxytest.Answer { return <-answer }
}

// wantInBoth commits "last", and wants these values between "first" and that.
func (r rig) wantInBoth(values ...string) {
	r.t.Helper()
	r.both("last", patient, "last").WantOK()
	r.WaitMetric("ackgate_buffer_bytes", 0)
	for _, topic := range []string{"a", "b"} {
		proxytest.WantCommitted(r.t, r.kafka.Addrs(), topic, append(append([]string{"first"}, values...), "last")...)
	}
}

func (r rig) wantOutcome(answer *proxytest.Answer, outcome string) *proxytest.Answer {
	r.t.Helper()
	if answer.Status == http.StatusOK || answer.Outcome != outcome {
		r.t.Fatalf("want the outcome %s, got %s", outcome, answer)
	}
	for _, result := range answer.Results {
		if result.Outcome != outcome || result.Offset != nil {
			r.t.Fatalf("want every record %s and without an offset, got %s", outcome, answer)
		}
	}
	return answer
}

// withAndWithoutKey runs a test twice, side by side.
func withAndWithoutKey(t *testing.T, name string, test func(t *testing.T, key string)) {
	for kind, key := range map[string]string{"keyed": "k", "keyless": ""} {
		t.Run(name+", "+kind, func(t *testing.T) {
			t.Parallel()
			test(t, key)
		})
	}
}
