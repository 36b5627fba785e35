// Package conn opens connections to brokers, and sorts the errors that come from them.
//
//	connector.go     dialling, with tls.go and sasl.go
//	newer_version.go a Connector for the few requests that came after Kafka 2.8
//	admin.go         calls that can be cancelled, for every request that is not a write
//	limited.go       the same over a fixed number of connections, for consumers
//	fetch.go         Fetch requests on those connections, whose records sarama does not decode
//	first_answer.go  the same call at several brokers, until one answers
//	errors.go        classes of Kafka's errors
//	explain.go       those errors in words for a caller, with advice.go
//	quotas.go        the pauses that brokers have asked for, with throttle.go and quotas_writes.go
//	frames.go        just enough of the protocol to watch a connection
package conn

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/IBM/sarama"
	gometrics "github.com/rcrowley/go-metrics"

	"ackgate/internal/kafka"
)

func init() {
	// sarama's own meters are never read. They would cost locks on every request, and a
	// goroutine that cannot be stopped.
	gometrics.UseNilMetrics = true
}

const (
	// ConnectTimeout bounds a dial, and each step of the handshake after it. It is
	// short, so that a broker's return is noticed soon.
	ConnectTimeout = 2 * time.Second

	// responseGrace lets a broker's own REQUEST_TIMED_OUT arrive before the connection
	// is given up.
	responseGrace = 500 * time.Millisecond
)

// Settings are a Connector's choices. docs/settings.md explains them.
type Settings struct {
	ClientID       string
	KafkaVersion   string // the newest release whose protocol may be used; empty for 2.8
	RequestTimeout time.Duration
	Compression    string
	MaxRequestSize int64
	// Credentials returns the latest. Connections that are open keep theirs.
	Credentials func() *kafka.Credentials
}

// A Connector opens connections to brokers, each with the latest credentials. It is
// safe for concurrent use.
type Connector struct {
	settings Settings
	config   *sarama.Config
	quotas   *Quotas
}

// NewConnector checks the settings. It makes no connection.
func NewConnector(settings Settings) (*Connector, error) {
	config := sarama.NewConfig()
	config.ClientID = settings.ClientID
	// This is the newest version that is asked for. Each broker's own limits lower it.
	config.Version = sarama.V2_8_0_0
	if settings.KafkaVersion != "" {
		version, err := sarama.ParseKafkaVersion(settings.KafkaVersion)
		if err != nil {
			return nil, fmt.Errorf("--kafka-version: %w", err)
		}
		config.Version = version
	}
	// sarama asks for a broker's limits in a form that came with Kafka 2.4.
	config.ApiVersionsRequest = config.Version.IsAtLeast(sarama.V2_4_0_0)
	// With one request at a time, a retry cannot overtake a later batch, and whoever
	// watches a connection knows which request a response is for.
	config.Net.MaxOpenRequests = 1
	config.Net.WriteTimeout = settings.RequestTimeout + responseGrace
	config.Net.ReadTimeout = max(settings.RequestTimeout+responseGrace, ConnectTimeout)
	config.Producer.Timeout = settings.RequestTimeout

	err := config.Producer.Compression.UnmarshalText([]byte(settings.Compression))
	if err != nil {
		return nil, err
	}
	err = config.Validate()
	if err != nil {
		return nil, fmt.Errorf("settings for Kafka: %w", err)
	}
	return &Connector{settings: settings, config: config, quotas: NewQuotas()}, nil
}

// Config returns a copy of sarama's settings, which the caller may change.
func (c *Connector) Config() *sarama.Config { return new(*c.config) }

// Version returns the newest version of Kafka's protocol that requests may use.
func (c *Connector) Version() sarama.KafkaVersion { return c.config.Version }

// ClientID returns the client id that requests carry.
func (c *Connector) ClientID() string { return c.settings.ClientID }

// Credentials returns what the next connection will present.
func (c *Connector) Credentials() *kafka.Credentials { return c.settings.Credentials() }

// Quotas returns the pauses that brokers have asked of this Connector's connections.
func (c *Connector) Quotas() *Quotas { return c.quotas }

// RequestLimit returns the limit on the size of a produce request.
func (c *Connector) RequestLimit() kafka.RequestLimit {
	compressed := c.config.Producer.Compression != sarama.CompressionNone
	return kafka.RequestLimit{Bytes: c.settings.MaxRequestSize, Compressed: compressed}
}

// ProduceTimeout returns how long to wait for the response to a produce request.
func (c *Connector) ProduceTimeout() time.Duration {
	return c.settings.RequestTimeout + responseGrace
}

// CallTimeout returns how long to wait for the response to any other request.
func (c *Connector) CallTimeout() time.Duration {
	return max(c.settings.RequestTimeout, ConnectTimeout)
}

// A SocketWrapper is given the result of a dial, and returns what sarama gets instead.
// TLS is already set up, so the socket carries Kafka's own frames.
type SocketWrapper func(socket net.Conn, err error) (net.Conn, error)

// Open begins to connect a sarama.Broker, and returns without waiting. It fails only if
// sarama refuses the settings, or the Broker is connected already. The end of ctx stops
// the dial, but does not close a connection that has been made.
func (c *Connector) Open(ctx context.Context, broker *sarama.Broker, wrap SocketWrapper) error {
	credentials := c.Credentials()
	config := *c.config
	// sarama's setting for a proxy is its only way to take a socket from outside.
	config.Net.Proxy.Enable = true
	config.Net.Proxy.Dialer = dialFunc(func(address string) (net.Conn, error) {
		socket, err := Dial(ctx, address)
		if err == nil && credentials.TLS != nil {
			socket, err = StartTLS(ctx, socket, address, credentials.TLS)
		}
		return wrap(socket, err)
	})
	c.configureSASL(ctx, &config, credentials)
	return broker.Open(&config)
}

type dialFunc func(address string) (net.Conn, error)

func (d dialFunc) Dial(_, address string) (net.Conn, error) { return d(address) }

// Dial opens a TCP connection. Its keep-alive probes keep it open through firewalls
// while it is idle, and find out if it has died silently.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	dialer := net.Dialer{
		Timeout:         ConnectTimeout,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3},
	}
	return dialer.DialContext(ctx, "tcp", address)
}
