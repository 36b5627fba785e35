package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/proxytest"
)

type page struct {
	Records    []struct{ Partition, Offset, Value int }
	NextOffset *int `json:"next_offset"`
}

func read(proxy *proxytest.Proxy, topic, query string) (p page) {
	proxy.Get("/topics/" + topic + "/records" + query).WantOK().Decode(&p)
	return p
}

func (p page) String() string {
	var values []int
	for _, record := range p.Records {
		values = append(values, record.Value)
	}
	if p.NextOffset == nil {
		return fmt.Sprint(values)
	}
	return fmt.Sprint(values, " next ", *p.NextOffset)
}

func TestReadBack(t *testing.T) {
	t.Parallel()
	kafka, proxy := start(t, "--read-back")
	kafka.AddTopic("two", 2)
	if got := read(proxy, "two", ""); got.String() != "[]" {
		t.Errorf("an empty topic gave %s", got)
	}
	for i := range 8 {
		proxy.Write("two", fmt.Sprintf(`{"value":%d,"partition":%d,"timestamp":%d}`, i, i%2, 1000+i)).WantOK()
	}
	if err := kafka.DeleteRecords("two", 1, 1); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"":                              "[0 2 3 4 5 6 7]",
		"?limit=3":                      "[5 6 7]",
		"?partition=0&limit=2":          "[4 6] next 4",
		"?partition=0&offset=1&limit=2": "[2 4] next 3",
		"?Partition=1&Offset=0":         "[3 5 7] next 4",
		"?partition=1&offset=9":         "[] next 9",
	} {
		if got := read(proxy, "two", query); got.String() != want {
			t.Errorf("%q gave %s, want %s", query, got, want)
		}
	}
	for query, mentions := range map[string]string{
		"?offset=0": "add partition", "?partition=2": "0 to 1", "?limit=0": "limit", "?offset=-1": "offset", "?from=0": `"from"`,
	} {
		proxy.Get("/topics/two/records"+query).Want(400, "invalid_request", mentions)
	}
}

func TestReadBackOfLargeRecordsGoesInPages(t *testing.T) {
	t.Parallel()
	_, proxy := start(t, "--read-back")
	proxy.Write("t", proxytest.Sized(10, 1_000_000, "")).WantOK()
	if got := read(proxy, "t", "?offset=0"); len(got.Records) != 8 || *got.NextOffset != 8 {
		t.Errorf("from the start: %s", got)
	}
	if got := read(proxy, "t", ""); len(got.Records) != 8 || got.Records[7].Offset != 9 {
		t.Errorf("the latest: %+v", got.Records)
	}
}

func TestReadBackShowsOnlyCommittedRecords(t *testing.T) {
	t.Parallel()
	kafka, proxy := start(t, "--read-back")
	ctx := context.Background()
	client := proxytest.KafkaClient(t, kafka.Addrs(), kgo.TransactionalID("writer"), kgo.DefaultProduceTopic("t"))
	for i, commit := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit, kgo.TryAbort, kgo.TryAbort, false} {
		if err := client.BeginTransaction(); err != nil {
			t.Fatal(err)
		}
		if err := client.ProduceSync(ctx, kgo.StringRecord(fmt.Sprint(i))).FirstErr(); err != nil {
			t.Fatal(err)
		}
		if stillOpen := i == 5; !stillOpen {
			if err := client.EndTransaction(ctx, commit); err != nil {
				t.Fatal(err)
			}
		}
	}
	for query, want := range map[string]string{"?offset=0": "[0 2] next 10", "?limit=1": "[2] next 10", "?limit=2": "[0 2] next 10"} {
		if got := read(proxy, "t", query); got.String() != want {
			t.Errorf("%q gave %s, want %s", query, got, want)
		}
	}
}

func TestTopicListLeavesOutInternalTopics(t *testing.T) {
	t.Parallel()
	kafka, proxy := start(t, "--read-back")
	kafka.AddTopic("a", 1)
	kafka.AddTopic("__consumer_offsets", 1)
	kafka.RewriteMetadata(func(response *kmsg.MetadataResponse) {
		for i, topic := range response.Topics {
			response.Topics[i].IsInternal = strings.HasPrefix(*topic.Topic, "__")
		}
	})
	var names []string
	if proxy.Get("/topics").WantOK().Decode(&names); !slices.Equal(names, []string{"a", "t"}) {
		t.Errorf("topics %q", names)
	}
	proxy.Write("__consumer_offsets", `{"value":0}`).Want(403, "forbidden")
	proxy.Get("/topics/__consumer_offsets/records").Want(403, "forbidden")
}

type report struct {
	MinInSync       *int `json:"min_insync_replicas"`
	MaxMessageBytes *int `json:"max_message_bytes"`
	Durability      map[string]string
	Warnings        []string
	Partitions      []struct {
		Partition, Leader int
		Replicas          []int
		InSync            []int `json:"in_sync_replicas"`
	}
}

func TestDurabilityReport(t *testing.T) {
	t.Parallel()
	kafka := fakekafka.Start(t, 3)
	kafka.AddTopic("safe", 2, "min.insync.replicas=2", "max.message.bytes=5000")
	kafka.AddTopic("weak", 1, "min.insync.replicas=1")
	kafka.AddTopic("impossible", 1, "min.insync.replicas=4")
	kafka.AddTopic("hidden", 1)
	proxy := proxytest.Start(t, kafka.Flag())
	describe := func(topic, warning string) (r report) {
		t.Helper()
		proxy.Get("/topics/" + topic).WantOK().Decode(&r)
		if warnings := strings.Join(r.Warnings, " "); !strings.Contains(warnings, warning) || warning == "" && warnings != "" {
			t.Errorf("%s: warnings %q, want %q", topic, warnings, warning)
		}
		return r
	}

	safe := describe("safe", "")
	if p := safe.Partitions[1]; *safe.MinInSync != 2 || *safe.MaxMessageBytes != 5000 || p.Partition != 1 || p.Leader != 1 || len(p.Replicas) != 3 || len(p.InSync) != 3 ||
		!strings.Contains(safe.Durability["all"], "survives the loss of 1 broker") {
		t.Errorf("got %+v", safe)
	}
	describe("weak", "no safer than acks=1")
	describe("impossible", "cannot be met")
	proxy.Write("impossible", `{"value":0}`).WantOK()

	restore := kafka.LoseFollowers("safe")
	describe("safe", "refuses acks=all on partitions 0, 1 now")
	restore()
	kafka.Depose("safe", 1)
	if r := describe("safe", "no leader for partition 1 now"); r.Partitions[1].Leader != -1 {
		t.Errorf("got %+v", r)
	}

	kafka.HideConfigs()
	if r := describe("hidden", "DescribeConfigs"); r.MinInSync != nil || r.MaxMessageBytes != nil {
		t.Errorf("got %+v", r)
	}
	proxy.Write("hidden", `{"value":0}`).WantOK()
}
