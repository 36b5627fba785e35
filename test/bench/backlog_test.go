//go:build kafka

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"ackgate/test/bench/report"
	"ackgate/test/helpers/apachekafka"
	"ackgate/test/helpers/proxytest"
)

// A pageSize is what a caller asks of each poll.
type pageSize struct {
	name    string
	options []string
}

var (
	defaultPages = pageSize{name: "ackgate, 500 records a poll (the default)"}
	largePages   = pageSize{"ackgate, max_records 20,000 and max_bytes 4MiB", []string{`"max_records":20000`, `"max_bytes":4194304`}}
)

// A drainRun is how one consumer read the backlog. The Java tool has only the rates.
type drainRun struct {
	rates    apachekafka.ConsumerRates
	cpuNanos float64 // of ackgate, for each record of the second half
	peakMiB  float64
}

func (r drainRun) wholeRate() float64      { return r.rates.Whole }
func (r drainRun) secondHalfRate() float64 { return r.rates.SecondHalf }

// BenchmarkBacklog has one caller read a backlog, in turns with kafka-consumer-perf-test. It fails
// if the caller has less than half of that tool's rate with large pages, over the second half.
// docs/performance.md says that this goal is missed on two cores, and why.
//
// The clock starts at the first records, so the group's first rebalance does not count. The second
// half is also timed by itself, because the JVM has compiled the tool's code by then. Like the Java
// tool, the caller counts the records and does not parse them. Each poll commits the records of the
// one before.
func BenchmarkBacklog(b *testing.B) {
	records := 2_000_000 * *seconds
	kafka := startKafka(b, 1)
	kafka.CreateTopic(b, "backlog", usualLayout.partitions, 1, nil)
	fillBacklog(b, kafka, records)
	// The broker is slow until its JVM has compiled the paths of a fetch and of a commit.
	drainBacklog(b, kafka, records, defaultPages)

	var java []drainRun
	runs := map[string][]drainRun{}
	sizes := []pageSize{largePages, defaultPages}
	for range fewRounds() {
		java = append(java, drainRun{rates: kafka.ConsumerPerformance(b, "backlog", records)})
		for _, size := range sizes {
			runs[size.name] = append(runs[size.name], drainBacklog(b, kafka, records, size))
		}
	}

	table := report.NewTable(fmt.Sprintf("One consumer reads %s records from six partitions of Apache Kafka %s. Median (least–greatest) of %d runs.",
		report.Number(float64(records)), apachekafka.Version, fewRounds()),
		"Consumer", "Records/s, whole backlog", "Times the Java tool", "Records/s, second half", "Times the Java tool", "CPU ns/record", "Peak MiB")
	javaWhole := report.Of(java, drainRun.wholeRate)
	javaSecondHalf := report.Of(java, drainRun.secondHalfRate)
	table.Row("kafka-consumer-perf-test", javaWhole, "1.00", javaSecondHalf, "1.00", "", "")
	for _, size := range sizes {
		whole := report.Of(runs[size.name], drainRun.wholeRate)
		secondHalf := report.Of(runs[size.name], drainRun.secondHalfRate)
		cpu := report.Of(runs[size.name], func(r drainRun) float64 { return r.cpuNanos })
		peak := report.Of(runs[size.name], func(r drainRun) float64 { return r.peakMiB })
		ratio := secondHalf.Over(javaSecondHalf)
		table.Row(size.name, whole, whole.Over(javaWhole), secondHalf, ratio, cpu, peak)
		if size.name == largePages.name && ratio.Median() < 0.5 {
			b.Errorf("the caller had %.2f times the rate of kafka-consumer-perf-test over the second half, want 0.5 or more", ratio.Median())
		}
	}
	show(b, table)
}

// fillBacklog writes records with the usual keys and values, in uncompressed batches of up to 64 KiB.
func fillBacklog(b *testing.B, kafka *apachekafka.Cluster, records int) {
	client := proxytest.KafkaClient(b, kafka.Addrs(), kgo.DefaultProduceTopic("backlog"),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(64<<10))
	const distinct = 10_000
	var keys, values [distinct][]byte
	for n := range distinct {
		keys[n] = []byte(key(n))
		values[n] = []byte(value(n, usual(1).valueSize))
	}
	results := kgo.AbortingFirstErrPromise(client)
	for n := range records {
		client.Produce(b.Context(), kgo.KeySliceRecord(keys[n%distinct], values[n%distinct]), results.Promise())
	}
	check(b, results.Err())
}

// drainBacklog reads the whole backlog through a new process. It fails unless exactly the backlog's
// records came, and the group has then committed all of them.
func drainBacklog(b *testing.B, kafka *apachekafka.Cluster, records int, size pageSize) drainRun {
	s := consuming.start(b, kafka.Addrs()[0])
	defer s.stop()
	p := s.newPoller("backlog", "earliest")
	received := 0
	pollUntil := func(wanted int) {
		for received < wanted {
			count, err := p.poll(size.options...)
			check(b, err)
			if count == 0 {
				b.Fatalf("a poll was empty after %d records of %d", received, records)
			}
			received += count
		}
	}

	pollUntil(1)
	inFirstPage := received
	began := time.Now()
	pollUntil(records / 2)
	inSecondHalf := float64(records - received)
	cpuBefore := s.cpu()
	halfway := time.Now()
	pollUntil(records)
	rates := apachekafka.ConsumerRates{
		Whole:      float64(records-inFirstPage) / time.Since(began).Seconds(),
		SecondHalf: inSecondHalf / time.Since(halfway).Seconds(),
	}
	cpu := s.cpu() - cpuBefore

	surplus, err := p.poll(`"wait_ms":0`)
	check(b, err)
	committed := committedRecords(b, kafka, p.group)
	if received+surplus != records || committed != records {
		b.Fatalf("%d records came and %d are committed, want %d", received+surplus, committed, records)
	}
	return drainRun{rates: rates, cpuNanos: float64(cpu.Nanoseconds()) / inSecondHalf, peakMiB: s.peakMiB()}
}

// committedRecords returns the sum of a group's offsets.
func committedRecords(b *testing.B, kafka *apachekafka.Cluster, group string) int {
	offsets, err := kafka.Admin().FetchOffsets(b.Context(), group)
	check(b, err)
	check(b, offsets.Error())
	var sum int64
	for _, offset := range offsets.Sorted() {
		sum += offset.At
	}
	return int(sum)
}
