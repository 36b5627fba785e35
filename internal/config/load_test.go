package config

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func writeFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ackgate.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustLoad(t *testing.T, args []string, env ...string) *Config {
	t.Helper()
	c, err := Load(args, env)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func expectConfig(t *testing.T, got, want *Config) {
	t.Helper()
	got.fixed, want.fixed = nil, nil
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func expectError(t *testing.T, err error, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("got %v, want an error that says %s", err, mention)
		}
	}
}

func defaults(brokers ...string) *Config {
	return &Config{
		Brokers: brokers, ClientID: "ackgate", DevPartitions: 1,
		Listen: ":8080", AdminListen: ":8081", MaxBody: 16 << 20, MaxRecords: 100_000, CompatStyle: "confluent", Console: true,
		HeaderTimeout: 5 * time.Second, BodyTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, DrainDelay: 5 * time.Second,
		DefaultAcks: "all", DeliveryTimeout: 20 * time.Second, MaxDeliveryTimeout: 2 * time.Minute,
		RequestTimeout: 10 * time.Second, Retries: RetriesUntilDeadline, RetryBackoff: 100 * time.Millisecond,
		BufferMemory: 64 << 20, MaxBlock: time.Second, BatchSize: 1 << 20, MaxRequestSize: 100 << 20, Compression: "none", PoolSize: 2,
		LogLevel: "info", LogFormat: "json", JWTClaim: "sub", JWTAudienceClaim: "aud", ReloadInterval: 2 * time.Second,
		IdempotencyWindow: time.Hour, IdempotencyMaxKeys: 1_000_000, TransactionPoolSize: 16, TransactionTimeout: 10 * time.Second, TransactionalIDPrefix: "ackgate-",
		Kafka: KafkaSecurity{VerifyHostname: true}, SchemaRefreshInterval: 30 * time.Second, SchemaCacheSize: 16 << 20,
		ConsumeMemory: 32 << 20, MaxConsumerInstances: 1000, ConsumerInstanceTimeout: 5 * time.Minute,
	}
}

func TestDefaults(t *testing.T) {
	expectConfig(t, mustLoad(t, []string{"--brokers", "k:9092"}), defaults("k:9092"))
}

func TestDevDefaults(t *testing.T) {
	want := defaults()
	want.Dev, want.AutoCreateTopics, want.ReadBack, want.IdempotencyTopic = true, true, true, "_ackgate_receipts"
	want.SchemaRefreshInterval = time.Second
	want.Consume = true
	want.TopicAdmin = true
	want.Listen, want.AdminListen, want.DrainDelay, want.LogFormat = "127.0.0.1:8080", "127.0.0.1:8081", 0, "text"
	expectConfig(t, mustLoad(t, []string{"--dev"}), want)
	expectConfig(t, mustLoad(t, nil, "ACKGATE_DEV=1"), want)

	want.File, want.ReadBack, want.Listen = writeFile(t, "dev: yes\nlisten: :9000"), false, ":9000"
	expectConfig(t, mustLoad(t, []string{"--config", want.File, "--read-back=false"}), want)
}

