// Package app puts the proxy together, and takes it apart in reverse order.
package app

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/zap"

	"ackgate/internal/access"
	"ackgate/internal/api"
	"ackgate/internal/api/admin"
	"ackgate/internal/config"
	"ackgate/internal/connections"
	"ackgate/internal/consume/instance"
	"ackgate/internal/devbroker"
	"ackgate/internal/kafkaauth"
	"ackgate/internal/receipts"
	"ackgate/internal/reload"
	"ackgate/internal/tracing"
)

// The steps of a shutdown that no request's deadline bounds.
const (
	closeTimeout     = 2500 * time.Millisecond
	lastSpansTimeout = 1500 * time.Millisecond
)

// App is a proxy that is listening. Several can run in one process.
type App struct {
	config     *config.Config
	log        *zap.Logger
	logQueue   *logQueue
	devBroker  *devbroker.Broker // nil without --dev
	files      *reload.Watcher
	gate       *access.Gate
	kafka      *kafkaClients
	schemas    schemaClients
	receipts   *receipts.Store          // nil without --idempotency-topic
	traces     *sdktrace.TracerProvider // nil if tracing is off
	instances  *instance.Registry       // nil without --consume
	api, admin *server
	// draining ends when beginDrain is called, at the start of a shutdown.
	draining   context.Context
	beginDrain context.CancelFunc
}

// Start begins to serve, without waiting for Kafka. Its log goes to output,
// and env says whether it traces. The caller must call Wait.
func Start(c *config.Config, env []string, output io.Writer) (_ *App, err error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), buildInfo())
	a := &App{config: c, logQueue: newLogQueue(output, registry)}
	a.draining, a.beginDrain = context.WithCancel(context.Background())
	a.log = newLogger(c, a.logQueue)
	defer func() {
		if err != nil {
			err = errors.Join(err, a.close())
			a.logQueue.Close()
		}
	}()
	for _, warning := range c.Warnings {
		a.log.Warn(warning)
	}
	a.api, err = listen("--listen", c.Listen)
	if err != nil {
		return nil, err
	}
	a.admin, err = listen("--admin-listen", c.AdminListen)
	if err != nil {
		return nil, err
	}

	a.traces, err = tracing.Start(env, Version(), a.log)
	if err != nil {
		return nil, err
	}
	brokers := c.Brokers
	if c.Dev {
		a.devBroker, err = devbroker.Start(devbroker.Settings{Partitions: c.DevPartitions, ReceiptsTopic: c.IdempotencyTopic})
		if err != nil {
			return nil, err
		}
		brokers = []string{a.devBroker.Address()}
	}
	a.files = reload.New(c.ReloadInterval, a.log, registry)
	https, clientAuthorities, err := watchTLS(c, a.files)
	if err != nil {
		return nil, err
	}
	a.gate, err = access.Open(c, clientAuthorities, a.files, a.log, registry)
	if err != nil {
		return nil, err
	}
	a.warnIfExposed(https != nil)
	credentials, err := kafkaauth.Watch(c, a.files, func(warning string) { a.log.Warn(warning) })
	if err != nil {
		return nil, err
	}
	a.kafka, err = startKafkaClients(c, brokers, credentials, a.log, registry)
	if err != nil {
		return nil, err
	}
	err = a.startSchemas(registry)
	if err != nil {
		return nil, err
	}
	if c.IdempotencyTopic != "" {
		a.receipts = receipts.Start(receiptsSettings(c), a.kafka.metadata, a.kafka.reader, a.log, registry)
	}
	limits := apiLimits(c, thisHost(), a.log)
	connectionMetrics := connections.NewMetrics(registry)
	a.api.limit("api", limits, a.log, connectionMetrics)
	a.admin.limit("admin", adminLimits, a.log, connectionMetrics)
	a.api.serve(api.New(a.apiSettings(registry), a.kafka.forAPI(), a.log, registry), https, c, a.log)
	a.admin.serve(admin.Handler(a.unready, registry, c.Pprof), nil, c, a.log)

	a.log.Info("ackgate is listening", zap.String("version", Version()), zap.String("listen", a.APIAddress()),
		zap.String("admin_listen", a.AdminAddress()), zap.Strings("brokers", brokers), zap.String("default_acks", c.DefaultAcks), zap.Bool("https", https != nil),
		zap.Int("max_connections", limits.Connections))
	if c.Dev {
		a.welcome(a.logQueue, brokers[0])
	}
	return a, nil
}

