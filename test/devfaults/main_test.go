// Package devfaults_test checks the faults of the embedded broker, over real HTTP. Another Kafka
// client reads what the broker has stored.
package devfaults_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var faults = []string{"none", "down", "stall", "lose_acks", "below_min_isr"}

// A dev is a proxy that runs with --dev.
type dev struct {
	*proxytest.Proxy
	t       *testing.T
	brokers []string
}

func start(t *testing.T, flags ...string) dev {
	t.Helper()
	proxy := proxytest.Start(t, append([]string{"--dev"}, flags...)...)
	return dev{Proxy: proxy, t: t, brokers: proxy.DevBrokers()}
}

func faultBody(fault string) string { return fmt.Sprintf(`{"fault":%q}`, fault) }

func putFault(proxy *proxytest.Proxy, body string, headers ...string) *proxytest.Answer {
	return proxy.Send(http.MethodPut, "/dev/fault", strings.NewReader(body), headers...)
}

// setFault ends the test unless the fault is set.
func (d dev) setFault(fault string) {
	d.t.Helper()
	putFault(d.Proxy, faultBody(fault)).WantBody(http.StatusOK, faultBody(fault))
}

// awaitKeys returns when the proxy has read the receipts topic, and so takes an Idempotency-Key.
func (d dev) awaitKeys() {
	d.t.Helper()
	d.LogLine("msg", "the idempotency keys are loaded")
}

// copies counts the values that a read_committed consumer finds in a topic.
func (d dev) copies(topic string) map[string]int {
	d.t.Helper()
	counts := map[string]int{}
	for _, record := range proxytest.ReadCommitted(d.t, d.brokers, topic) {
		counts[string(record.Value)]++
	}
	return counts
}

func (d dev) wantCommitted(topic string, values ...string) {
	d.t.Helper()
	proxytest.WantCommitted(d.t, d.brokers, topic, values...)
}