func TestEverySettingReachesItsFieldFromEverySource(t *testing.T) {
	values := map[string]string{
		"brokers": "a:1,b:2", "client-id": "shop", "auto-create-topics": "true", "dev": "false", "dev-partitions": "3",
		"default-acks": "1", "delivery-timeout": "1s", "max-delivery-timeout": "2s", "request-timeout": "3s", "retries": "4", "retry-backoff": "4s",
		"buffer-memory": "1KiB", "max-block": "6s", "batch-size": "2KiB", "max-request-size": "8KiB", "linger": "7s", "compression": "lz4", "pool-size": "5",
		"listen": ":1", "admin-listen": ":2", "pprof": "true", "read-back": "true", "console": "false", "max-body": "3KiB", "max-records": "6",
		"header-timeout": "8s", "body-timeout": "9s", "idle-timeout": "11s", "drain-delay": "12s", "log-level": "warn", "log-format": "text",
		"kafka-version": "3.1", "reload-interval": "13s", "tls-cert": "c.pem", "tls-key": "k.pem", "tls-client-ca": "ca.pem", "cors-origins": "https://a.example",
		"jwt-issuer": "https://i.example", "jwt-audience": "gate", "jwt-jwks-url": "https://i.example/keys", "jwt-claim": "azp", "jwt-audience-claim": "client_id",
		"compat-style": "strimzi", "compat-always-200": "true",
		"idempotency-topic": "receipts", "idempotency-window": "14s", "idempotency-max-keys": "7",
		"transaction-pool-size": "8", "transaction-timeout": "15s", "transactional-id-prefix": "gate.",
		"base-path": "/gate", "trusted-proxies": "10.0.0.0/8", "max-connections": "9",
		"schema-registry": "https://r.example", "schema-refresh-interval": "16s", "schema-cache-size": "4KiB", "register-schemas": "true",
		"consume": "true", "consume-memory": "2MiB", "max-consumer-instances": "7", "consumer-instance-timeout": "9s",
		"topic-admin": "true",
	}
	const s = time.Second
	want := &Config{
		Brokers: []string{"a:1", "b:2"}, ClientID: "shop", AutoCreateTopics: true, DevPartitions: 3,
		DefaultAcks: "1", DeliveryTimeout: s, MaxDeliveryTimeout: 2 * s, RequestTimeout: 3 * s, Retries: 4, RetryBackoff: 4 * s,
		BufferMemory: 1024, MaxBlock: 6 * s, BatchSize: 2048, MaxRequestSize: 8192, Linger: 7 * s, Compression: "lz4", PoolSize: 5,
		Listen: ":1", AdminListen: ":2", Pprof: true, ReadBack: true, MaxBody: 3072, MaxRecords: 6, CompatStyle: "strimzi", CompatAlways200: true,
		HeaderTimeout: 8 * s, BodyTimeout: 9 * s, IdleTimeout: 11 * s, DrainDelay: 12 * s, LogLevel: "warn", LogFormat: "text",
		KafkaVersion: "3.1.0", ReloadInterval: 13 * s, TLSCert: "c.pem", TLSKey: "k.pem", TLSClientCA: "ca.pem", CORSOrigins: []string{"https://a.example"},
		JWTIssuer: "https://i.example", JWTAudience: "gate", JWTKeysURL: "https://i.example/keys", JWTClaim: "azp", JWTAudienceClaim: "client_id",
		IdempotencyTopic: "receipts", IdempotencyWindow: 14 * s, IdempotencyMaxKeys: 7, TransactionPoolSize: 8, TransactionTimeout: 15 * s, TransactionalIDPrefix: "gate.",
		BasePath: "/gate", TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, MaxConnections: 9,
		SchemaRegistry: SchemaRegistry{URLs: []string{"https://r.example"}}, SchemaRefreshInterval: 16 * s, SchemaCacheSize: 4096, RegisterSchemas: true,
		Consume: true, ConsumeMemory: 2 << 20, MaxConsumerInstances: 7, ConsumerInstanceTimeout: 9 * time.Second, TopicAdmin: true,
		Kafka: KafkaSecurity{VerifyHostname: true},
	}
	var args, env, lines []string
	for _, s := range allSettings(&Config{}) {
		// Credentials exclude each other; kafka_test.go and schema_registry_test.go cover them.
		isCredential := s.name != registryURLs && slices.ContainsFunc(reloadedSettings(&Config{}), func(other setting) bool { return other.name == s.name })
		if value := values[s.name]; s.name != "config" && !isCredential {
			args, env, lines = append(args, s.flag()+"="+value), append(env, s.env()+"="+value), append(lines, s.key()+": "+value)
		}
	}
	expectConfig(t, mustLoad(t, args), want)
	expectConfig(t, mustLoad(t, nil, env...), want)
	want.File = writeFile(t, strings.Join(lines, "\n"))
	expectConfig(t, mustLoad(t, nil, "ACKGATE_CONFIG="+want.File+"\r\n"), want)
}

func TestPrecedence(t *testing.T) {
	path := writeFile(t, "brokers: [file:1]\nclient_id: file\npool_size: 3\nmax_records: 3\nretries: 3\nread_back: true")
	got := mustLoad(t, []string{"--config", path, "--pool-size", "9", "--pool-size", "1", "--brokers", "a:1", "--brokers", "b:1"},
		"ACKGATE_CONFIG=other.yaml", "ACKGATE_BROKERS=env:1", "ACKGATE_POOL_SIZE=7", "ACKGATE_MAX_RECORDS=7", "ACKGATE_CLIENT_ID= ", "ACKGATE_READ_BACK=false")
	want := defaults("a:1", "b:1")
	want.File, want.PoolSize, want.MaxRecords, want.ClientID, want.Retries = path, 1, 7, "file", 3
	expectConfig(t, got, want)
}

func TestTheDefaultDeadlineFollowsALowerMaximum(t *testing.T) {
	if c := mustLoad(t, []string{"--dev", "--max-delivery-timeout=3s"}); c.DeliveryTimeout != 3*time.Second {
		t.Errorf("got %s, want 3s", c.DeliveryTimeout)
	}
}