// Reload looks at once for changes to the files that are watched.
func (a *App) Reload() {
	a.log.Info("looking for changed files")
	a.files.Check()
}

// APIAddress is the address that the API is bound to.
func (a *App) APIAddress() string { return a.api.socket.Addr().String() }

// AdminAddress is the address that the probes and metrics are bound to.
func (a *App) AdminAddress() string { return a.admin.socket.Addr().String() }

// MemoryOutsideBuffer estimates what the heap needs beyond BaseMemory and the buffer:
// for callers' connections, each partition's queue and its goroutine in sarama, the index of keys,
// and the cache of schemas.
func (a *App) MemoryOutsideBuffer() int64 {
	const perPartition = 24 << 10
	// Most of BaseMemory is room for garbage. Connections use that first, which keeps a
	// flood of them well inside the pod.
	const withinBase = 32 << 20
	held := min(a.api.listener.Memory(), a.api.listener.MemoryLimit())
	return max(0, held-withinBase) + perPartition*int64(a.kafka.producer.Queues()) + receipts.BytesPerKey*a.receipts.Keys() + a.schemas.service.Memory()
}

func (a *App) unready() error {
	switch {
	case a.draining.Err() != nil:
		return errors.New("shutting down")
	case !a.kafka.metadata.Reached():
		return errors.New("no broker has answered yet; check --brokers")
	}
	return nil
}

// Wait serves until ctx ends. It then goes unready, serves on for the drain
// delay, lets the requests in flight finish, and closes everything.
func (a *App) Wait(ctx context.Context) error {
	defer a.logQueue.Close()
	select {
	case err := <-a.api.failed:
		return errors.Join(err, a.close())
	case err := <-a.admin.failed:
		return errors.Join(err, a.close())
	case <-ctx.Done():
	}
	a.beginDrain()
	a.log.Info("shutting down", zap.Duration("drain_delay", a.config.DrainDelay))
	if a.config.DrainDelay > 0 {
		time.Sleep(a.config.DrainDelay)
		a.api.stopAccepting()
	}

	// A request with a longer deadline than the default is cut short by close,
	// and still gets a true answer.
	a.api.finishRequests(a.config.DeliveryTimeout)
	err := a.close()
	a.log.Info("stopped")
	return err
}

// close works on an App that Start left half built.
func (a *App) close() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if a.instances != nil {
		// The instances leave their groups, which needs the connections to Kafka.
		a.instances.Close()
	}
	a.receipts.Close()
	a.schemas.close()
	if a.kafka != nil {
		err = a.kafka.close(ctx)
	}
	a.api.close(ctx)
	if a.traces != nil {
		ctx, cancel := context.WithTimeout(context.Background(), lastSpansTimeout)
		defer cancel()
		// A collector that is away is no reason to exit with a failure.
		if err := a.traces.Shutdown(ctx); err != nil {
			a.log.Warn("the last spans were not exported", zap.Error(err))
		}
	}
	// Scrapes and profiles are not worth waiting for.
	cancel()
	a.admin.close(ctx)
	if a.files != nil {
		a.files.Close()
	}
	a.gate.Close()
	if a.devBroker != nil {
		a.devBroker.Close()
	}
	return err
}

func (a *App) warnIfExposed(https bool) {
	listen := zap.String("listen", a.APIAddress())
	switch {
	case a.api.socket.Addr().(*net.TCPAddr).IP.IsLoopback():
	case !a.gate.Policy().HasClients():
		a.log.Warn("the API listens beyond loopback with no clients, so anyone who can reach it may write to any topic; list clients in the --config file", listen)
	case !https:
		a.log.Warn("callers' credentials arrive in plain text; set --tls-cert and --tls-key, unless something in front of ackgate ends TLS", listen)
	}
}
