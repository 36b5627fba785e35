package conn

import (
	"io"
	"strings"
	"testing"
	"time"

	"ackgate/internal/kafka"
)

func TestWithAdviceChangesOnlyTheAdviceForAWrite(t *testing.T) {
	advice := Advice{IfSilent: "wait", IfThrottled: "read less"}
	throttle := Throttle{Kind: FetchRequests, Broker: "k:9092", Pause: time.Second}
	for _, c := range []struct {
		err             *kafka.Error
		ending, changed string
	}{
		{ExplainNoAnswer("Kafka", ErrSilent), "Kafka is not answering; check its load and the network, or allow a longer timeout_ms", "Kafka is not answering; wait"},
		{throttle.Explain(), "pause for 1s; send less, raise the quota or allow a longer timeout_ms", "pause for 1s; read less"},
		{ExplainNoAnswer("Kafka", io.EOF), "say why, and what to change", "say why, and what to change"},
	} {
		got := WithAdvice(c.err, advice)
		if !strings.HasSuffix(got.Detail, c.changed) || got.Code != c.err.Code || got.Cause != c.err.Cause {
			t.Errorf("want the ending %q, got %+v", c.changed, *got)
		}
		if !strings.HasSuffix(c.err.Detail, c.ending) {
			t.Errorf("want the original to end in %q, got %q", c.ending, c.err.Detail)
		}
	}
}
