//go:build kafka

package bench

import (
	"fmt"
	"testing"

	"ackgate/test/apachekafka"
	"ackgate/test/bench/report"
)

// BenchmarkApacheKafka shows the cost of going through HTTP at all, beside
// Kafka's own producer.
func BenchmarkApacheKafka(b *testing.B) {
	kafka, err := apachekafka.Start(apachekafka.Options{FullSpeed: true, Properties: map[string]string{
		"log.retention.check.interval.ms": "500",
		"log.initial.task.delay.ms":       "0",
	}})
	check(b, err)
	defer kafka.Close()
	// The disk holds at most 6 × (32 + 32) MiB, and half a second of records.
	kafka.CreateTopic(b, "t0", usualLayout.partitions, 1, map[string]string{
		"retention.bytes": fmt.Sprint(32 << 20), "segment.bytes": fmt.Sprint(32 << 20), "file.delete.delay.ms": "0",
	})
	broker := kafka.Addrs()[0]
	// The broker is slow until its JVM has compiled the path of a write.
	for _, records := range requestSizes {
		ackgate.measure(b, broker, usual(records), *seconds)
	}

	table := report.NewTable(fmt.Sprintf("Records a second into one broker of Apache Kafka %s, with six partitions. Median (least–greatest) of %d runs.", apachekafka.Version, fewRounds()),
		"acks", "ackgate, "+usual(1).String(), "ackgate, "+usual(100).String(), "kafka-producer-perf-test")
	for _, acks := range []string{"0", "1", "all"} {
		v := ackgate.with("--default-acks=" + acks)
		if acks == "0" {
			v.outcome = "sent"
		}
		var java report.Series
		rates := map[int]report.Series{}
		for range fewRounds() {
			for _, records := range requestSizes {
				w, s := usual(records), v.start(b, broker)
				s.warm(w)
				wantMore := watchOffsets(b, broker)
				r := s.saturate(w, fewSeconds())
				// At acks=0 records may still be in the proxy's socket.
				wantMore(r.records)
				s.stop()
				rates[records] = append(rates[records], r.recordRate())
			}
			const warmUp = 500_000
			records := 500_000 * fewSeconds()
			wantMore := watchOffsets(b, broker)
			java = append(java, kafka.ProducerPerformance(b, "t0", acks, warmUp, records, usual(1).valueSize))
			if acks == "0" {
				// The tool exits with its writes unconfirmed, so
				// its last records may never arrive.
				wantMore(records)
			} else {
				wantMore(warmUp + records)
			}
		}
		table.Row(acks, rates[1], rates[100], java)
	}
	show(b, table)
}
