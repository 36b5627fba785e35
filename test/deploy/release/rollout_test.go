//go:build deploy

// Package release tests what is shipped: the image, the archives, and the
// replacing of one release by the next.
package release

import (
	"fmt"
	"testing"
	"time"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/ledger"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

// nginx is never told that a replica is leaving, which is harder than Kubernetes.
// It tries the other replica only if it could not connect, and never repeats a
// POST that it has sent.
const rolloutServers = `
  client_body_buffer_size 1m;
  upstream replicas {
    server %s max_fails=0;
    server %s max_fails=0;
    keepalive 16;
  }
  server {
    listen LISTEN;
    location / {
      proxy_pass http://replicas;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
    }
  }
`

func TestARolloutFailsNoRequest(t *testing.T) {
	program := proxytest.Build(t)
	kafka := fakekafka.Start(t, 3)
	kafka.AddTopic("ledger", 6)
	// One slow broker keeps requests in flight when each port closes.
	kafka.Brokers[0].Delay(40 * time.Millisecond)

	addresses := []string{tools.FreeAddress(t), tools.FreeAddress(t)}
	replicas := make([]*proxytest.Process, len(addresses))
	start := func(i int) {
		replicas[i] = proxytest.StartProcess(t, program, kafka.Flag(), "--listen="+addresses[i], "--drain-delay=1s")
		replicas[i].WaitReady()
	}
	start(0)
	start(1)

	front := "http://" + startNginx(t, fmt.Sprintf(rolloutServers, addresses[0], addresses[1]))

	load := ledger.Start(ledger.Load{
		URL: func() string { return front }, Topic: "ledger", Partitions: 6, Acks: "all",
		Callers: 32, MostRecords: 5, Deadlines: []time.Duration{15 * time.Second},
	})
	defer load.Stop()
	waitForTraffic := func(i int) {
		proxytest.Eventually(t, "the replica has traffic", func() bool { return replicas[i].Metric(`ackgate_http_requests_total{code="200"`) >= 200 })
	}
	const rollouts = 3
	for range rollouts {
		for i := range replicas {
			waitForTraffic(i)
			replicas[i].Stop()
			start(i)
			waitForTraffic(i)
		}
	}

	report := load.Audit(t, kafka.Addrs())
	report.WantClean(t)
	if len(report.Codes) > 0 || report.Outcomes["written"] != report.Records {
		t.Errorf("requests failed: %s", report)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
