package managed

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/proxytest"
)

// A check is a kind of record that a topic's settings have refused before it is queued.
type check struct {
	name    string
	needs   []string // the settings
	record  string
	mention string
}

var strictSettings = map[string]string{
	"max.message.bytes":               "5000",
	"max.decompressed.message.bytes":  "3000",
	"min.insync.replicas":             "1",
	"cleanup.policy":                  "compact",
	"unclean.leader.election.enable":  "true",
	"message.timestamp.type":          "CreateTime",
	"message.timestamp.before.max.ms": "3600000",
	"message.timestamp.after.max.ms":  "3600000",
}

func strictChecks() []check {
	stamped := func(fromNow time.Duration) string {
		return fmt.Sprintf(`{"key":"k","value":1,"timestamp":%d}`, time.Now().Add(fromNow).UnixMilli())
	}
	return []check{
		{"size", []string{"max.message.bytes"}, proxytest.Sized(1, 6000, `"key":"k"`), "topic's max.message.bytes"},
		{"decompressed size", []string{"max.decompressed.message.bytes"}, proxytest.Sized(1, 4000, `"key":"k"`), "max.decompressed.message.bytes"},
		{"key", []string{"cleanup.policy"}, `{"value":1}`, "is compacted; give it a key"},
		{"past", []string{"message.timestamp.type", "message.timestamp.before.max.ms"}, stamped(-2 * time.Hour), "in the past"},
		{"future", []string{"message.timestamp.type", "message.timestamp.after.max.ms"}, stamped(2 * time.Hour), "in the future"},
	}
}

// What the topic's report says if it has a setting.
var strictReport = map[string]string{
	"max.message.bytes":              `"max_message_bytes":5000`,
	"min.insync.replicas":            `"min_insync_replicas":1`,
	"cleanup.policy":                 `"compacted":true`,
	"unclean.leader.election.enable": "unclean.leader.election.enable is on",
}

func TestAHiddenSettingLosesOnlyTheChecksThatNeedIt(t *testing.T) {
	t.Parallel()
	cases := map[string][]string{"none": nil}
	for name := range strictSettings {
		cases[name] = []string{name}
		cases["all"] = append(cases["all"], name)
	}
	for name, hidden := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.Kafka.AddTopic("t", 1)
			for name, value := range strictSettings {
				r.Kafka.ShowConfig(name, value)
			}
			r.Kafka.OmitConfigs(hidden...)
			r = r.WithProxy("--compression=lz4")
			isHidden := func(setting string) bool { return slices.Contains(hidden, setting) }

			for _, c := range strictChecks() {
				// At acks=0 only the proxy's own check can refuse a record.
				answer := r.Write("t?acks=0", c.record)
				wasChecked := strings.Contains(answer.Body, c.mention)
				if wasChecked == slices.ContainsFunc(c.needs, isHidden) {
					t.Errorf("the check of the %s, which needs %v: %s", c.name, c.needs, answer)
				}
			}
			report := r.Get("/topics/t").WantOK().Body
			for setting, mention := range strictReport {
				if strings.Contains(report, mention) == isHidden(setting) {
					t.Errorf("the report's %s: %s", setting, report)
				}
			}
			if isHidden("cleanup.policy") {
				wantMentions(t, report, `"compacted":null`)
			}
			r.Write("t", `{"key":"k","value":1}`).WantOK()
		})
	}
}

func TestAHiddenSettingOfTheReceiptsTopicIsAWarning(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Kafka.AddTopic("t", 1)
	r.Kafka.OmitConfigs("retention.ms", "min.insync.replicas")
	r = r.WithProxy(keysOn)
	r.Write("t", `{"value":1}`, "Idempotency-Key", "k").WantOK()
	wantMentions(t, r.Log(), "not checked: retention.ms")
}

func TestABrokerWithoutDescribeConfigs(t *testing.T) {
	t.Parallel()
	cases := map[string]func(*fakekafka.Cluster, kmsg.Key){
		"not listed":          (*fakekafka.Cluster).RemoveAPI,
		"listed, and dropped": (*fakekafka.Cluster).DropRequests,
	}
	for name, remove := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.Kafka.AddTopic("t", 1)
			remove(r.Kafka, kmsg.DescribeConfigs)
			r = r.WithProxy(keysOn)
			r.Write("t", `{"value":1}`, "Idempotency-Key", "k").WantOK()
			proxytest.Eventually(t, "the receipts topic is warned of", func() bool { return strings.Contains(r.Log(), "were not checked") })
			r.Get("/topics/t").WantOK()

			// The proxy keeps two idle connections, and may not have made both yet.
			const mayStillOpen = 2
			before := r.Kafka.Connections()
			for range 10 {
				r.Get("/topics/t").WantOK()
				time.Sleep(150 * time.Millisecond)
			}
			opened := r.Kafka.Connections() - before
			if opened > mayStillOpen {
				t.Errorf("the proxy opened %d more connections", opened)
			}
			for _, warning := range []string{"Kafka does not give topics' settings", "were not checked"} {
				count := strings.Count(r.Log(), warning)
				if count != 1 {
					t.Errorf("the log says %q %d times", warning, count)
				}
			}
		})
	}
}

func TestCheckPassesWithoutDescribeConfigs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Kafka.AddTopic("t", 1)
	r.Kafka.RemoveAPI(kmsg.DescribeConfigs)
	output, passed := proxytest.Check(t, r.Kafka.Flag(), keysOn, "t")
	if !passed {
		t.Fatal(output)
	}
	wantMentions(t, output, "its settings are hidden", "were not checked")
}

func TestTheBrokerDecidesOnMoreInSyncReplicasThanThereAre(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Kafka.AddTopic("t", 1)
	r.Kafka.ShowConfig("min.insync.replicas", "2")
	r = r.WithProxy(keysOn)
	r.Write("t", `{"value":1}`).WantOK()
	r.Write("t", `{"value":2}`, "Idempotency-Key", "k").WantOK()
	wantMentions(t, r.Get("/topics/t").WantOK().Body, "min.insync.replicas is 2, and a partition has only 1 replica,")

	// Older brokers refuse these writes.
	r.Kafka.LoseFollowers("t")
	r.Write("t?timeout_ms=1000", `{"value":3}`).Want(503, "not_enough_replicas", "acks=1", "consumers")
	r.Kafka.LoseFollowers("receipts")
	r.Write("t", `{"value":4}`, "Idempotency-Key", "other").Want(503, "idempotency_unavailable", "above its replication factor")
	r.WaitMetric("ackgate_idempotency_ready", 0)
	r.WantCommitted("t", "1", "2")
}
