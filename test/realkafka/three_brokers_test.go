//go:build kafka

package realkafka

import (
	"net/http"
	"testing"
	"time"

	"ackgate/test/helpers/apachekafka"
	"ackgate/test/helpers/ledger"
	"ackgate/test/helpers/proxytest"
)

const partitions = 6

var (
	threeBrokers = apachekafka.Options{Brokers: 3}
	twoInSync    = map[string]string{"min.insync.replicas": "2"}
)

func TestThreeBrokers(t *testing.T) {
	runOn(t, threeBrokers,
		subtest{"ledger", testLedger},
		subtest{"transactions: the cluster's first, and a later replica", testFirstTransaction},
		subtest{"transactions: larger than a batch", testLargeTransaction},
		subtest{"transactions: a stalled coordinator, and too few replicas", testStalledCoordinator},
		subtest{"transactions: exactly once", testExactlyOnce},
		subtest{"transactions: doubles without the check", testDoublesWithoutTheCheck},
		subtest{"transactions: beside the first release", testRollingUpgrade},
		subtest{"consumers: no record is missed", testNoRecordIsMissed},
		subtest{"consumers: polite workers repeat none", testPoliteWorkersRepeatNone},
		subtest{"consumers: committing on delivery misses records", testCommittingOnDeliveryMissesRecords},
		subtest{"consumers: each output is written once", testEachOutputIsWrittenOnce},
		subtest{"two brokers down", testTwoBrokersDown},
		subtest{"topics: PUT sets the minimum of in-sync replicas", testPutSetsTheMinimumOfInSyncReplicas},
		subtest{"a broker changes its address", testNewAddress},
	)
}

const patientDeadline = 15 * time.Second

func testLedger(t *testing.T, kafka *apachekafka.Cluster) {
	const topic = "ledger"
	kafka.CreateTopic(t, topic, partitions, 3, twoInSync)
	proxy := proxytest.Start(t, brokersFlag(kafka), "--log-level=error")
	load := ledger.Start(ledger.Load{
		Seed: 1, URL: func() string { return proxy.URL }, Topic: topic, Partitions: partitions, Acks: "all",
		Callers: 12, MostRecords: 30, Pause: 30 * time.Millisecond,
		Deadlines: []time.Duration{200 * time.Millisecond, 1500 * time.Millisecond, patientDeadline},
	})
	defer load.Stop()
	letTrafficFlow := func() {
		const successes = `ackgate_http_requests_total{code="200"`
		enough := proxy.Metric(successes) + 100
		proxytest.Eventually(t, "writes succeed", func() bool { return proxy.Metric(successes) >= enough })
	}
	// with lets traffic flow while a broker is away, and again after its return.
	with := func(broker int, away, back func(int) error) {
		must(t, away(broker))
		kafka.WaitInSync(t, topic, 2)
		letTrafficFlow()
		must(t, back(broker))
		kafka.WaitInSync(t, topic, 3)
		letTrafficFlow()
	}

	letTrafficFlow()
	with(kafka.Leader(t, topic, 0), kafka.Kill, kafka.Restart)
	with(kafka.Leader(t, topic, 0), kafka.Pause, kafka.Resume)
	for broker := 1; broker <= 3; broker++ {
		with(broker, kafka.Stop, kafka.Restart)
	}
	// Until here one broker at most was away, which a patient caller must not notice.
	patientUntil := time.Now()

	must(t, kafka.Kill(1))
	must(t, kafka.Kill(2))
	kafka.WaitInSync(t, topic, 1)
	proxytest.Eventually(t, "a write is refused", func() bool { return proxy.Metric(`ackgate_http_requests_total{code="503"`) > 0 })
	must(t, kafka.Restart(1))
	must(t, kafka.Restart(2))
	kafka.WaitInSync(t, topic, 3)
	letTrafficFlow()

	load.Stop()
	proxy.WaitMetric("ackgate_buffer_bytes", 0)
	report := load.Audit(t, kafka.Addrs())
	report.WantClean(t)
	if report.Codes["not_enough_replicas"] == 0 || report.Outcomes["unknown"] == 0 {
		t.Errorf("the faults did not bite: %s", report)
	}
	for _, requests := range load.Requests {
		for _, r := range requests {
			if r.Deadline == patientDeadline && r.Status != http.StatusOK && r.Started.Add(r.Took).Before(patientUntil) {
				t.Errorf("a patient caller got %d %s %s", r.Status, r.Code, r.Cause)
			}
		}
	}
}

func testTwoBrokersDown(t *testing.T, kafka *apachekafka.Cluster) {
	kafka.CreateTopic(t, "two-down", 1, 3, twoInSync)
	proxy := proxytest.Start(t, brokersFlag(kafka))
	proxy.Write("two-down", `{"value":0}`).WantOK()

	leader := kafka.Leader(t, "two-down", 0)
	followers := []int{leader%3 + 1, (leader+1)%3 + 1}
	for _, follower := range followers {
		must(t, kafka.Stop(follower))
	}
	kafka.WaitInSync(t, "two-down", 1)
	proxy.Write("two-down?timeout_ms=2000", `{"value":1}`).
		Want(503, "not_enough_replicas", "has 1 of its 3 replicas in sync", "min.insync.replicas is 2").WantOutcomes("not_written")
	proxy.Write("two-down?acks=1", `{"value":2}`).WantOK()

	for _, follower := range followers {
		must(t, kafka.Restart(follower))
	}
	proxy.Write("two-down", `{"value":3}`).WantOK()
	kafka.WaitInSync(t, "two-down", 3)
	proxytest.WantValues(t, kafka.Addrs(), "two-down", "0", "2", "3")
}

func testNewAddress(t *testing.T, kafka *apachekafka.Cluster) {
	kafka.CreateTopic(t, "moving", 1, 1, nil)
	proxy := proxytest.Start(t, brokersFlag(kafka))
	proxy.Write("moving", `{"value":0}`).WantOK()

	only := kafka.Leader(t, "moving", 0)
	must(t, kafka.Stop(only))
	proxy.Write("moving?timeout_ms=1500", `{"value":1}`).Want(504, "expired").WantCause("no_leader")
	must(t, kafka.Relocate(only))
	must(t, kafka.Restart(only))
	proxy.Write("moving", `{"value":2}`).WantOK()
	proxytest.WantValues(t, kafka.Addrs(), "moving", "0", "2")
}
