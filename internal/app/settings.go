package app

import (
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"ackgate/internal/api"
	"ackgate/internal/api/confluent"
	"ackgate/internal/api/confluent/reports"
	"ackgate/internal/api/console"
	"ackgate/internal/api/devfault"
	"ackgate/internal/api/sources"
	"ackgate/internal/config"
	"ackgate/internal/consume"
	"ackgate/internal/kafka"
	"ackgate/internal/kafka/cluster"
	"ackgate/internal/kafka/conn"
	"ackgate/internal/produce"
	"ackgate/internal/produce/txn"
	"ackgate/internal/receipts"
	"ackgate/internal/topicadmin"
)

func newConnector(c *config.Config, credentials func() *kafka.Credentials) (*conn.Connector, error) {
	return conn.NewConnector(conn.Settings{
		ClientID:       c.ClientID,
		KafkaVersion:   c.KafkaVersion,
		RequestTimeout: c.RequestTimeout,
		Compression:    c.Compression,
		MaxRequestSize: c.MaxRequestSize,
		Credentials:    credentials,
	})
}

func produceSettings(c *config.Config, connector *conn.Connector) produce.Settings {
	return produce.Settings{
		Retries:      c.Retries,
		RetryBackoff: c.RetryBackoff,
		BufferMemory: c.BufferMemory,
		BatchSize:    c.BatchSize,
		Linger:       c.Linger,
		RequestLimit: connector.RequestLimit(),
	}
}

func transactionSettings(c *config.Config, connector *conn.Connector) txn.Settings {
	return txn.Settings{
		Settings: produceSettings(c, connector),
		PoolSize: c.TransactionPoolSize,
		Timeout:  c.TransactionTimeout,
		IDPrefix: c.TransactionalIDPrefix,
	}
}

func receiptsSettings(c *config.Config) receipts.Settings {
	return receipts.Settings{Topic: c.IdempotencyTopic, Window: c.IdempotencyWindow, MaxKeys: int64(c.IdempotencyMaxKeys)}
}

func (a *App) apiSettings(registry prometheus.Registerer) api.Settings {
	c := a.config
	var tracer trace.Tracer
	if a.traces != nil {
		tracer = a.traces.Tracer("ackgate")
	}
	// config allows only what this reads.
	defaultAcks, _ := kafka.ParseAcks(c.DefaultAcks)
	consumers := a.startConsumers(registry)
	dialects := Dialects(c, a.kafka.metadata, a.kafka.reader, a.kafka.topicAdmin, consumers, registry)
	if c.Dev {
		dialects = append(dialects, devfault.Routes{Switch: newFaultSwitch(a.devBroker, a.kafka, a.log)})
	}
	return api.Settings{
		DefaultAcks:        defaultAcks,
		DeliveryTimeout:    c.DeliveryTimeout,
		MaxDeliveryTimeout: c.MaxDeliveryTimeout,
		BodyTimeout:        c.BodyTimeout,
		BufferMemory:       c.BufferMemory,
		MaxBlock:           c.MaxBlock,
		MaxBody:            c.MaxBody,
		MaxRecords:         c.MaxRecords,
		ReadBack:           c.ReadBack,
		Consume:            c.Consume,
		TopicAdmin:         c.TopicAdmin,
		IdleTimeout:        c.IdleTimeout,
		Dialects:           dialects,
		Offsets:            consumers.txnOffsets,
		Receipts:           a.receipts,
		Schemas:            a.schemas.service,
		RegisterSchemas:    c.RegisterSchemas,
		Gate:               a.gate,
		CORSOrigins:        c.CORSOrigins,
		BasePath:           c.BasePath,
		TrustedProxies:     c.TrustedProxies,
		Unready:            a.unready,
		Tracer:             tracer,
		Draining:           a.draining,
	}
}

// Dialects lists the routes that are served beside the native ones. The tests
// of access rights use this list too, so that they cover every route. Those that exist only
// with --dev are not in it, and test/devfaults checks their rights.
func Dialects(c *config.Config, metadata *cluster.Cache, reader *consume.Reader, topicAdmin *topicadmin.Admin, consumers Consumers, registry prometheus.Registerer) []api.Dialect {
	settings := confluent.Settings{
		Strimzi:   c.CompatStyle == "strimzi",
		Always200: c.CompatAlways200,
		Version:   Version(),
	}
	dialects := []api.Dialect{
		confluent.New(settings, metadata),
		reports.Routes{Metadata: metadata, Reader: reader, Groups: consumers.offsets, Strimzi: settings.Strimzi},
		sources.New(registry),
	}
	if c.Console {
		// It must follow Confluent's routes, because it takes browsers' requests from their GET /.
		dialects = append(dialects, console.New())
	}
	dialects = append(dialects, topicDialects(c, metadata, topicAdmin)...)
	return append(dialects, consumers.dialects(c)...)
}
