// Package config turns flags, variables and a YAML file into one checked
// value. Every setting, with its default and help, is a row in settings.go or
// schema_settings.go.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"time"
)

// RetriesUntilDeadline is the value of Config.Retries that sets no count.
const RetriesUntilDeadline = -1

// Config holds every setting. docs/settings.md explains them.
type Config struct {
	Brokers          []string
	ClientID         string
	AutoCreateTopics bool
	Dev              bool
	DevPartitions    int
	File             string

	KafkaVersion string // empty to agree on one with each broker

	// Kafka is as it was at the start; RereadKafka gives it as it is now.
	Kafka           KafkaSecurity
	KafkaProperties string

	// SchemaRegistry is as it was at the start; RereadSchemaRegistry gives it as it is now.
	SchemaRegistry        SchemaRegistry
	SchemaRefreshInterval time.Duration
	SchemaCacheSize       int64
	RegisterSchemas       bool

	TLSCert, TLSKey, TLSClientCA                 string
	CORSOrigins                                  []string
	JWTIssuer, JWTAudience, JWTKeysURL, JWTClaim string
	JWTAudienceClaim                             string
	ReloadInterval                               time.Duration

	Listen          string
	AdminListen     string
	BasePath        string // empty, or with a slash at its start and none at its end
	TrustedProxies  []netip.Prefix
	MaxConnections  int
	ReadBack        bool
	Console         bool
	CompatStyle     string // "confluent" or "strimzi"
	CompatAlways200 bool
	ReplicaURL      string // empty, or with no slash at its end
	MaxBody         int64
	MaxRecords      int
	HeaderTimeout   time.Duration
	BodyTimeout     time.Duration
	IdleTimeout     time.Duration
	DrainDelay      time.Duration

	DefaultAcks        string // "0", "1" or "all"
	DeliveryTimeout    time.Duration
	MaxDeliveryTimeout time.Duration
	RequestTimeout     time.Duration
	Retries            int
	RetryBackoff       time.Duration

	BufferMemory   int64
	MaxBlock       time.Duration
	BatchSize      int64
	MaxRequestSize int64
	Linger         time.Duration
	Compression    string
	PoolSize       int

	IdempotencyTopic      string // empty if keys are not honoured
	IdempotencyWindow     time.Duration
	IdempotencyMaxKeys    int
	TransactionPoolSize   int
	TransactionTimeout    time.Duration
	TransactionalIDPrefix string

	Consume       bool
	ConsumeMemory int64

	MaxConsumerInstances    int
	ConsumerInstanceTimeout time.Duration

	TopicAdmin bool

	LogLevel  string
	LogFormat string
	Pprof     bool

	// Warnings are things to tell the operator that do not stop the start.
	Warnings []string

	// fixed has the settings that are not taken from a file again when credentials are reloaded.
	fixed map[string]source
}

// reconcile checks the settings that depend on each other.
func (c *Config) reconcile(given map[string]source) error {
	if c.JWTKeysURL == "" && webURL(new(string))(c.JWTIssuer) != nil {
		return fmt.Errorf("--jwt-issuer %s: use an http(s) URL with no user or password in it, or give --jwt-jwks-url too", cannotBe(c.JWTIssuer))
	}
	if crossesNetworkInClear(cmp.Or(c.JWTKeysURL, c.JWTIssuer)) {
		c.Warnings = append(c.Warnings, "the issuer's keys are not fetched over https, which lets anyone on the network forge a token: change --jwt-jwks-url or --jwt-issuer")
	}
	if c.Dev && len(c.Brokers) > 0 {
		return fmt.Errorf("--dev keeps records in memory and would ignore %s: use --dev or --brokers, not both", given["brokers"].origin)
	}
	if !c.Dev && len(c.Brokers) == 0 {
		return errors.New("no Kafka to write to: pass --brokers HOST:PORT, or --dev for an embedded in-memory broker")
	}
	if c.DeliveryTimeout > c.MaxDeliveryTimeout {
		if chosen, ok := given["delivery-timeout"]; ok {
			return c.deliveryTimeoutTooLong(chosen)
		}
		c.DeliveryTimeout = c.MaxDeliveryTimeout
	}
	if c.Compression == "zstd" && beforeZstd.MatchString(c.KafkaVersion) {
		return fmt.Errorf("%s is zstd, which needs Kafka 2.1, but %s is %s: change one of them",
			given["compression"].origin, given["kafka-version"].origin, c.KafkaVersion)
	}
	// Before 1.0, Kafka takes the Kerberos exchange outside its own requests, which the
	// producers' connections cannot follow.
	if c.Kafka.Mechanism == gssapi && strings.HasPrefix(c.KafkaVersion, "0.") {
		return fmt.Errorf("%s selects GSSAPI, for which ackgate needs Kafka 1.0, but %s is %s: change one of them",
			given["sasl-mechanism"].origin, given["kafka-version"].origin, c.KafkaVersion)
	}
	if err := needs(given, callerNeeds); err != nil {
		return err
	}
	c.Warnings = append(c.Warnings, c.Kafka.warnings()...)
	return c.Kafka.agreesWith(given["brokers"])
}

// deliveryTimeoutTooLong returns the error for a default deadline above the longest one.
func (c *Config) deliveryTimeoutTooLong(chosen source) error {
	value := cmp.Or(chosen.written, c.DeliveryTimeout.String())
	fix := "lower the first or raise the second"
	if c.DeliveryTimeout == longestDuration {
		fix = "lower the first, overrule it with --delivery-timeout, or raise the second to its limit of 24h"
	}
	return fmt.Errorf("%s is %s, which is longer than --max-delivery-timeout (%s): %s", chosen.origin, value, c.MaxDeliveryTimeout, fix)
}

var beforeZstd = regexp.MustCompile(`^(0|1|2\.0)\.`)

// callerNeeds pairs a setting with another that it is useless without.
var callerNeeds = [][2]string{
	{"tls-cert", "tls-key"}, {"tls-key", "tls-cert"}, {"tls-client-ca", "tls-cert"},
	{"jwt-issuer", "jwt-audience"}, {"jwt-audience", "jwt-issuer"}, {"jwt-jwks-url", "jwt-issuer"}, {"jwt-claim", "jwt-issuer"},
	{"jwt-audience-claim", "jwt-issuer"},
}

func needs(given map[string]source, pairs [][2]string) error {
	for _, pair := range pairs {
		if given[pair[0]].text != "" && given[pair[1]].text == "" {
			return fmt.Errorf("%s needs --%s too", given[pair[0]].origin, pair[1])
		}
	}
	return nil
}
