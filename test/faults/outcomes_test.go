package faults

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/ledger"
	"ackgate/test/helpers/proxytest"
)

func TestWithKafkaAwayRecordsAreKnownNotWritten(t *testing.T) {
	t.Parallel()
	for name, state := range map[string]fakekafka.State{"killed": fakekafka.Killed, "stalled": fakekafka.Stalled, "unplugged": fakekafka.Unplugged} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newSetup(t)
			r.Kafka.AddTopic("ledger", partitions)
			load := ledger.Load{
				URL: func() string { return r.URL }, Topic: "ledger", Partitions: partitions, Acks: "all",
				Callers: 20, MostRecords: 10, Deadlines: []time.Duration{200 * time.Millisecond},
			}
			// Every producer has its connections when Kafka goes.
			warmUp, _ := proxytest.Numbered(partitions, "")
			r.Write("ledger", strings.ReplaceAll(warmUp, `"value":`, `"value":[99,0,0],"timestamp":`)).WantOK()

			r.Kafka.SetAll(state)
			away := ledger.Start(load)
			proxytest.Eventually(t, "each caller has tried often", func() bool { return away.Sent() > 1500 })
			away.Stop()
			r.Kafka.SetAll(fakekafka.Up)
			r.Write("t?timeout_ms=8000", `{"value":1}`).WantOK()
			r.WaitMetric("ackgate_buffer_bytes", 0)

			report := away.Audit(t, r.Kafka.Addrs())
			if report.Faults != (ledger.Faults{Ghosts: partitions}) {
				t.Errorf("want only the warm-up's records unaccounted for: %s", report)
			}
			if report.Outcomes["not_written"]*10 < report.Records*9 || report.Codes["expired"]+report.Codes["timeout"] == 0 {
				t.Errorf("want nine in ten not written: %s", report)
			}
		})
	}
}

func TestAnExpiryNamesItsCause(t *testing.T) {
	t.Parallel()
	leaderIs := func(state fakekafka.State) func(setup) { return func(r setup) { r.Kafka.Brokers[0].Set(state) } }
	refusing := func(err *kerr.Error) func(setup) { return func(r setup) { r.Kafka.Refuse("t", err, -1) } }
	for name, c := range map[string]struct {
		fault func(setup)
		cause string
	}{
		"a dead leader":      {leaderIs(fakekafka.Killed), "broker_unreachable"},
		"a dead cluster":     {func(r setup) { r.Kafka.SetAll(fakekafka.Killed) }, "broker_unreachable"},
		"a stalled leader":   {leaderIs(fakekafka.Stalled), "broker_slow"},
		"a stalled cluster":  {func(r setup) { r.Kafka.SetAll(fakekafka.Stalled) }, "broker_slow"},
		"a slow leader":      {func(r setup) { r.Kafka.Brokers[0].Delay(4 * time.Second) }, "broker_slow"},
		"Kafka's timeout":    {refusing(kerr.RequestTimedOut), "broker_slow"},
		"an election":        {func(r setup) { r.Kafka.Depose("t") }, "no_leader"},
		"a reluctant leader": {refusing(kerr.NotLeaderForPartition), "no_leader"},
		"lost followers":     {refusing(kerr.NotEnoughReplicasAfterAppend), "not_enough_replicas"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newSetup(t)
			c.fault(r)
			if first := r.Write("t?timeout_ms=1000", `{"value":1}`).WantCause(c.cause); first.Status != http.StatusGatewayTimeout {
				t.Errorf("got %s", first)
			}
			r.Write("t?timeout_ms=1000", `{"value":2}`).WantCause(c.cause)
		})
	}
}

func TestABacklogIsNotBlamedOnTheBroker(t *testing.T) {
	t.Parallel()
	r := newSetup(t, "--batch-size=1")
	r.Kafka.Brokers[0].Delay(20 * time.Millisecond)
	body, values := proxytest.Numbered(500, "")
	answer := r.Write("t?timeout_ms=2000", body).Want(504, "timeout").WantCause("queue_backlog")
	r.WaitMetric("ackgate_buffer_bytes", 0)

	// The log is an unbroken start of the request.
	left := len(values) - strings.Count(answer.Body, `"outcome":"not_written"`)
	r.wantLog(append([]string{"0"}, values[:left]...)...)
}

func TestTooFewReplicas(t *testing.T) {
	t.Parallel()
	r := newSetup(t)
	restore := r.Kafka.LoseFollowers("t")
	// The first write reaches the broker before the view knows.
	for range 2 {
		r.Write("t?timeout_ms=1000", `[{"value":1},{"value":2}]`).
			Want(503, "not_enough_replicas", "has 1 of its 3 replicas in sync", "min.insync.replicas is 2").WantOutcomes("not_written", "not_written")
	}
	r.Write("t?acks=1", `{"value":3}`).WantOK()
	restore()
	r.Write("t", `{"value":4}`).WantOK()
	r.WaitMetric("ackgate_buffer_bytes", 0)
	r.wantLog("0", "3", "4")
}

