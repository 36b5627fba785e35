//go:build kafka

package realkafka

import (
	"fmt"
	"strings"
	"testing"

	"ackgate/test/helpers/apachekafka"
	"ackgate/test/helpers/proxytest"
)

func testDecompressedSize(t *testing.T, kafka *apachekafka.Cluster) {
	kafka.CreateTopic(t, "inflated", 1, 1, map[string]string{"max.decompressed.message.bytes": "3000"})
	compressing := proxytest.Start(t, brokersFlag(kafka), "--compression=zstd")
	compressing.Write("inflated?acks=0", proxytest.Sized(1, 3000, "")).Want(413, "record_too_large", "max.decompressed.message.bytes")
	// These are the largest that the proxy takes. Later records of a batch have longer headers.
	const overhead = 22
	compressing.Write("inflated", proxytest.Sized(1, 3001-overhead, "")).Want(413, "record_too_large")
	compressing.Write("inflated", proxytest.Sized(200, 3000-overhead, "")).WantOK()

	// Kafka does not apply the limit to a batch that is not compressed.
	proxytest.Start(t, brokersFlag(kafka)).Write("inflated", proxytest.Sized(1, 5000, "")).WantOK()
	waitCommitted(t, kafka, "inflated", 201)
}

func testMoreInSyncReplicasThanThereAre(t *testing.T, kafka *apachekafka.Cluster) {
	kafka.CreateTopic(t, "demanding", 1, 1, twoInSync)
	kafka.CreateTopic(t, "demanding-receipts", 1, 1, twoInSync)
	proxy := proxytest.Start(t, brokersFlag(kafka), "--idempotency-topic=demanding-receipts")
	proxy.Write("demanding", `{"value":1}`).WantOK()
	proxy.Write("demanding", `{"value":2}`, "Idempotency-Key", "k").WantOK()
	proxytest.WantCommitted(t, kafka.Addrs(), "demanding", "1", "2")
	report := proxy.Get("/topics/demanding").WantOK().Body
	if !strings.Contains(report, "a partition has only 1 replica,") {
		t.Errorf("the report has no warning: %s", report)
	}
}

func testLogAppendTime(t *testing.T, kafka *apachekafka.Cluster) {
	kafka.CreateTopic(t, "appended", 1, 1, map[string]string{"message.timestamp.type": "LogAppendTime"})
	kafka.CreateTopic(t, "created", 1, 1, nil)
	kafka.CreateTopic(t, "appended-receipts", 1, 1, nil)
	flags := []string{brokersFlag(kafka), "--idempotency-topic=appended-receipts"}
	proxy := proxytest.Start(t, flags...)
	const mixed = `[{"topic":"created","value":1},{"topic":"appended","value":1,"timestamp":5}]`
	answers := []*proxytest.Answer{
		proxy.Write("appended?acks=1", `{"value":1,"timestamp":5}`).WantOK(),
		proxy.Write("appended", `{"value":1,"timestamp":5}`).WantOK(),
		proxy.Post("/transactions", mixed, "Idempotency-Key", "k").WantOK(),
	}
	waitCommitted(t, kafka, "appended", len(answers))
	for i, record := range proxytest.ReadCommitted(t, kafka.Addrs(), "appended") {
		want := fmt.Sprintf(`"offset":%d,"timestamp":%d}`, record.Offset, record.Timestamp.UnixMilli())
		if !strings.Contains(answers[i].Body, want) || strings.Count(answers[i].Body, "timestamp") != 1 {
			t.Errorf("want one timestamp, in %s; got %s", want, answers[i])
		}
	}

	replay := proxy.Post("/transactions", mixed, "Idempotency-Key", "k").WantOK()
	if replay.Body != answers[2].Body {
		t.Errorf("the replay is %s, want %s", replay, answers[2])
	}
	// The first release reads the same receipt, and has no timestamps.
	old := proxytest.StartProcess(t, proxytest.BuildRelease(t, proxytest.FirstRelease), flags...)
	replay = old.Post("/transactions", mixed, "Idempotency-Key", "k").WantOK()
	if replay.Header.Get("Idempotent-Replayed") != "true" {
		t.Errorf("the first release answered %s", replay)
	}
}
