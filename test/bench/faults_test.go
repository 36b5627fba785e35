package bench

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/ledger"
	"ackgate/test/helpers/proxytest"
)

// A sample is what one group of callers saw.
type sample struct {
	mu    sync.Mutex
	times []time.Duration
	codes map[string]int // "" for success
}

// load has callers write a body for a while, each with a pause between requests.
func load(proxy *proxytest.Process, target, body string, callers int, pause, lasting time.Duration) (wait func() *sample) {
	s, end := &sample{codes: map[string]int{}}, time.Now().Add(lasting)
	var running sync.WaitGroup
	for range callers {
		running.Go(func() {
			for ; time.Now().Before(end); time.Sleep(pause) {
				answer := proxy.Write(target, body)
				if answer.Status == 0 {
					answer.Code = "no answer"
				}
				s.mu.Lock()
				s.times = append(s.times, answer.Took)
				s.codes[answer.Code]++
				s.mu.Unlock()
			}
		})
	}
	return func() *sample {
		running.Wait()
		slices.Sort(s.times)
		return s
	}
}

func (s *sample) p95() float64 { return s.times[len(s.times)*95/100].Seconds() * 1000 }

// BenchmarkIsolation compares healthy callers' p95 latency with and without 64 other callers, which
// each send 1 MB to a partition that cannot be written, 10 times a second at most. The healthy callers
// send one small record or a body of 4 MB. It fails if any of their requests fails.
func BenchmarkIsolation(b *testing.B) {
	program := proxytest.Build(b)
	stall := func(kafka *fakekafka.Cluster) { kafka.Brokers[1].Set(fakekafka.Stalled) }
	for _, c := range []struct {
		name, healthy string
		fault         func(*fakekafka.Cluster)
	}{
		{"stalled broker", "well", stall},
		{"leaderless topic", "well", func(kafka *fakekafka.Cluster) { kafka.Depose("sick") }},
		{"stalled broker under the same topic", "sick", stall},
	} {
		b.Run(c.name, func(b *testing.B) {
			kafka := fakekafka.Start(b, 3, blackhole)
			kafka.AddTopic("well", 1)
			kafka.AddTopic("sick", 2)
			proxy := proxytest.StartProcess(b, program, kafka.Flag())
			proxy.Write("sick", `{"value":0,"partition":1}`).WantOK()
			healthy := func(lasting time.Duration) (small, large *sample) {
				waitSmall := load(proxy, c.healthy, `{"value":1,"partition":0}`, 4, 5*time.Millisecond, lasting)
				waitLarge := load(proxy, c.healthy, proxytest.Sized(8, 500_000, `"partition":0`), 1, 50*time.Millisecond, lasting)
				return waitSmall(), waitLarge()
			}
			calmSmall, calmLarge := healthy(3 * time.Second)

			c.fault(kafka)
			waitSick := load(proxy, "sick?timeout_ms=3000", proxytest.Sized(10, 100_000, `"partition":1`), 64, 100*time.Millisecond, 8*time.Second)
			small, large := healthy(8 * time.Second)
			if sick := waitSick(); sick.codes["buffer_full"] == 0 {
				b.Errorf("the sick traffic did not fill its share: %v", sick.codes)
			}
			if small.codes[""] != len(small.times) || large.codes[""] != len(large.times) {
				b.Errorf("healthy callers failed: %v %v", small.codes, large.codes)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(small.p95(), "small-p95-ms")
			b.ReportMetric(small.p95()/calmSmall.p95(), "small-times-calm")
			b.ReportMetric(large.p95(), "4MB-p95-ms")
			b.ReportMetric(large.p95()/calmLarge.p95(), "4MB-times-calm")
		})
	}
}

// BenchmarkOutage runs five outages of 3 to 4 s, with 20 callers whose deadlines are 100 and 300 ms.
// The brokers are killed, frozen ("stalled") or drop every request ("unplugged"). It reports how far
// past its deadline the latest answer came, the share of records that were known not to be written,
// and the slowest first write after the brokers' return.
func BenchmarkOutage(b *testing.B) {
	program := proxytest.Build(b)
	for _, c := range []struct {
		name  string
		state fakekafka.State
	}{{"killed", fakekafka.Killed}, {"stalled", fakekafka.Stalled}, {"unplugged", fakekafka.Unplugged}} {
		b.Run(c.name, func(b *testing.B) {
			kafka := fakekafka.Start(b, 3, blackhole)
			kafka.AddTopic("t", 6)
			proxy := proxytest.StartProcess(b, program, kafka.Flag())
			everyPartition := proxytest.Sized(6, 1, "")
			proxy.Write("t", everyPartition).WantOK()

			var requests [][]ledger.Request
			var slowestReturn time.Duration
			for round := range 5 {
				kafka.SetAll(c.state)
				callers := ledger.Start(ledger.Load{
					URL: func() string { return proxy.URL }, Topic: "t", Partitions: 6, Acks: "all",
					Callers: 20, MostRecords: 10, Deadlines: []time.Duration{100 * time.Millisecond, 300 * time.Millisecond},
				})
				// Each return meets the proxy's timers in another phase.
				time.Sleep(3*time.Second + time.Duration(round)*330*time.Millisecond)
				callers.Stop()
				requests = append(requests, callers.Requests...)
				kafka.SetAll(fakekafka.Up)
				answer := proxy.Write("t", strings.ReplaceAll(`[{@0},{@1},{@2},{@3},{@4},{@5}]`, "@", `"value":0,"partition":`)).Want(http.StatusOK, "")
				slowestReturn = max(slowestReturn, answer.Took)
			}
			report := ledger.Compare(requests, nil)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(report.MostLate.Seconds()*1000, "most-late-ms")
			b.ReportMetric(100*float64(report.Outcomes["not_written"])/float64(report.Records), "not_written-%")
			b.ReportMetric(slowestReturn.Seconds(), "slowest-return-s")
		})
	}
}
