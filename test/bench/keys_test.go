//go:build kafka

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ackgate/test/bench/report"
	"ackgate/test/bench/wrk"
	"ackgate/test/helpers/apachekafka"
	"ackgate/test/helpers/proxytest"
)

const (
	receiptsTopic      = "receipts"
	receiptsPartitions = 8
)

// keysOn's limit of keys is also what bounds the receipts topic on disk.
var keysOn = ackgate.with("--idempotency-topic="+receiptsTopic, "--idempotency-max-keys=12000000")

// A kind is a way to write, and what it must cause for each request.
type kind struct {
	variant
	label             string
	transacted, keyed bool
}

var (
	plainWithKeysOff = kind{variant: ackgate, label: "Plain, keys off"}
	plainWithKeysOn  = kind{variant: keysOn, label: "Plain, keys on"}
)

func atomicKind() kind {
	k := kind{variant: keysOn, label: "Atomic", transacted: true}
	k.path = "/topics/{topic}/records?atomic=true"
	return k
}

func keyedKind() kind {
	k := kind{variant: keysOn, label: "Keyed", transacted: true, keyed: true}
	k.headers = []string{"Idempotency-Key: " + wrk.Serial}
	return k
}

// unsharedKind is keyed requests to the release that has a transaction for each.
func unsharedKind() kind {
	k := keyedKind()
	k.commit = proxytest.FirstRelease
	k.label = "Keyed, release " + k.commit
	return k
}

// crowd is the workload that the cost of a key is judged by.
func crowd() workload {
	w := usual(1)
	w.connections = 256
	return w
}

// A keysCluster is Apache Kafka with a receipts topic, after it has been warmed up.
type keysCluster struct {
	brokers     string
	description string
}

func startKeysCluster(b *testing.B, brokers int) keysCluster {
	kafka := startKafka(b, brokers)
	kafka.CreateTopic(b, receiptsTopic, receiptsPartitions, brokers, nil)
	cluster := keysCluster{strings.Join(kafka.Addrs(), ","), "one broker of Apache Kafka " + apachekafka.Version}
	if brokers > 1 {
		cluster.description = fmt.Sprintf("%d brokers of Apache Kafka %s that each hold every partition", brokers, apachekafka.Version)
	}
	// A broker is slow until its JVM has compiled the paths of both kinds of write. The warm-up
	// begins with few callers, because a crowd would wait past its deadlines at cold brokers.
	few := usual(1)
	few.connections = 8
	plainWithKeysOff.measure(b, cluster.brokers, few, *seconds*2*brokers)
	unsharedKind().measure(b, cluster.brokers, few, *seconds*3*brokers)
	keyedKind().measure(b, cluster.brokers, crowd(), *seconds*2*brokers)
	plainWithKeysOff.measure(b, cluster.brokers, crowd(), *seconds*brokers)
	return cluster
}

// BenchmarkKeys shows what an Idempotency-Key or a transaction costs a request, and what the feature
// costs requests that use neither. "Keys on" means that --idempotency-topic is set.
//
// It also measures proxytest.FirstRelease, which has a transaction for each request, so those rows
// show what sharing transactions gains. It runs on one broker and on three, because replication adds
// to each of a transaction's round trips.
func BenchmarkKeys(b *testing.B) {
	b.Run("one broker", func(b *testing.B) {
		cluster := startKeysCluster(b, 1)
		compareKinds(b, cluster, crowd(), 100, plainWithKeysOff, plainWithKeysOn, atomicKind(), keyedKind(), unsharedKind())
		compareKinds(b, cluster, usual(100), 50, plainWithKeysOff, atomicKind(), keyedKind(), unsharedKind())
		compareCallers(b, cluster)
	})
	b.Run("three brokers", func(b *testing.B) {
		cluster := startKeysCluster(b, 3)
		compareKinds(b, cluster, crowd(), 20, plainWithKeysOff, atomicKind(), keyedKind(), unsharedKind())
	})
}

