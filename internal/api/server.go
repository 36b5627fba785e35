// Package api has ackgate's HTTP handler, and its native routes. Package app has the
// http.Server that calls it. A write passes through these files, in order:
//
//	paths.go           the path to route by
//	accept.go          the Accept header, for routes that share a path
//	routes.go          the list of routes
//	exchange.go        what every request goes through
//	admit.go           who may call
//	native_write.go    the handler, which has package decode make records of the body
//	write_body.go      the body is read into the buffer
//	schemas.go         keys and values that have a schema are encoded
//	write.go           the records go to package produce, or to a transaction
//	native_answers.go  the answer, which respond.go sends
//
// dialect.go is the interface for the routes of other proxies and of sources. source_admit.go and
// source_write.go have what differs for a source. Package body reads bodies,
// package problem has the error codes, and package view has the JSON of answers.
package api

import (
	"context"
	"net/http"
	"net/netip"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"

	"ackgate/internal/access"
	"ackgate/internal/api/admin"
	"ackgate/internal/api/body"
	"ackgate/internal/api/metrics"
	"ackgate/internal/api/openapi"
	"ackgate/internal/budget"
	"ackgate/internal/connections"
	"ackgate/internal/consume/txnoffsets"
	"ackgate/internal/kafka"
	"ackgate/internal/receipts"
	"ackgate/internal/schema"
)

// Settings are the API's choices. docs/settings.md explains them.
type Settings struct {
	DefaultAcks        kafka.Acks
	DeliveryTimeout    time.Duration
	MaxDeliveryTimeout time.Duration
	BodyTimeout        time.Duration
	IdleTimeout        time.Duration
	BufferMemory       int64
	MaxBlock           time.Duration
	MaxBody            int64
	MaxRecords         int
	ReadBack           bool
	Consume            bool
	// TopicAdmin turns on the routes that change topics.
	TopicAdmin bool
	// Dialects are served beside the native routes.
	Dialects []Dialect
	// Receipts is nil if Idempotency-Key is not honoured.
	Receipts *receipts.Store
	// Offsets commits a cursor's offsets in a transaction. It is nil unless Consume is true.
	Offsets *txnoffsets.Committer
	// Schemas is nil if there is no schema registry.
	Schemas         *schema.Service
	RegisterSchemas bool
	// Gate is nil if there are no clients and no topic rules.
	Gate *access.Gate
	// CORSOrigins are written as a browser sends them, or "*".
	CORSOrigins []string
	// BasePath is empty, or starts with a slash and does not end in one.
	BasePath string
	// TrustedProxies are the networks whose forwarding headers are believed.
	TrustedProxies []netip.Prefix
	// Unready returns the reason why the proxy should get no traffic, or nil.
	Unready func() error
	// Tracer is nil if tracing is off.
	Tracer trace.Tracer
	// Draining ends when a shutdown begins. Waits for records then end, and each HTTP/1
	// connection closes after its answer. If it is nil, it never ends.
	Draining context.Context
}

type server struct {
	settings    Settings
	kafka       Kafka
	budget      *budget.Budget
	log         *zap.Logger
	metrics     *metrics.Metrics
	router      *chi.Mux
	routes      []Route // one for each method and pattern
	unmatched   http.HandlerFunc
	probes      map[string]http.Handler // by path
	crossOrigin *http.CrossOriginProtection
	bodies      *body.Opener
	documents   openapi.Documents
}

// New returns the API's handler.
func New(settings Settings, clients Kafka, log *zap.Logger, registry prometheus.Registerer) http.Handler {
	if settings.Draining == nil {
		settings.Draining = context.Background()
	}
	s := &server{
		settings:    settings,
		kafka:       clients,
		budget:      budget.New(settings.BufferMemory, settings.MaxBlock),
		log:         log,
		router:      chi.NewRouter(),
		crossOrigin: http.NewCrossOriginProtection(),
		probes:      map[string]http.Handler{},
		bodies:      body.NewOpener(settings.MaxBody, settings.BufferMemory),
		documents:   openapi.New(settings.BasePath),
	}
	s.metrics = metrics.New(registry, s.budget)
	for path, probe := range admin.Probes(settings.Unready) {
		s.probes[path] = connections.Track(probe)
	}
	s.router.Use(s.chooseRoute)
	s.addRoutes()
	return s.router
}
