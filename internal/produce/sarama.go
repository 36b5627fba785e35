package produce

import (
	"fmt"
	"time"

	"github.com/IBM/sarama"
	gometrics "github.com/rcrowley/go-metrics"
)

func init() {
	// sarama's own meters are never read. They cost locks on every request,
	// and a goroutine that cannot be stopped.
	gometrics.UseNilMetrics = true
}

const (
	// connectTimeout bounds a dial, and each step of the greeting after it. It
	// is short so that a broker's return is noticed soon.
	connectTimeout = 2 * time.Second

	// answerGrace lets a broker's own REQUEST_TIMED_OUT arrive before the
	// connection is given up.
	answerGrace = 500 * time.Millisecond

	// largestBatch is what fits in one request of sarama, or of a default broker.
	largestBatch = 99 << 20

	// saramaRetryLimit only sizes a table that sarama keeps for each partition.
	// Lanes count attempts and pace them, and start afresh before this many.
	saramaRetryLimit = 300
)

// newConnector sets what every connection to a broker shares.
func newConnector(s Settings) (connector, error) {
	c := sarama.NewConfig()
	c.ClientID = s.ClientID
	// The newest version that is asked for; each broker's own limits lower it.
	c.Version = sarama.V2_8_0_0
	if s.KafkaVersion != "" {
		var err error
		if c.Version, err = sarama.ParseKafkaVersion(s.KafkaVersion); err != nil {
			return connector{}, fmt.Errorf("--kafka-version: %w", err)
		}
	}
	// sarama asks for a broker's limits in a form that came with 2.4.
	c.ApiVersionsRequest = c.Version.IsAtLeast(sarama.V2_4_0_0)
	// With one request at a time, a retry cannot overtake a later batch, and
	// wire.go knows which request an answer is for.
	c.Net.MaxOpenRequests = 1
	c.Net.WriteTimeout = s.RequestTimeout + answerGrace
	c.Net.ReadTimeout = max(s.RequestTimeout+answerGrace, connectTimeout)
	if err := c.Producer.Compression.UnmarshalText([]byte(s.Compression)); err != nil {
		return connector{}, err
	}
	if err := c.Validate(); err != nil {
		return connector{}, fmt.Errorf("settings for Kafka: %w", err)
	}
	return connector{c, s.Credentials}, nil
}

// producerConfig sets everything that delivery depends on.
func producerConfig(connections *sarama.Config, s Settings, acks Acks) *sarama.Config {
	c := *connections
	p := &c.Producer
	p.RequiredAcks = [...]sarama.RequiredAcks{sarama.WaitForAll, sarama.WaitForLocal, sarama.NoResponse}[acks]
	// Kafka offers idempotence only at acks=all.
	p.Idempotent = acks == AcksAll
	p.Timeout = s.RequestTimeout
	p.Return.Successes, p.Return.Errors = true, true
	// A record has its partition before it is queued.
	p.Partitioner = sarama.NewManualPartitioner
	// Lanes keep batches within each topic's own limit.
	p.MaxMessageBytes = int(sarama.MaxRequestSize)
	// The pause before a retry is in client.Leader, which knows the partition.
	p.Retry.Max, p.Retry.Backoff = saramaRetryLimit, 0
	// The pool repeats a failed request for a producer id, at another broker.
	p.Transaction.Retry.Max, p.Transaction.Retry.Backoff = 0, 0
	// Lanes linger, where a record can still be taken back, and wave.go says when
	// to send. Without a frequency sarama would send each record as it came.
	p.Flush.Frequency = flushBackstop
	// A partition's channel holds a whole window and sarama's own markers, so
	// one stuck partition never blocks the goroutines that all of them share.
	c.ChannelBufferSize = windowRecords + 2*saramaRetryLimit
	return &c
}

// transactorConfig takes the pause after a failed request to the coordinator.
func transactorConfig(connections *sarama.Config, s Settings, id string, pause func(retries, most int) time.Duration) *sarama.Config {
	c := producerConfig(connections, s, AcksAll)
	c.ChannelBufferSize = 64
	p := &c.Producer
	// A flush mark's error would fail the transaction.
	p.Flush.Frequency = 0
	// transactorClient.Leader ends the retries well before this.
	p.Retry.Max = 10 * leadersPerTransaction
	p.Transaction.ID, p.Transaction.Timeout = id, s.TransactionTimeout
	// About two seconds. The last transaction's markers take milliseconds, unless one
	// of its partitions is sick.
	p.Transaction.Retry.Max, p.Transaction.Retry.BackoffFunc = 32, pause
	return c
}
