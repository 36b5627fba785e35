// Package dialects tests the ways in other than the native JSON body: NDJSON,
// events, raw bytes, and the routes of other proxies.
package dialects

import (
	"fmt"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"ackgate/test/fakekafka"
	"ackgate/test/pki"
	"ackgate/test/proxytest"
)

func TestMain(m *testing.M) {
	// A closing sarama producer can trip its breakers, whose timers cannot be
	// stopped and end by themselves after 10 s.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/eapache/go-resiliency/breaker.(*Breaker).timer"))
}

const (
	plainJSON = "application/json"
	ndjson    = "application/x-ndjson"
	v2JSON    = "application/vnd.kafka.json.v2+json"
	v2Binary  = "application/vnd.kafka.binary.v2+json"
	v2Text    = "application/vnd.kafka.text.v2+json"

	v3Records = "/v3/clusters/c1/topics/t/records"

	always200    = "--compat-always-200"
	strimziStyle = "--compat-style=strimzi"
)

// A rig is two brokers and a proxy, with a topic "t" of one partition and a
// topic "two" of two.
type rig struct {
	*proxytest.Proxy
	t     *testing.T
	kafka *fakekafka.Cluster
}

// start makes the test parallel.
func start(t *testing.T, args ...string) rig {
	t.Helper()
	t.Parallel()
	kafka := fakekafka.Start(t, 2)
	kafka.AddTopic("t", 1)
	kafka.AddTopic("two", 2)
	return rig{proxytest.Start(t, append(args, kafka.Flag())...), t, kafka}
}

func withPolicy(t *testing.T, policy string) string {
	return "--config=" + pki.Mount(t, map[string]string{"config": policy}).Path("config")
}

// oneClient has the key "test", and may write t.
func oneClient(limit string) string {
	return "clients: [{name: a, key_sha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08, topics: [t], " + limit + "}]\n"
}

var asClient = []string{"Authorization", "Bearer test"}

func (r rig) send(path, contentType, body string, headers ...string) *proxytest.Answer {
	r.t.Helper()
	return r.Post(path, body, append([]string{"Content-Type", contentType}, headers...)...)
}

func (r rig) wantValues(topic string, values ...string) {
	r.t.Helper()
	proxytest.WantValues(r.t, r.kafka.Addrs(), topic, values...)
	r.WaitMetric("ackgate_buffer_bytes", 0)
}

// wantLog takes the records of t, written as <key>=<value> name:<header>, with null bare.
func (r rig) wantLog(want ...string) {
	r.t.Helper()
	text := func(data []byte) string {
		if data == nil {
			return "null"
		}
		return "<" + string(data) + ">"
	}
	var got []string
	for _, record := range proxytest.ReadLog(r.t, r.kafka.Addrs(), "t") {
		line := text(record.Key) + "=" + text(record.Value)
		for _, header := range record.Headers {
			line += fmt.Sprintf(" %s:%s", header.Key, text(header.Value))
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the log holds\n%q, want\n%q", got, want)
	}
	r.WaitMetric("ackgate_buffer_bytes", 0)
}