func TestAnUnknownVariableOnlyWarns(t *testing.T) {
	c := mustLoad(t, []string{"--brokers=k:1"}, "PATH=/bin", "ACKGATE_PORT=tcp://192.0.2.1:8080", "ackgate_linger=1s")
	want := defaults("k:1")
	want.Warnings = []string{
		"the variable ACKGATE_PORT is not a setting and is ignored",
		"the variable ackgate_linger is not a setting and is ignored",
	}
	expectConfig(t, c, want)
}

func TestMistakesAreNamed(t *testing.T) {
	tests := []struct {
		args, env string
		mentions  []string
	}{
		{"", "", []string{"--brokers", "--dev"}},
		{"--brokers=,", "", []string{"--brokers", "--dev"}},
		{"--dev", "ACKGATE_BROKERS=k:1", []string{"ACKGATE_BROKERS", "not both"}},
		{"--dev --lingr=1s", "", []string{": --lingr", "--help"}},
		{"--dev --linger", "", []string{"needs an argument: --linger"}},
		{"--dev false", "", []string{`"false"`, "--name=false"}},
		{"--dev --linger=5", "", []string{`--linger cannot be "5"`, "unit"}},
		{"--dev", "ACKGATE_MAX_BODY=big", []string{`ACKGATE_MAX_BODY cannot be "big"`}},
		{"--dev", "ACKGATE_DELIVERY_TIMEOUT=3m", []string{"ACKGATE_DELIVERY_TIMEOUT is 3m0s", "--max-delivery-timeout"}},
		{"--dev --config=absent.yaml", "", []string{"--config", "absent.yaml"}},
		{"--dev --tls-cert=c", "", []string{"--tls-cert needs --tls-key"}},
		{"--dev", "ACKGATE_TLS_KEY=k", []string{"ACKGATE_TLS_KEY needs --tls-cert"}},
		{"--dev --tls-client-ca=c", "", []string{"--tls-client-ca needs --tls-cert"}},
		{"--dev --jwt-issuer=https://i.example", "", []string{"--jwt-issuer needs --jwt-audience"}},
		{"--dev --jwt-audience=a", "", []string{"--jwt-audience needs --jwt-issuer"}},
		{"--dev --jwt-jwks-url=https://i.example", "", []string{"--jwt-jwks-url needs --jwt-issuer"}},
		{"--dev --jwt-claim=azp", "", []string{"--jwt-claim needs --jwt-issuer"}},
		{"--dev --compression=zstd --kafka-version=2.0", "", []string{"--compression", "--kafka-version is 2.0.0"}},
	}
	for _, test := range tests {
		t.Run(test.args+" "+test.env, func(t *testing.T) {
			_, err := Load(strings.Fields(test.args), strings.Fields(test.env))
			expectError(t, err, test.mentions...)
		})
	}
}

func TestEverySettingRefusesNonsenseByName(t *testing.T) {
	for _, s := range allSettings(&Config{}) {
		_, err := Load([]string{"--dev", s.flag() + "=?!"}, nil)
		expectError(t, err, s.flag())
		if s.arg != "FILE" && s.arg != "NAME" && s.arg != "SCOPE" && !s.secret {
			expectError(t, err, "?!")
		}
	}
}

func TestHelpAndVersionNeedNoValidSettings(t *testing.T) {
	for arg, want := range map[string]error{"--help": ErrHelp, "-h": ErrHelp, "--version": ErrVersion} {
		if _, err := Load([]string{arg}, []string{"ACKGATE_LINGER=x"}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", arg, err, want)
		}
	}
}

func TestBadValuesForKeysAndTransactionsAreNamed(t *testing.T) {
	for _, arg := range []string{
		"--idempotency-topic=a/b", "--idempotency-topic=..", "--idempotency-topic=" + strings.Repeat("n", 250), "--idempotency-window=999ms", "--idempotency-window=25h",
		"--idempotency-max-keys=0", "--transaction-pool-size=0", "--transaction-timeout=999ms", "--transactional-id-prefix=a b",
	} {
		name, _, _ := strings.Cut(arg, "=")
		_, err := Load([]string{"--dev", arg}, nil)
		expectError(t, err, name+" cannot be")
	}
	if c := mustLoad(t, []string{"--dev", "--idempotency-topic="}); c.IdempotencyTopic != "" {
		t.Errorf("an empty flag left the topic %q", c.IdempotencyTopic)
	}
}
