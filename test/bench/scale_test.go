package bench

import (
	"fmt"
	"testing"

	"ackgate/test/bench/report"
)

// BenchmarkScale multiplies one dimension of the load by ten at a time, and reports what that costs
// in processor time and memory. If cost grows in step with size, no ratio is much above ten.
//
// A record costs a little more in a request of 10,000, because such a request outgrows the
// processor's caches and causes more garbage collection.
func BenchmarkScale(b *testing.B) {
	type point struct {
		workload
		partitions int
	}
	dimensions := []struct {
		name        string
		usual, many point
	}{
		// {connections, records, value size, topics}, partitions
		{"Connections, 64 to 640, 1 record a request", point{usual(1), 6}, point{workload{640, 1, 200, 1}, 6}},
		{"Records, 100 to 1,000", point{usual(100), 6}, point{workload{64, 1000, 200, 1}, 6}},
		// 64 of the larger requests would not fit the default buffer.
		{"Records, 1,000 to 10,000, 8 connections", point{workload{8, 1000, 200, 1}, 6}, point{workload{8, 10_000, 200, 1}, 6}},
		{"Value, 200 B to 2 kB", point{usual(100), 6}, point{workload{64, 100, 2000, 1}, 6}},
		{"Topics, 10 to 100", point{workload{64, 100, 200, 10}, 6}, point{workload{64, 100, 200, 100}, 6}},
		{"Partitions, 6 to 60", point{usual(100), 6}, point{usual(100), 60}},
		{"Partitions, 60 to 600", point{usual(100), 60}, point{usual(100), 600}},
	}
	runs := map[point][]run{}
	lasting := fewSeconds()
	for round := range fewRounds() {
		for _, d := range dimensions {
			for _, p := range []point{d.usual, d.many} {
				if len(runs[p]) == round {
					brokers, stop := startSink(b, layout{brokers: 1, topics: p.topics, partitions: p.partitions})
					runs[p] = append(runs[p], ackgate.measure(b, brokers, p.workload, lasting))
					stop()
				}
			}
		}
	}

	table := report.NewTable(fmt.Sprintf("Ten times the size, from 64 connections, 100 records of 200 B and one topic of six partitions. Medians of %d runs of %d s.", fewRounds(), lasting),
		"What grows", "CPU µs/request", "Times", "Peak MiB", "Times")
	for _, d := range dimensions {
		row := []any{d.name}
		for _, quantity := range []func(run) float64{run.cpuMicros, run.peakMiB} {
			from, to := report.Of(runs[d.usual], quantity), report.Of(runs[d.many], quantity)
			row = append(row, report.Number(from.Median())+" to "+report.Number(to.Median()), to.Over(from))
		}
		table.Row(row...)
	}
	show(b, table)
}
