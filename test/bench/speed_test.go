package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ackgate/test/bench/report"
)

// contenders are the rows of BenchmarkSpeed. They must include plain.
var contenders = []variant{ackgate, plain, ceiling}

// BenchmarkSpeed compares ackgate with the programs in plain and ceiling, at 1 and at 100 records a
// request. The three take turns. Each turn measures latency at a fixed rate, and then the highest
// rate that wrk can reach.
func BenchmarkSpeed(b *testing.B) {
	brokers, _ := startSink(b, usualLayout)
	panels := []report.Panel{
		compare(b, brokers, usual(1), 2000),
		compare(b, brokers, usual(100), 300),
	}
	if *chartPath != "" {
		caption := fmt.Sprintf("Medians of %d runs of %d s, with the least and greatest. Each group has its own scale.", *rounds, *seconds)
		check(b, os.MkdirAll(filepath.Dir(*chartPath), 0o755))
		check(b, os.WriteFile(*chartPath, report.Chart(caption, panels), 0o644))
	}
}

func compare(b *testing.B, brokers string, w workload, fixedRate int) report.Panel {
	runs := make([][]run, len(contenders))
	p50, p99 := make([]report.Series, len(contenders)), make([]report.Series, len(contenders))
	for round := range *rounds {
		for turn := range contenders {
			// Each round starts with another, so that none always follows the same.
			i := (round + turn) % len(contenders)
			s := contenders[i].start(b, brokers)
			s.warm(w)
			took := s.pace(w, fixedRate, time.Duration(*seconds)*time.Second/2)
			p50[i], p99[i] = append(p50[i], took.Median()), append(p99[i], took.Quantile(0.99))
			wantMore := watchOffsets(b, brokers)
			runs[i] = append(runs[i], s.saturate(w, *seconds))
			if s.program != ceiling.program {
				wantMore(runs[i][round].records)
			}
			s.stop()
		}
	}

	baseline := report.Of(runs[slices.IndexFunc(contenders, func(v variant) bool { return v.name == plain.name })], run.requestRate)
	if float64(fixedRate) > baseline.Median()/2 {
		b.Errorf("%s: the fixed rate of %d is over half the plain proxy's %s, so its latencies are those of a queue", w, fixedRate, baseline)
	}
	table := report.NewTable(fmt.Sprintf("%s, %d connections; latency at %d requests a second. Median (least–greatest) of %d runs of %d s.", w, w.connections, fixedRate, *rounds, *seconds),
		"Server", "Requests/s", "Times plain", "CPU µs/request", "p50 ms", "p99 ms", "Peak MiB")
	panel := report.Panel{Title: fmt.Sprint("Requests a second, ", w)}
	for i, v := range contenders {
		rate := report.Of(runs[i], run.requestRate)
		table.Row(v.name, rate, rate.Over(baseline), report.Of(runs[i], run.cpuMicros), p50[i], p99[i], report.Of(runs[i], run.peakMiB))
		panel.Bars = append(panel.Bars, report.Bar{Label: v.name, Values: rate, Highlight: v.program == ackgate.program})
	}
	show(b, table)
	return panel
}