func TestAnAnswerCoversEachRecord(t *testing.T) {
	t.Parallel()
	r := newSetup(t)
	r.Kafka.AddTopic("three", 3)
	const one, each = `{"value":0,"partition":0}`, `[{"value":0,"partition":0},{"value":1,"partition":1},{"value":2,"partition":2}]`
	r.Write("three", each).WantOK()

	undo := r.Kafka.Refuse("three", kerr.TopicAuthorizationFailed, -1, 1)
	if answer := r.Write("three", each).Want(502, "delivery_failed", "records[1]").WantOutcomes("written", "not_written", "written"); answer.Outcome != "partial" || answer.Results[1].Code != "topic_not_authorized" {
		t.Errorf("got %s", answer)
	}
	undo()

	r.Kafka.Depose("three", 1)
	r.Get("/topics/three").WantOK()
	if answer := r.Write("three?timeout_ms=1000", each).Want(504, "timeout").WantCause("no_leader").WantOutcomes("written", "not_written", "written"); answer.Outcome != "partial" {
		t.Errorf("got %s", answer)
	}
	r.Kafka.Brokers[2].Set(fakekafka.Mute)
	if answer := r.Write("three?timeout_ms=1000", each).Want(504, "timeout").WantOutcomes("written", "not_written", "unknown"); answer.Outcome != "unknown" {
		t.Errorf("got %s", answer)
	}
	r.Write("three", one).WantOK()
}

// sarama's error names the last attempt, but the first one wrote the record.
func TestARefusalAfterALostAnswerIsUnknown(t *testing.T) {
	t.Parallel()
	for _, refusal := range []*kerr.Error{kerr.TopicAuthorizationFailed, kerr.MessageTooLarge, kerr.UnknownProducerID, kerr.NotEnoughReplicas} {
		t.Run(refusal.Message, func(t *testing.T) {
			t.Parallel()
			r := newSetup(t)
			r.Kafka.Refuse("t", kerr.RequestTimedOut, 1)
			undo := r.Kafka.Refuse("t", refusal, -1)
			if answer := r.Write("t?timeout_ms=2000", `{"value":1}`).WantOutcomes("unknown"); answer.Status != 502 && answer.Status != 504 {
				t.Errorf("got %s", answer)
			}
			undo()
			r.Write("t", `{"value":2}`).WantOK()
			r.wantLog("0", "1", "2")
		})
	}
}

func TestADuplicateIsWrittenButHasNoOffset(t *testing.T) {
	t.Parallel()
	r := newSetup(t)
	r.Kafka.Refuse("t", kerr.RequestTimedOut, 1)
	r.Kafka.Refuse("t", kerr.DuplicateSequenceNumber, 1)
	if answer := r.Write("t", `{"value":1}`).WantOK().WantOutcomes("written"); answer.Results[0].Offset != nil {
		t.Errorf("got %s", answer)
	}
	r.wantLog("0", "1")
}

func TestRetriesCanBeLimited(t *testing.T) {
	t.Parallel()
	for retries, attempts := range map[string]int{"0": 1, "2": 3} {
		r := newSetup(t, "--retries="+retries, "--retry-backoff=5ms")
		batches := r.Kafka.RecordBatches()
		undo := r.Kafka.Refuse("t", kerr.NotEnoughReplicas, -1)
		r.Write("t", `{"value":1}`).Want(503, "not_enough_replicas", "--retries").WantOutcomes("not_written")
		undo()
		undo = r.Kafka.Refuse("t", kerr.RequestTimedOut, -1)
		r.Write("t", `{"value":2}`).Want(502, "delivery_failed", "--retries").WantOutcomes("unknown")
		undo()
		r.Write("t", `{"value":3}`).WantOK()
		if got := len(batches()); got != 2*attempts+1 {
			t.Errorf("--retries=%s: %d attempts, want %d", retries, got, 2*attempts+1)
		}
		r.wantLog("0", "2", "3")
	}
}

func TestAHangUpFreesWhatIsQueued(t *testing.T) {
	t.Parallel()
	r := newSetup(t)
	undo := r.Kafka.Depose("t")
	r.Get("/topics/t").WantOK()
	ctx, hangUp := context.WithCancel(context.Background())
	go func() {
		defer hangUp()
		r.waitQueued(100 * 256)
	}()
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, r.URL+"/topics/t/records?timeout_ms=120000", strings.NewReader(proxytest.Sized(100, 1, "")))
	if response, err := r.Client.Do(request); err == nil {
		defer response.Body.Close()
		t.Fatalf("got %s", r.ReadAnswer(response))
	}
	r.WaitMetric("ackgate_buffer_bytes", 0)
	r.WaitMetric(`ackgate_http_requests_total{code="499"`, 1)
	undo()
	r.Write("t", `{"value":1}`).WantOK()
	r.wantLog("0", "1")
}
