package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/proxytest"
)

// blackhole keeps the brokers from storing what they acknowledge.
var blackhole = kfake.BlackholeProduce()

// BenchmarkLargeRequests sends each large body five times. It reports the peak resident memory, and
// its ratio to that of a proxy that has written one record.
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
			reportPeak(b, proxy, idle)
		})
	}
}

// BenchmarkFloodAtStalledBrokers has 200 callers send large bodies for 8 s while all three brokers are
// stalled. It reports the peak resident memory, and its ratio to that before the flood.
func BenchmarkFloodAtStalledBrokers(b *testing.B) {
	program := proxytest.Build(b)
	for _, c := range []struct {
		name, body string
		topics     int
	}{
		{"4MB in 8 records", proxytest.Sized(8, 500_000, ""), 1},
		{"4MB in 8 records to 10 topics", proxytest.Sized(8, 500_000, ""), 10},
		{"15MB in 30 records to 10 topics", proxytest.Sized(30, 500_000, ""), 10},
		{"3MB in 50000 records to 10 topics", proxytest.Sized(50_000, 40, ""), 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			kafka := fakekafka.Start(b, 3, blackhole)
			proxy := proxytest.StartProcess(b, program, kafka.Flag())
			for topic := range c.topics {
				kafka.AddTopic(fmt.Sprint(topic), 6)
				proxy.Write(fmt.Sprint(topic), proxytest.Sized(6, 1, "")).WantOK()
			}
			idle := proxy.PeakMiB()

			kafka.SetAll(fakekafka.Stalled)
			var waits []func() *sample
			for topic := range c.topics {
				waits = append(waits, load(proxy, fmt.Sprint(topic, "?timeout_ms=3000"), c.body, 200/c.topics, 0, 8*time.Second))
			}
			for _, wait := range waits {
				if s := wait(); s.codes["buffer_full"] == 0 || s.codes["buffer_full"]+s.codes["expired"]+s.codes["timeout"] != len(s.times) {
					b.Errorf("the callers got %v", s.codes)
				}
			}
			proxy.WaitMetric("ackgate_buffer_bytes", 0)
			reportPeak(b, proxy, idle)
		})
	}
}

func reportPeak(b *testing.B, proxy *proxytest.Process, idle float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(proxy.PeakMiB(), "peak-MiB")
	b.ReportMetric(proxy.PeakMiB()/idle, "times-idle")
}
