package bench

import (
	"testing"
	"time"

	"ackgate/test/bench/report"
	"ackgate/test/helpers/flood"
	"ackgate/test/helpers/proxytest"
)

// overloadMemoryLimitMiB is the memory that the proxy must stay under in any flood.
const overloadMemoryLimitMiB = 256

// BenchmarkOverload runs each flood at its full size for 6 s, against default settings. Beside it,
// steady callers send 1 and 100 records ten times a second. It reports their latency and the proxy's
// peak memory, and fails if a steady caller fails or the memory reaches the limit.
func BenchmarkOverload(b *testing.B) {
	program := proxytest.Build(b)
	table := report.NewTable("Steady callers beside each flood. The p95 is that of the caller with the highest.",
		"Flood", "Flood's callers", "Steady caller", "p95, ms", "Times its p95 before", "Failures", "Peak MiB")
	for _, scenario := range flood.Scenarios() {
		b.Run(scenario.Name, func(b *testing.B) {
			plan := flood.Plan{Size: scenario.Full, RoundsBefore: 20, Duration: 6 * time.Second}
			result := scenario.Run(b, program, plan)
			peak := result.Proxy.PeakMiB()
			slowest := slowestCaller(result.Latencies())
			during := p95Milliseconds(slowest.During)
			before := p95Milliseconds(slowest.Before)
			table.Row(scenario.Name, plan.Size.Callers, slowest.Caller,
				report.Number(during), report.Number(during/before), result.Failures(), report.Number(peak))
			b.ReportMetric(0, "ns/op")

			result.WantFloodTookHold(b)
			result.WantNoFailures(b)
			if peak >= overloadMemoryLimitMiB {
				b.Errorf("the peak memory was %.0f MiB; want under %d", peak, overloadMemoryLimitMiB)
			}
		})
	}
	show(b, table)
}

// slowestCaller returns the caller with the highest p95 during the flood. Callers
// are not pooled, because one that is held up makes few requests, and would hardly
// move a shared p95.
func slowestCaller(callers []flood.Latencies) flood.Latencies {
	slowest := callers[0]
	for _, caller := range callers[1:] {
		if p95Milliseconds(caller.During) > p95Milliseconds(slowest.During) {
			slowest = caller
		}
	}
	return slowest
}

func p95Milliseconds(latencies []time.Duration) float64 {
	milliseconds := report.Of(latencies, func(latency time.Duration) float64 { return latency.Seconds() * 1000 })
	return milliseconds.Quantile(0.95)
}
