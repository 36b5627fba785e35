//go:build kafka

package realkafka

import (
	"fmt"
	"slices"
	"testing"

	"ackgate/test/helpers/apachekafka"
	"ackgate/test/helpers/instanceclient"
	"ackgate/test/helpers/proxytest"
)

// The group goes from Kafka's Java consumer to an instance in each style, and back to the Java
// consumer after each. Every one of them must handle exactly the records that were written for it.
func TestAGroupMovesBetweenTheJavaConsumerAndInstances(t *testing.T) {
	kafka := startKafka(t, apachekafka.Options{})
	g := newSharedGroup(t, kafka, "moving")
	styles := []struct {
		name, options string
		// commitIncrement is what the style's clients add to the offset of the last record that they handled.
		commitIncrement int64
	}{
		{"confluent", `{"format":"json","auto.offset.reset":"earliest","auto.commit.enable":"false"}`, 0},
		{"strimzi", `{"format":"json","auto.offset.reset":"earliest","enable.auto.commit":false}`, 1},
	}

	consumeWithJava(g)
	for _, style := range styles {
		proxy := proxytest.Start(t, brokersFlag(kafka), "--consume", "--compat-style="+style.name)
		in := instanceclient.Create(t, proxy, g.name, style.options).Subscribe(g.name)
		want := writeRound(g)
		records := in.Take(len(want))
		wantSameValues(t, "the instance in the style "+style.name, instanceclient.Values(records), want)
		for _, record := range records {
			in.Post("/offsets", fmt.Sprintf(`{"offsets":[{"topic":%q,"partition":%d,"offset":%d}]}`, record.Topic, record.Partition, record.Offset+style.commitIncrement))
		}
		in.Delete()
		consumeWithJava(g)
	}
}

// writeRound writes two records to each partition, and returns their values.
func writeRound(g *sharedGroup) []string {
	before := len(g.written)
	g.writeToEachPartition()
	g.writeToEachPartition()
	return g.written[before:]
}

// consumeWithJava writes new records, and checks that a new Java consumer handles exactly those.
func consumeWithJava(g *sharedGroup) {
	g.t.Helper()
	want := writeRound(g)
	g.addJava(apachekafka.DefaultAssignors)
	proxytest.Eventually(g.t, "the Java consumer has its records", func() bool { return len(g.java.Values()) >= len(want) })
	g.java.Leave()
	wantSameValues(g.t, "the Java consumer", g.java.Values(), want)
}

func wantSameValues(t *testing.T, consumer string, got, want []string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("%s handled %q, want %q", consumer, got, want)
	}
}

// The new topic is longer than the old one, so only its id shows that the instance's position is stale.
func TestAnInstanceReadsARecreatedTopicFromItsStart(t *testing.T) {
	const topic = "made-twice"
	kafka := startKafka(t, apachekafka.Options{})
	kafka.CreateTopic(t, topic, 1, 1, nil)
	proxy := proxytest.Start(t, brokersFlag(kafka), "--consume", "--compat-style=strimzi")
	proxy.Write(topic, `{"value":1}`).WantOK()
	subscribed := instanceclient.Create(t, proxy, "subscribed", `{"format":"json"}`).Subscribe(topic)
	assigned := instanceclient.Create(t, proxy, "assigned", `{"format":"json"}`)
	assigned.Post("/assignments", fmt.Sprintf(`{"partitions":[{"topic":%q,"partition":0}]}`, topic))
	subscribed.Take(1)
	assigned.Take(1)

	_, err := kafka.Admin().DeleteTopic(t.Context(), topic)
	must(t, err)
	proxytest.Eventually(t, "the topic is gone", func() bool {
		topics, err := kafka.Admin().ListTopics(t.Context())
		must(t, err)
		return !topics.Has(topic)
	})
	kafka.CreateTopic(t, topic, 1, 1, nil)
	proxytest.Start(t, brokersFlag(kafka)).Write(topic, `[{"value":2},{"value":3}]`).WantOK()

	want := []string{"2", "3"}
	wantSameValues(t, "the subscribed instance", instanceclient.Values(subscribed.Take(1)), want)
	wantSameValues(t, "the assigned instance", instanceclient.Values(assigned.Take(1)), want)
}
