package produce

import (
	"testing"
	"time"

	"github.com/IBM/sarama"

	"ackgate/internal/kafka"
	"ackgate/internal/kafka/conn"
	"ackgate/internal/produce/pool"
)

func TestAnExpiredRequestSaysWhatItWaitedFor(t *testing.T) {
	cases := []struct {
		name string
		// holdUp runs once the request, with the record "a", is queued.
		holdUp     func(f *fixture)
		wantCode   kafka.Code
		wantCause  kafka.Cause
		wantDetail string
	}{
		{
			name: "an outage, ahead of a missing leader",
			holdUp: func(f *fixture) {
				f.cluster.setOutage(true)
				f.cluster.setLeader(0, "")
			},
			wantCode: kafka.Expired, wantCause: kafka.BrokerUnreachable, wantDetail: "no broker answers",
		},
		{
			name:     "no leader",
			holdUp:   func(f *fixture) { f.cluster.setLeader(0, "") },
			wantCode: kafka.Expired, wantCause: kafka.NoLeader, wantDetail: "has no leader",
		},
		{
			name:     "too few in-sync replicas",
			holdUp:   func(f *fixture) { f.cluster.setInSyncReplicas(0, 1) },
			wantCode: kafka.NotEnoughReplicas, wantCause: kafka.TooFewReplicas, wantDetail: "has 1 of its ",
		},
		{
			name:     "a quota",
			holdUp:   func(f *fixture) { f.pool.setStatus(pool.Status{Throttle: conn.Throttle{Pause: time.Second}}) },
			wantCode: kafka.Expired, wantCause: kafka.Throttled, wantDetail: "producer_byte_rate",
		},
		{
			name:     "no producer id",
			holdUp:   func(f *fixture) { f.pool.setStatus(pool.Status{Err: pool.ErrNoProducerID}) },
			wantCode: kafka.Expired, wantCause: kafka.BrokerSlow, wantDetail: "producer id",
		},
		{
			name:     "no connection",
			holdUp:   func(f *fixture) { f.pool.setStatus(pool.Status{Err: conn.ErrDialing}) },
			wantCode: kafka.Expired, wantCause: kafka.BrokerUnreachable, wantDetail: brokers[0] + " cannot be reached",
		},
		{
			name:     "a connection that was silent for most of the wait",
			holdUp:   func(f *fixture) { f.pool.setStatus(pool.Status{Silence: shortTimeout * 3 / 4}) },
			wantCode: kafka.Expired, wantCause: kafka.BrokerSlow, wantDetail: "is not answering",
		},
		{
			name:     "a connection that was busy for most of the wait",
			holdUp:   func(f *fixture) { f.pool.setStatus(pool.Status{Silence: shortTimeout / 4}) },
			wantCode: kafka.Expired, wantCause: kafka.QueueBacklog, wantDetail: "faster than Kafka takes them",
		},
		{
			name:     "a failed attempt",
			holdUp:   func(f *fixture) { f.finish(f.expectBatch("a"), inDoubt(sarama.ErrNotLeaderForPartition)) },
			wantCode: kafka.Timeout, wantCause: kafka.NoLeader, wantDetail: "no broker serves",
		},
		{
			name: "a retry with no response, ahead of the failed attempt",
			holdUp: func(f *fixture) {
				f.finish(f.expectBatch("a"), inDoubt(sarama.ErrNotLeaderForPartition))
				f.expectBatchAfter(testBackoff, "a")
			},
			wantCode: kafka.Timeout, wantCause: kafka.BrokerSlow, wantDetail: "is not answering",
		},
	}
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			withFixture(t, defaultSettings(), func(t *testing.T, f *fixture) {
				c := f.produce(shortTimeout, "a")
				tc.holdUp(f)
				f.advance(shortTimeout)
				c.expectCause(tc.wantCause, tc.wantDetail)
				c.expectCause(tc.wantCause, "the deadline passed")
				if !kafka.HasCode(c.err, tc.wantCode) {
					t.Errorf("the error is %#v, want the code %s", c.err, tc.wantCode)
				}
			})
		})
	}
}

func TestADeadlineThatPassedBeforeQueueingIsNotBlamedOnKafka(t *testing.T) {
	const want = "before the records were queued"
	t.Run("a topic in the cache", func(t *testing.T) {
		withFixture(t, defaultSettings(), func(_ *testing.T, f *fixture) {
			c := f.produce(-time.Millisecond, "a")
			c.expectFailure(kafka.Expired, kafka.NotWritten)
			c.expectCause(kafka.QueueBacklog, want)
			f.expectNoBatch()
		})
	})
	t.Run("a topic that there was no time to look up", func(t *testing.T) {
		withFixture(t, defaultSettings(), func(_ *testing.T, f *fixture) {
			f.cluster.setTopicError(conn.ExplainNoAnswer("Kafka", conn.ErrSilent))
			c := f.produce(-time.Millisecond, "a")
			c.expectFailure(kafka.Expired)
			c.expectCause(kafka.QueueBacklog, want)
		})
	})
	t.Run("a lookup that used the time up is still Kafka's", func(t *testing.T) {
		withFixture(t, defaultSettings(), func(_ *testing.T, f *fixture) {
			f.cluster.setTopicError(conn.ExplainNoAnswer("Kafka", conn.ErrSilent))
			c := f.produce(shortTimeout, "a")
			c.expectCause(kafka.BrokerSlow, "is not answering")
		})
	})
}
