// Package bench measures the real program. make bench runs it.
package bench

import (
	"testing"

	"ackgate/test/fakekafka"
	"ackgate/test/proxytest"
)

// BenchmarkLargeRequests reports peak memory with default settings, and its
// ratio to that of a proxy that has written one record.
func BenchmarkLargeRequests(b *testing.B) {
	program := proxytest.Build(b)
	small, _ := proxytest.Numbered(100_000, "")
	for _, c := range []struct {
		name, body string
		partitions int
	}{
		{"one record of 5MiB", proxytest.Sized(1, 5<<20, ""), 1},
		{"100000 small records", small, 1},
		{"100000 records of 140B to 100 partitions", proxytest.Sized(100_000, 140, ""), 100},
	} {
		b.Run(c.name, func(b *testing.B) {
			kafka := fakekafka.Start(b, 1)
			kafka.AddTopic("t", c.partitions, "max.message.bytes=6000000")
			proxy := proxytest.StartProcess(b, program, kafka.Flag())
			proxy.Write("t", `{"value":1}`).WantOK()
			idle := proxy.PeakMiB()
			for b.Loop() {
				for range 5 {
					proxy.Write("t", c.body).WantOK()
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(proxy.PeakMiB(), "peak-MiB")
			b.ReportMetric(proxy.PeakMiB()/idle, "times-idle")
		})
	}
}
