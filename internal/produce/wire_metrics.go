package produce

import (
	"errors"

	"github.com/IBM/sarama"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/kerr"
)

// wireMetrics describe the attempts that reached a broker's socket.
type wireMetrics struct {
	atBroker     [acksLevels]prometheus.Observer
	retries      [acksLevels]prometheus.Counter
	kafkaErrors  *prometheus.CounterVec
	batchBytes   prometheus.Observer
	batchRecords prometheus.Observer
	throttled    prometheus.Counter
}

func newWireMetrics(factory promauto.Factory) wireMetrics {
	m := wireMetrics{
		atBroker: durationByLevel(factory, "ackgate_broker_request_duration_seconds",
			"Time from writing a produce request until its answer or its loss; at acks=0, until it is written."),
		kafkaErrors: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "ackgate_kafka_errors_total",
			Help: "Attempts at a batch that failed, by Kafka's name for the error. NETWORK_EXCEPTION means that no answer came.",
		}, []string{"code"}),
		batchBytes: factory.NewHistogram(prometheus.HistogramOpts{
			Name:    "ackgate_batch_size_bytes",
			Help:    "Size of each partition's batch in a produce request, after compression.",
			Buckets: prometheus.ExponentialBuckets(256, 4, 9),
		}),
		batchRecords: factory.NewHistogram(prometheus.HistogramOpts{
			Name:    "ackgate_batch_records",
			Help:    "Records in each partition's batch in a produce request.",
			Buckets: prometheus.ExponentialBuckets(1, 4, 7),
		}),
		throttled: factory.NewCounter(prometheus.CounterOpts{
			Name: "ackgate_broker_throttle_seconds_total",
			Help: "Time for which brokers asked producers to pause, because of a quota.",
		}),
	}
	retries := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "ackgate_retries_total",
		Help: "Attempts at a batch that followed a failed one.",
	}, []string{"acks"})
	for acks := range acksLevels {
		m.retries[acks] = retries.WithLabelValues(acks.String())
	}
	for _, usual := range []sarama.KError{
		sarama.ErrNetworkException, sarama.ErrNotLeaderForPartition, sarama.ErrRequestTimedOut, sarama.ErrNotEnoughReplicas,
		sarama.ErrNotEnoughReplicasAfterAppend, sarama.ErrTopicAuthorizationFailed, sarama.ErrUnknownTopicOrPartition,
	} {
		m.kafkaErrors.WithLabelValues(errorName(usual))
	}
	return m
}

// errorName is one of the fixed names in Kafka's protocol.
func errorName(err error) string {
	code, fromKafka := errors.AsType[sarama.KError](err)
	if !fromKafka {
		code = sarama.ErrNetworkException
	}
	if code == sarama.ErrNotLeaderForPartition {
		// kerr has the name from before Kafka 2.6.
		return "NOT_LEADER_OR_FOLLOWER"
	}
	return kerr.TypedErrorForCode(int16(code)).Message
}
