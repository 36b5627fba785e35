package bench

import (
	"fmt"
	"testing"
	"time"

	"ackgate/test/bench/report"
)

// BenchmarkIdleMemory reports the resident memory of a proxy with no load. Most of that is the
// program's code, which the kernel can drop and read again.
func BenchmarkIdleMemory(b *testing.B) {
	const settle = 500 * time.Millisecond
	brokers, _ := startSink(b, usualLayout)
	var ready, used report.Series
	for range fewRounds() {
		s := ackgate.start(b, brokers)
		time.Sleep(settle)
		ready = append(ready, s.residentMiB())
		callers, hangUp := s.dial(1)
		check(b, callers[0].call(usual(1).requests(s)[0]))
		time.Sleep(settle)
		used = append(used, s.residentMiB())
		hangUp()
		s.stop()
	}
	table := report.NewTable("Idle memory.", "When", "Resident MiB")
	table.Row("Started and ready", ready)
	table.Row("After one write", used)
	show(b, table)
}

// BenchmarkIdleConnections compares a busy load alone and beside 10,000 connections that have made one
// request and stay open. That many need a higher --max-connections than the default. The difference
// in peak memory, divided by their number, is what one idle connection costs.
func BenchmarkIdleConnections(b *testing.B) {
	const idle = 10_000
	brokers, _ := startSink(b, usualLayout)
	w := usual(1)
	var alone, beside []run
	for range fewRounds() {
		alone = append(alone, ackgate.measure(b, brokers, w, fewSeconds()))

		s := ackgate.with("--max-connections=11000").start(b, brokers)
		s.warm(w)
		requests := w.requests(s)
		var callers []*caller
		var hangUps []func()
		// Each calls as it connects, or --header-timeout could close it.
		for i := range idle {
			c, hangUp := s.dial(1)
			callers, hangUps = append(callers, c[0]), append(hangUps, hangUp)
			check(b, c[0].call(requests[i%len(requests)]))
		}
		beside = append(beside, s.saturate(w, fewSeconds()))
		for i, c := range callers {
			if err := c.call(requests[i%len(requests)]); err != nil {
				b.Fatalf("an idle connection did not last the run: %v", err)
			}
			hangUps[i]()
		}
		s.stop()
	}
	table := report.NewTable(fmt.Sprintf("%d busy connections, %s, beside idle ones. Medians of %d runs of %d s.", w.connections, w, fewRounds(), fewSeconds()),
		"Idle connections", "Requests/s", "Times the rate with none", "CPU µs/request", "Peak MiB")
	for i, runs := range [][]run{alone, beside} {
		rate := report.Of(runs, run.requestRate)
		table.Row(i*idle, rate, rate.Over(report.Of(alone, run.requestRate)), report.Of(runs, run.cpuMicros), report.Of(runs, run.peakMiB))
	}
	show(b, table)
}
