// Package keys tests Idempotency-Key, atomic writes and /transactions over real
// HTTP, by what a read_committed consumer then sees. The brokers are healthy.
package keys

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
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
	receipts = "gate_receipts"
	one, two = `{"value":1}`, `{"value":2}`
	ndjson   = "application/x-ndjson"
)

// A rig is a replica, and two brokers with the topics a and b of one partition
// and wide of three.
type rig struct {
	*proxytest.Proxy
	t     *testing.T
	kafka *fakekafka.Cluster
}

// newRig has no replica and no receipts topic yet.
func newRig(t *testing.T) rig {
	t.Helper()
	kafka := fakekafka.Start(t, 2)
	kafka.AddTopic("a", 1)
	kafka.AddTopic("b", 1)
	kafka.AddTopic("wide", 3)
	return rig{t: t, kafka: kafka}
}

// start makes the test parallel.
func start(t *testing.T, args ...string) rig {
	t.Helper()
	t.Parallel()
	r := newRig(t)
	r.kafka.AddTopic(receipts, 3)
	return r.replica(args...)
}

func (r rig) replica(args ...string) rig {
	r.t.Helper()
	r.Proxy = proxytest.Start(r.t, append([]string{r.kafka.Flag(), "--idempotency-topic=" + receipts, "--log-level=debug"}, args...)...)
	r.t.Cleanup(func() { r.WaitMetric("ackgate_buffer_bytes", 0) })
	return r
}

func (r rig) wantCommitted(topic string, values ...string) {
	r.t.Helper()
	proxytest.WantCommitted(r.t, r.kafka.Addrs(), topic, values...)
}

// wantUntouched fails if a topic holds even an aborted record.
func (r rig) wantUntouched(topics ...string) {
	r.t.Helper()
	for _, topic := range topics {
		proxytest.WantValues(r.t, r.kafka.Addrs(), topic)
	}
}

// wantAt checks that each value is committed where its result says. A result
// that names no topic is in the given one.
func (r rig) wantAt(answer *proxytest.Answer, topic string, values ...string) {
	r.t.Helper()
	logs, got := map[string][]*kgo.Record{}, []string{}
	for _, result := range answer.Results {
		if result.Topic != "" {
			topic = result.Topic
		}
		if logs[topic] == nil {
			logs[topic] = proxytest.ReadCommitted(r.t, r.kafka.Addrs(), topic)
		}
		for _, record := range logs[topic] {
			if record.Partition == result.Partition && record.Offset == *result.Offset {
				got = append(got, string(record.Value))
			}
		}
	}
	if !slices.Equal(got, values) {
		r.t.Fatalf("the results point to %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(values))
	}
}

func (r rig) wantFresh(answer *proxytest.Answer) *proxytest.Answer {
	r.t.Helper()
	if answer.WantOK(); answer.Header["Idempotent-Replayed"] != nil {
		r.t.Fatalf("want a first answer, got a replay: %s", answer)
	}
	return answer
}

func (r rig) wantReplay(first, answer *proxytest.Answer) {
	r.t.Helper()
	if header := answer.WantOK().Header.Get("Idempotent-Replayed"); header != "true" || !reflect.DeepEqual(answer.Results, first.Results) {
		r.t.Fatalf("want a replay of %s\ngot Idempotent-Replayed %q and %s", first, header, answer)
	}
}

// key is the header, before any others.
func key(value string, others ...string) []string {
	return append([]string{"Idempotency-Key", value}, others...)
}

func as(client string) []string { return []string{"Authorization", "Bearer key-of-" + client} }

// client is an entry of the clients list, for as(name).
func client(name, members string) string {
	return fmt.Sprintf("  - {name: %s, key_sha256: %x, %s}\n", name, sha256.Sum256([]byte("key-of-"+name)), members)
}

func withClients(t *testing.T, lines ...string) string {
	return "--config=" + pki.Mount(t, map[string]string{"config": "clients:\n" + strings.Join(lines, "")}).Path("config")
}

// transact writes records to the receipts topic as another program would.
func (r rig) transact(end kgo.TransactionEndTry, records ...*kgo.Record) {
	r.t.Helper()
	producer := proxytest.KafkaClient(r.t, r.kafka.Addrs(), kgo.TransactionalID("other"), kgo.DefaultProduceTopic(receipts), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	defer producer.Close()
	err := producer.BeginTransaction()
	if err == nil {
		err = producer.ProduceSync(r.t.Context(), records...).FirstErr()
	}
	if err == nil {
		err = producer.EndTransaction(r.t.Context(), end)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}
