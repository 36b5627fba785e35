package bench

import (
	"fmt"
	"testing"
	"time"

	"ackgate/test/bench/report"
)

const pathDelay = 20 * time.Millisecond

func distant(partitions int) layout {
	return layout{brokers: 3, topics: 1, partitions: partitions, delay: pathDelay}
}

// BenchmarkDelay shows how throughput grows with callers and partitions when three brokers are 20 ms
// away. Under load a request takes about two round trips, because it first waits for the batch ahead
// of it. More partitions help only once one partition's batches are full.
func BenchmarkDelay(b *testing.B) {
	headings := []any{"Callers"}
	var sinks []string
	for _, partitions := range []int{1, 6, 60} {
		brokers, _ := startSink(b, distant(partitions))
		headings, sinks = append(headings, fmt.Sprint("Partitions: ", partitions)), append(sinks, brokers)
	}
	for _, records := range requestSizes {
		w := usual(records)
		table := report.NewTable(fmt.Sprintf("Records a second with %v to three brokers, %s. One run of %d s each.", pathDelay, w, fewSeconds()), headings...)
		for _, w.connections = range []int{1, 16, 64, 256, 1024} {
			row := []any{w.connections}
			for _, brokers := range sinks {
				row = append(row, report.Number(ackgate.measure(b, brokers, w, fewSeconds()).recordRate()))
			}
			table.Row(row...)
		}
		show(b, table)
	}
}

// BenchmarkPoolAndBatch measures each combination of --pool-size and --batch-size, with distant
// brokers. The defaults of those settings rest on it.
//
// A partition takes at most --batch-size or 4,096 records in each round trip. The pool size matters
// little on few cores, because one produce request carries all of a producer's partitions on a broker.
// A larger pool makes more and smaller produce requests, which cost more processor time.
func BenchmarkPoolAndBatch(b *testing.B) {
	partitions := *sweepPartitions
	brokers, _ := startSink(b, distant(partitions))
	w := usual(100)
	w.connections = 256
	batchSizes := []any{"64KiB", "256KiB", "1MiB", "4MiB"}
	table := report.NewTable(fmt.Sprintf("Records a second by `--pool-size` and `--batch-size`, with %v to three brokers, %d partitions, %d callers and %s. One run of %d s each.",
		pathDelay, partitions, w.connections, w, fewSeconds()), append([]any{"Pool size"}, batchSizes...)...)
	for _, pool := range []int{1, 2, 4, 8} {
		row := []any{pool}
		for _, size := range batchSizes {
			r := ackgate.with(fmt.Sprint("--pool-size=", pool), fmt.Sprint("--batch-size=", size)).measure(b, brokers, w, fewSeconds())
			row = append(row, report.Number(r.recordRate()))
		}
		table.Row(row...)
	}
	show(b, table)
}