// compareCallers shows how transactions grow with the number of callers.
func compareCallers(b *testing.B, cluster keysCluster) {
	const commits = `ackgate_kafka_transactions_total{end="commit"}`
	table := report.NewTable(fmt.Sprintf("Keyed requests of one record by the number of connections, on %s. One run of %d s.", cluster.description, fewSeconds()),
		"Connections", "Requests/s", "Requests a transaction", "Requests/s of release "+proxytest.FirstRelease)
	for _, connections := range []int{1, 16, 64, 256, 1024} {
		w := usual(1)
		w.connections = connections
		s := keyedKind().ready(b, cluster.brokers, w)
		before := s.admin.Metric(commits)
		shared := keyedKind().saturate(s, cluster.brokers, w, fewSeconds())
		transactions := s.admin.Metric(commits) - before
		s.stop()
		unshared := unsharedKind().measure(b, cluster.brokers, w, fewSeconds())
		table.Row(connections, report.Number(shared.requestRate()), report.Number(shared.handled/transactions), report.Number(unshared.requestRate()))
	}
	show(b, table)
}

// compareKinds takes the first kind as the baseline. It measures latency at a rate so low that
// each request is alone.
func compareKinds(b *testing.B, cluster keysCluster, w workload, fixedRate int, kinds ...kind) {
	runs := make([][]run, len(kinds))
	took := make([]report.Series, len(kinds))
	for round := range fewRounds() {
		for turn := range kinds {
			// Each round starts with another, so that none always follows the same.
			i := (round + turn) % len(kinds)
			s := kinds[i].ready(b, cluster.brokers, w)
			took[i] = append(took[i], s.pace(w, fixedRate, time.Duration(*seconds)*time.Second/2)...)
			runs[i] = append(runs[i], kinds[i].saturate(s, cluster.brokers, w, fewSeconds()))
			s.stop()
		}
	}

	table := report.NewTable(fmt.Sprintf("%s, %d connections, %s. Median (least–greatest) of %d runs of %d s; latency of %d requests, at %d a second.",
		w, w.connections, cluster.description, fewRounds(), fewSeconds(), len(took[0]), fixedRate),
		"Request", "Requests/s", "Times plain", "CPU µs/request", "Lone p50 ms", "Lone p99 ms")
	for i, k := range kinds {
		rate := report.Of(runs[i], run.requestRate)
		if float64(fixedRate) > rate.Median()/2 {
			b.Errorf("%s, %s: the fixed rate of %d is over half of %s, so the latencies are those of a queue", k.label, w, fixedRate, rate)
		}
		table.Row(k.label, rate, rate.Over(report.Of(runs[0], run.requestRate)), report.Of(runs[i], run.cpuMicros),
			report.Number(took[i].Median()), report.Number(took[i].Quantile(0.99)))
	}
	show(b, table)
}

// ready returns a new process that has read the keys of earlier runs. It is warmed
// on every connection, since transactional producers are made on demand.
func (k kind) ready(b *testing.B, broker string, w workload) *server {
	s := k.start(b, broker)
	if len(k.flags) > 0 {
		s.admin.WaitMetric("ackgate_idempotency_ready", 1)
	}
	s.warmWith(w, w.connections)
	return s
}

func (k kind) measure(b *testing.B, broker string, w workload, seconds int) run {
	s := k.ready(b, broker, w)
	defer s.stop()
	return k.saturate(s, broker, w, seconds)
}

// saturate also fails unless the requests were of this kind.
func (k kind) saturate(s *server, broker string, w workload, seconds int) run {
	const committed = `ackgate_transactions_total{outcome="written"}`
	committedBefore, wantMore := s.admin.Metric(committed), watchOffsets(s.b, broker)
	var keysBefore int
	if k.keyed {
		keysBefore = s.keys()
	}
	r := s.saturate(w, seconds)
	wantMore(r.records)
	more := int(s.admin.Metric(committed) - committedBefore)
	if k.transacted && more < r.requests || !k.transacted && more > 0 {
		s.b.Fatalf("%s: of %d requests, %d were committed in transactions", k.label, r.requests, more)
	}
	if k.keyed {
		proxytest.Eventually(s.b, "every request has left a key", func() bool { return s.keys()-keysBefore >= r.requests })
	}
	return r
}

// keys is the size of the index.
func (s *server) keys() int { return int(s.admin.Metric("ackgate_idempotency_keys ")) }
