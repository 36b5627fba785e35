package once

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/test/fakekafka"
	"ackgate/test/proxytest"
)

func TestOthersWorkWithoutTheReceiptsTopic(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(rig) (undo func()){
		"no leader":        func(r rig) func() { return r.kafka.Depose("receipts") },
		"a stalled leader": func(r rig) func() { return brokerIs(r.kafka, 2, fakekafka.Stalled) },
		"missing": func(r rig) func() {
			if err := r.kafka.DeleteTopic("receipts"); err != nil {
				r.t.Fatal(err)
			}
			r.WaitMetric("ackgate_idempotency_ready", 0)
			return func() {
				r.kafka.AddTopic("receipts", 1)
				r.WaitMetric("ackgate_idempotency_ready", 1)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			undo := fault(r)
			r.wantOutcome(r.both("k", brief, "keyed"), "not_written")
			for _, proxy := range []*proxytest.Proxy{r.Proxy, proxytest.Start(t, r.kafka.Flag(), "--idempotency-topic=receipts")} {
				proxy.Write("a", `{"value_text":"plain"}`).WantOK()
				proxy.Write("b", `{"value_text":"plain"}`).WantOK()
				Post(t, proxy, "", patient, Across("atomic", "a", "b")).WantOK()
			}
			undo()
			r.wantInBoth("plain", "atomic", "plain", "atomic")
		})
	}
}

func brokerIs(kafka *fakekafka.Cluster, broker int, state fakekafka.State) (undo func()) {
	kafka.Brokers[broker].Set(state)
	return func() { kafka.Brokers[broker].Set(fakekafka.Up) }
}

// Plain writes shun a broker that is slow to answer them. A transaction may have
// no other, and waits for it.
func TestTransactionOnSlowBroker(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.kafka.AddTopic("plain", 1)
	r.kafka.Brokers[0].Delay(1200 * time.Millisecond)
	var done atomic.Bool
	var writers sync.WaitGroup
	defer writers.Wait()
	defer done.Store(true)
	for _, acks := range []string{"all", "1"} {
		writers.Go(func() {
			for !done.Load() {
				r.Write("plain?acks="+acks, `{"value":1}`)
			}
		})
		time.Sleep(600 * time.Millisecond)
	}
	r.both("k", patient, "slow").WantOK()
	r.kafka.Brokers[0].Delay(0)
	done.Store(true)
	r.wantInBoth("slow")
}

// Apache Kafka keeps a transactional id busy until every partition of its last
// transaction has taken a marker.
func TestBusyTransactionalIDIsLeftBehind(t *testing.T) {
	t.Parallel()
	r := newRig(t, "--transaction-pool-size=1")
	r.kafka.Fault(kfake.Fault{
		Keys: []kmsg.Key{kmsg.AddPartitionsToTxn, kmsg.InitProducerID}, Err: kerr.ConcurrentTransactions, Count: -1,
		When: func(request kmsg.Request) bool {
			if add, ok := request.(*kmsg.AddPartitionsToTxnRequest); ok {
				return strings.HasSuffix(add.TransactionalID, "-0")
			}
			return strings.HasSuffix(*request.(*kmsg.InitProducerIDRequest).TransactionalID, "-0")
		},
	})
	r.wantInBoth()
	listed, err := kadm.NewClient(proxytest.KafkaClient(t, r.kafka.Addrs())).ListTransactions(t.Context(), nil, nil)
	if err != nil || len(listed) != 2 {
		t.Errorf("want the busy id and one more, got %v (%v)", listed.TransactionalIDs(), err)
	}
}

// More transactions wait for topic b than there are producers, for longer than
// those to topic a are willing to.
func TestSickTopicStarvesNoOther(t *testing.T) {
	t.Parallel()
	const waiting = 40
	for name, fault := range map[string]func(*fakekafka.Cluster) (undo func()){
		"no leader":        func(kafka *fakekafka.Cluster) func() { return kafka.Depose("b") },
		"a stalled leader": func(kafka *fakekafka.Cluster) func() { return brokerIs(kafka, 1, fakekafka.Stalled) },
		"a leader that answers all but writes": func(kafka *fakekafka.Cluster) func() {
			undo := brokerIs(kafka, 1, fakekafka.Mute)
			return func() {
				undo()
				kafka.Brokers[1].DropConnections()
			}
		},
	} {
		withAndWithoutKey(t, name, func(t *testing.T, key string) {
			r := newRig(t)
			keyFor := func(topic string, n int) string {
				if key == "" {
					return ""
				}
				return fmt.Sprint(topic, n)
			}
			undo := fault(r.kafka)
			var answers []func() *proxytest.Answer
			for n := range waiting {
				answers = append(answers, begin(func() *proxytest.Answer { return Post(t, r.Proxy, keyFor("b", n), 3*patient, Across("waited", "b")) }))
			}
			proxytest.Eventually(t, "they all wait", func() bool { return r.Metric("ackgate_buffer_bytes") >= waiting*(256+128) })
			var healthy []*proxytest.Answer
			for n := range 5 {
				healthy = append(healthy, Post(t, r.Proxy, keyFor("a", n), patient, Across("healthy", "a")))
				if healthy[n].Code != "" {
					break
				}
			}
			undo()
			for _, answer := range answers {
				answer().WantOK()
			}
			healthy[len(healthy)-1].WantOK()
			r.WaitMetric("ackgate_buffer_bytes", 0)
			proxytest.WantCommitted(t, r.kafka.Addrs(), "b", append([]string{"first"}, slices.Repeat([]string{"waited"}, waiting)...)...)
		})
	}
}
