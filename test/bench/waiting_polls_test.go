//go:build kafka

package bench

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"ackgate/test/bench/report"
	"ackgate/test/helpers/apachekafka"
	"ackgate/test/helpers/proxytest"
)

// joinsAtOnce is how many groups make their first poll at the same time. It is the same for any number
// of groups, because each join in progress has a connection to the broker, up to a limit of 64.
const joinsAtOnce = 16

// A waitingRun is what a process did while polls waited in it.
type waitingRun struct {
	connections  int     // to the broker
	idleCores    float64 // while nothing was written
	otherP99     float64 // from a write to another topic until its poll's answer, in ms
	allAnswersMs float64 // from one write until every waiting poll had its record
	peakMiB      float64
}

// BenchmarkWaitingPolls has many groups wait for one topic, each with one poll on a connection of its
// own. While they wait, it measures BenchmarkPollLatency's latency on another topic. Then it writes one
// record, which every poll must return.
//
// It fails if the proxy outgrows the chart's default pod, or if its connections to the broker grow
// with the polls. Those are counted in the kernel's list, so they include the ones for writes and metadata.
func BenchmarkWaitingPolls(b *testing.B) {
	kafka := startKafka(b, 1)
	kafka.CreateTopic(b, "quiet", usualLayout.partitions, 1, nil)
	warming := consuming.start(b, kafka.Addrs()[0])
	warmBrokerForPolls(warming)
	warming.stop()

	table := report.NewTable(fmt.Sprintf("Polls that wait for six partitions of Apache Kafka %s, each in a group of its own. One run each.", apachekafka.Version),
		"Waiting polls", "Broker connections", "Peak MiB", "Cores used while they wait", "Another topic's p99 ms", "One record reaches all, ms")
	runs := map[int]waitingRun{}
	for _, polls := range []int{20, 200, 2000} {
		r := measureWaitingPolls(b, kafka.Addrs()[0], polls)
		runs[polls] = r
		table.Row(polls, r.connections, report.Number(r.peakMiB), report.Number(r.idleCores), report.Number(r.otherP99), report.Number(r.allAnswersMs))
	}
	show(b, table)
	if runs[2000].peakMiB > defaultPodMiB {
		b.Errorf("the proxy took %.0f MiB, and the pod has %d", runs[2000].peakMiB, defaultPodMiB)
	}
	// A connection is opened only when the others are busy, so the count varies by a few.
	const variation = 8
	if runs[2000].connections > runs[200].connections+variation {
		b.Errorf("200 polls had %d connections to the broker, and 2,000 had %d", runs[200].connections, runs[2000].connections)
	}
}

func measureWaitingPolls(b *testing.B, broker string, polls int) (r waitingRun) {
	s := consuming.start(b, broker)
	defer s.stop()
	pollers := s.joinGroups("quiet", polls)
	for _, p := range pollers {
		check(b, p.sendPoll(`"wait_ms":60000`))
	}
	s.admin.WaitMetric("ackgate_fetch_waiting_callers ", float64(polls))

	// This is longer than the longest time between two heartbeats.
	const idleFor = 4 * time.Second
	cpuBefore := s.cpu()
	time.Sleep(idleFor)
	r.idleCores = float64(s.cpu()-cpuBefore) / float64(idleFor)
	r.connections = s.connectionsTo(broker)

	_, toPollAnswer := s.writeToWaitingPoll("t0", 100*fewSeconds(), writesPerSecond)
	r.otherP99 = toPollAnswer.Quantile(0.99)

	r.allAnswersMs = milliseconds(s.answerAll("quiet", pollers))
	r.connections = max(r.connections, s.connectionsTo(broker))
	r.peakMiB = s.peakMiB()
	return r
}

// joinGroups returns pollers that have each joined their group, and are at the end of a topic.
func (s *server) joinGroups(topic string, count int) []*poller {
	var pollers []*poller
	var joining errgroup.Group
	joining.SetLimit(joinsAtOnce)
	for range count {
		p := s.newPoller(topic, "latest")
		pollers = append(pollers, p)
		joining.Go(func() error {
			_, err := p.poll(`"wait_ms":0`, `"session_timeout_ms":300000`)
			return err
		})
	}
	check(s.b, joining.Wait())
	return pollers
}

// answerAll writes one record, and returns how long it took until each waiting poll had it.
func (s *server) answerAll(topic string, pollers []*poller) time.Duration {
	writers, hangUp := s.dial(1)
	defer hangUp()
	began := time.Now()
	check(s.b, writers[0].call(s.oneWrite(topic, 0)))
	for _, p := range pollers {
		check(s.b, p.conn.SetDeadline(time.Now().Add(proxytest.Patience)))
		records, err := p.receivePage()
		check(s.b, err)
		if records != 1 {
			s.b.Fatalf("a waiting poll was answered with %d records, want 1", records)
		}
	}
	return time.Since(began)
}

// connectionsTo counts the process's TCP connections to a port on loopback, as the kernel lists them.
func (p *process) connectionsTo(address string) int {
	remote, err := netip.ParseAddrPort(address)
	check(p.b, err)
	kernel, err := procfs.NewDefaultFS()
	check(p.b, err)
	proc, err := kernel.Proc(p.pid)
	check(p.b, err)
	descriptors, err := proc.FileDescriptorTargets()
	check(p.b, err)
	sockets, err := kernel.NetTCP() //nolint:staticcheck // Its replacement is a netlink client, which is too much for one count.
	check(p.b, err)
	count := 0
	for _, socket := range sockets {
		if socket.RemPort == uint64(remote.Port()) && slices.Contains(descriptors, fmt.Sprintf("socket:[%d]", socket.Inode)) {
			count++
		}
	}
	if count == 0 {
		p.b.Fatalf("the kernel lists no connection to %s", address)
	}
	return count
}
