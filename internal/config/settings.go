package config

import (
	"cmp"
	"strings"
	"time"
)

// A setting is a flag, a variable and a YAML key with one meaning.
type setting struct {
	name        string
	arg         string // what the help calls its value; empty for a switch
	standard    string // the default, as an operator would write it
	underDev    string // the default with --dev, where it differs
	withConsume string // the default with --consume and without --dev, where it differs
	help        string
	kafkaName   string // the Java producer's name for it
	parse       func(text string) error
	acceptList  bool // a YAML list stands for comma-separated text
	secret      bool // never trimmed, and never shown in a message
}

func (s setting) flag() string { return "--" + s.name }
func (s setting) key() string  { return strings.ReplaceAll(s.name, "-", "_") }
func (s setting) env() string  { return envPrefix + strings.ToUpper(s.key()) }

// defaultFor returns the default of the setting, which may depend on --dev and --consume.
func (s setting) defaultFor(c *Config) string {
	switch {
	case c.Dev:
		return cmp.Or(s.underDev, s.standard)
	case c.Consume:
		return cmp.Or(s.withConsume, s.standard)
	default:
		return s.standard
	}
}

type section struct {
	title    string
	settings []setting
}

// sections lists every setting, bound to the fields of c.
func sections(c *Config) []section {
	const kib, mib, gib = 1 << 10, 1 << 20, 1 << 30
	return []section{
		{"Kafka", []setting{
			{name: "brokers", arg: "HOST:PORT,...", kafkaName: "bootstrap.servers", parse: brokerList(&c.Brokers), acceptList: true,
				help: "Brokers to ask for the rest of the cluster."},
			{name: "client-id", arg: "NAME", standard: "ackgate", kafkaName: "client.id", parse: clientID(&c.ClientID),
				help: "The name that brokers use in their logs and quotas."},
			{name: "kafka-version", arg: "VERSION", parse: kafkaVersion(&c.KafkaVersion),
				help: "The newest Kafka release whose protocol may be used, such as 2.1.0. Without it that is 2.8, except to describe consumer groups. From 2.4 on, a broker that supports less lowers it."},
			{name: "auto-create-topics", standard: "false", underDev: "true", parse: boolean(&c.AutoCreateTopics),
				help: "Let a write create its topic, where the cluster allows it."},
			{name: "dev", standard: "false", parse: boolean(&c.Dev),
				help: "Run an embedded broker on loopback instead. Its records are in memory only, and PUT /dev/fault makes it fail."},
			{name: "dev-partitions", arg: "N", standard: "1", parse: count(&c.DevPartitions, 1, 1000),
				help: "The partitions of a new topic in the embedded broker, unless its creator gives a number."},
		}},
		{"Security toward Kafka", kafkaSecuritySettings(c)},
		{"Durability and deadlines", []setting{
			{name: "default-acks", arg: "0|1|all", standard: "all", kafkaName: "acks", parse: acks(&c.DefaultAcks),
				help: "The durability of a request that names none, unless a topic rule or a source sets another."},
			{name: "delivery-timeout", arg: "TIME", standard: "20s", kafkaName: "delivery.timeout.ms", parse: duration(&c.DeliveryTimeout, time.Millisecond),
				help: "The deadline of a request that names none, unless a source sets another."},
			{name: "max-delivery-timeout", arg: "TIME", standard: "2m", parse: duration(&c.MaxDeliveryTimeout, time.Millisecond),
				help: "The longest deadline that a request may ask for."},
			{name: "request-timeout", arg: "TIME", standard: "10s", kafkaName: "request.timeout.ms", parse: duration(&c.RequestTimeout, time.Millisecond),
				help: "How long one attempt at a broker may take."},
			{name: "retries", arg: "N", standard: untilDeadline, kafkaName: "retries", parse: retries(&c.Retries),
				help: "The most times that a failed attempt is repeated within the deadline. At acks 0 and 1, a repeat can write a record twice."},
			{name: "retry-backoff", arg: "TIME", standard: "100ms", kafkaName: "retry.backoff.ms", parse: duration(&c.RetryBackoff, 0),
				help: "The pause before the first retry. Later pauses double, up to four times this or 400ms, whichever is longer."},
		}},
		{"Safe retries and transactions", []setting{
			{name: "idempotency-topic", arg: "NAME", underDev: "_ackgate_receipts", parse: topicName(&c.IdempotencyTopic),
				help: "The topic that holds the receipts of requests with an Idempotency-Key. Without it, that header is refused."},
			{name: "idempotency-window", arg: "TIME", standard: "1h", parse: duration(&c.IdempotencyWindow, time.Second),
				help: "The least time for which a key is remembered. Give every replica the same."},
			{name: "idempotency-max-keys", arg: "N", standard: "1000000", parse: count(&c.IdempotencyMaxKeys, 1, 1_000_000_000),
				help: "The number of remembered keys, of all replicas together, from which new ones are refused. Each listed client can still use its equal share."},
			{name: "transaction-pool-size", arg: "N", standard: "16", parse: count(&c.TransactionPoolSize, 1, 1024),
				help: "Transactional producers. Keyed and atomic requests that wait at the same time can share one."},
			{name: "transaction-timeout", arg: "TIME", standard: "10s", parse: duration(&c.TransactionTimeout, time.Second),
				help: "How long a transaction may stay open. A killed replica holds read_committed consumers back for that long, and then until Kafka's next check, by default up to 10s later."},
			{name: "transactional-id-prefix", arg: "TEXT", standard: "ackgate-", parse: clientID(&c.TransactionalIDPrefix),
				help: "The start of every transactional id, for Kafka's ACLs."},
		}},
		{"Consumers", []setting{
			{name: "consume", standard: "false", underDev: "true", parse: boolean(&c.Consume),
				help: "Let callers consume topics, as members of a consumer group or as an event stream."},
			{name: "consume-memory", arg: "SIZE", standard: "32MiB", parse: size(&c.ConsumeMemory, mib, 1024*gib),
				help: "Memory for records that have been fetched, and for answers that consumers have not yet read."},
			{name: "max-consumer-instances", arg: "N", standard: "1000", parse: count(&c.MaxConsumerInstances, 1, 100_000),
				help: "The limit on this replica's consumer instances, made by POST /consumers/{group}. At the limit, a listed client may still fill its equal share."},
			{name: "consumer-instance-timeout", arg: "TIME", standard: "5m", parse: duration(&c.ConsumerInstanceTimeout, time.Second),
				help: "How long a consumer instance may go without a request before it is deleted."},
		}},
		{"Topics", []setting{
			{name: "topic-admin", standard: "false", underDev: "true", parse: boolean(&c.TopicAdmin),
				help: "Let callers create, change and delete topics."},
		}},
		{"Schemas", schemaSettings(c)},
		{"Memory and batching", []setting{
			{name: "buffer-memory", arg: "SIZE", standard: "64MiB", withConsume: "48MiB", kafkaName: "buffer.memory", parse: size(&c.BufferMemory, kib, 1024*gib),
				help: "Memory for bodies being read and records on their way to Kafka."},
			{name: "max-block", arg: "TIME", standard: "1s", kafkaName: "max.block.ms", parse: duration(&c.MaxBlock, 0),
				help: "The longest that a request waits for that memory before it gets buffer_full."},
			{name: "batch-size", arg: "SIZE", standard: "1MiB", kafkaName: "batch.size", parse: size(&c.BatchSize, 0, 64*mib),
				help: "The largest batch of records for one partition. A larger record goes alone."},
			{name: "max-request-size", arg: "SIZE", standard: "100MiB", kafkaName: "max.request.size", parse: maxRequestSize(&c.MaxRequestSize),
				help: "The largest produce request. Keep it at or below the brokers' socket.request.max.bytes. More than 100MiB counts as 100MiB."},
			{name: "linger", arg: "TIME", standard: "0s", kafkaName: "linger.ms", parse: duration(&c.Linger, 0),
				help: "How long a record waits for others to share its batch; never more than half its deadline."},
			{name: "compression", arg: "CODEC", standard: "none", kafkaName: "compression.type", parse: oneOf(&c.Compression, "none", "gzip", "snappy", "lz4", "zstd"),
				help: "How batches are compressed: none, gzip, snappy, lz4 or zstd."},
			{name: "pool-size", arg: "N", standard: "2", parse: count(&c.PoolSize, 1, 256),
				help: "Producers for each acks level and broker. Each has one connection."},
		}},
		{"HTTP", []setting{
			{name: "listen", arg: "ADDRESS", standard: ":8080", underDev: "127.0.0.1:8080", parse: listenAddress(&c.Listen),
				help: "Where the API listens."},
			{name: "admin-listen", arg: "ADDRESS", standard: ":8081", underDev: "127.0.0.1:8081", parse: listenAddress(&c.AdminListen),
				help: "Where /metrics, /healthz and /readyz listen."},
			{name: "base-path", arg: "PATH", parse: basePath(&c.BasePath),
				help: "Serve every API route below this path, such as /kafka-proxy."},
			{name: "trusted-proxies", arg: "NETWORK,...", parse: networkList(&c.TrustedProxies), acceptList: true,
				help: "Proxies whose X-Forwarded-For or Forwarded header gives the caller's address in the log."},
			{name: "max-connections", arg: "N", standard: "auto", parse: connectionCount(&c.MaxConnections),
				help: "Open API connections. Idle ones make way for new ones. auto fits the limits on memory and open files."},
			{name: "read-back", standard: "false", underDev: "true", withConsume: "true", parse: boolean(&c.ReadBack),
				help: "Let callers read records with GET /topics/{topic}/records."},
			{name: "console", standard: "true", parse: boolean(&c.Console),
				help: "Show browsers a page at / that calls the API with its user's own key."},
			{name: "max-body", arg: "SIZE", standard: "16MiB", parse: size(&c.MaxBody, 1, gib),
				help: "The largest request body, after decompression. In a v3 stream it limits each record instead."},
			{name: "max-records", arg: "N", standard: "100000", parse: count(&c.MaxRecords, 1, 100_000_000),
				help: "The most records in one request. A v3 stream may have more."},
			{name: "header-timeout", arg: "TIME", standard: "5s", parse: duration(&c.HeaderTimeout, time.Millisecond),
				help: "How long a request's headers may take to arrive."},
			{name: "body-timeout", arg: "TIME", standard: "10s", parse: duration(&c.BodyTimeout, time.Millisecond),
				help: "How long a body may pause, or lag behind 64KiB a second."},
			{name: "idle-timeout", arg: "TIME", standard: "2m", parse: duration(&c.IdleTimeout, time.Millisecond),
				help: "How long an unused keep-alive connection stays open. Keep it above your load balancer's."},
			{name: "drain-delay", arg: "TIME", standard: "5s", underDev: "0s", parse: duration(&c.DrainDelay, 0),
				help: "On SIGTERM, how long it keeps serving while /readyz fails."},
		}},
		{"Clients of other proxies", []setting{
			{name: "compat-style", arg: "PROXY", standard: "confluent", parse: oneOf(&c.CompatStyle, "confluent", "strimzi"),
				help: "Which proxy to imitate on the routes that Confluent's proxy and Strimzi's bridge share: confluent or strimzi."},
			{name: "compat-always-200", standard: "false", parse: boolean(&c.CompatAlways200),
				help: "On those routes, answer 200 with the failure inside when Kafka did not take a record. Many clients then lose it."},
			{name: "replica-url", arg: "URL", parse: replicaURL(&c.ReplicaURL),
				help: "This replica's own address, for the base_uri of a consumer instance. Without it, base_uri follows the request's headers."},
		}},
		{"Security toward callers", []setting{
			{name: "tls-cert", arg: "FILE", parse: filePath(&c.TLSCert),
				help: "A PEM certificate chain. With it the API speaks HTTPS and HTTP/2."},
			{name: "tls-key", arg: "FILE", parse: filePath(&c.TLSKey),
				help: "The PEM key of that certificate."},
			{name: "tls-client-ca", arg: "FILE", parse: filePath(&c.TLSClientCA),
				help: "PEM authorities whose certificates may identify a client."},
			{name: "jwt-issuer", arg: "URL", parse: verbatim(&c.JWTIssuer),
				help: "The issuer whose tokens may identify a client."},
			{name: "jwt-audience", arg: "NAME", parse: verbatim(&c.JWTAudience),
				help: "The audience that those tokens must name."},
			{name: "jwt-audience-claim", arg: "NAME", standard: "aud", parse: nonEmpty(&c.JWTAudienceClaim),
				help: "The claim that must name that audience. Amazon Cognito's access tokens have it in client_id."},
			{name: "jwt-jwks-url", arg: "URL", parse: webURL(&c.JWTKeysURL),
				help: "Where the issuer's keys are. Without it, the issuer's OpenID configuration says."},
			{name: "jwt-claim", arg: "NAME", standard: "sub", parse: nonEmpty(&c.JWTClaim),
				help: "The claim that is matched with each client's jwt_subjects."},
			{name: "cors-origins", arg: "ORIGIN,...", parse: originList(&c.CORSOrigins), acceptList: true,
				help: "Origins, such as https://app.example.com, whose pages may call the API."},
		}},
		{"Program", []setting{
			{name: "config", arg: "FILE", parse: filePath(&c.File),
				help: "A YAML file of settings."},
			{name: "reload-interval", arg: "TIME", standard: "2s", parse: duration(&c.ReloadInterval, time.Millisecond),
				help: "How often certificates, secrets in files, clients, topic rules and sources are checked for changes."},
			{name: "log-level", arg: "LEVEL", standard: "info", parse: oneOf(&c.LogLevel, "debug", "info", "warn", "error"),
				help: "The least severe level that is logged: debug, info, warn or error."},
			{name: "log-format", arg: "FORMAT", standard: "json", underDev: "text", parse: oneOf(&c.LogFormat, "json", "text"),
				help: "How log lines are written: json or text."},
			{name: "pprof", standard: "false", parse: boolean(&c.Pprof),
				help: "Serve Go's profiles under /debug/pprof/ on the admin port."},
		}},
	}
}

// kafkaSecuritySettings are those that are read again when their file changes.
func kafkaSecuritySettings(c *Config) []setting {
	k := &c.Kafka
	return []setting{
		{name: "kafka-properties", arg: "FILE", parse: filePath(&c.KafkaProperties),
			help: "A Java client.properties file. Flags, variables and the --config file overrule it."},
		{name: "kafka-tls", standard: "false", parse: boolean(&k.TLS),
			help: "Connect to brokers by TLS. Each of the next four settings implies it."},
		{name: "kafka-tls-ca", arg: "FILE", parse: filePath(&k.CA.Path),
			help: "PEM authorities that sign the brokers' certificates, in place of the system's."},
		{name: "kafka-tls-cert", arg: "FILE", parse: filePath(&k.Cert.Path),
			help: "A PEM certificate chain to present to brokers."},
		{name: "kafka-tls-key", arg: "FILE", parse: filePath(&k.Key.Path),
			help: "The PEM key of that certificate."},
		{name: "kafka-tls-server-name", arg: "NAME", parse: hostName(&k.ServerName),
			help: "The name to expect in every broker's certificate, in place of its host."},
		{name: "kafka-tls-key-password", arg: "SECRET", kafkaName: "ssl.key.password", parse: secret(&k.KeyPassword), secret: true,
			help: "The password of an encrypted PKCS#8 key."},
		{name: "kafka-tls-verify-hostname", standard: "true", parse: boolean(&k.VerifyHostname),
			help: "Check the name in a broker's certificate. Its chain is checked either way."},
		{name: "sasl-mechanism", arg: "NAME", kafkaName: "sasl.mechanism", parse: mechanism(&k.Mechanism),
			help: "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, AWS_MSK_IAM, or GSSAPI for Kerberos."},
		{name: "sasl-username", arg: "NAME", parse: verbatim(&k.Username),
			help: "The user, or the client id for --sasl-token-url."},
		{name: "sasl-password", arg: "SECRET", parse: secret(&k.Password), secret: true,
			help: "The password or client secret. Other users of the machine can see flags, so prefer the variable or a file."},
		{name: "sasl-password-file", arg: "FILE", parse: filePath(&k.PasswordFile),
			help: "A file that holds it."},
		{name: "sasl-token-file", arg: "FILE", parse: filePath(&k.TokenFile),
			help: "For OAUTHBEARER, a file with a token that something else keeps fresh."},
		{name: "sasl-token-url", arg: "URL", kafkaName: "sasl.oauthbearer.token.endpoint.url", parse: webURL(&k.TokenURL),
			help: "For OAUTHBEARER, where to exchange the client id and secret for tokens."},
		{name: "sasl-scope", arg: "SCOPE", parse: verbatim(&k.Scope),
			help: "The scopes to ask for there, with spaces between them."},
		{name: "sasl-extensions", arg: "KEY=VALUE,...", parse: extensions(&k.Extensions), acceptList: true, secret: true,
			help: "For OAUTHBEARER, extensions to send with the token, such as logicalCluster=lkc-1."},
		{name: "aws-region", arg: "REGION", parse: awsRegion(&k.AWS.Region),
			help: "For AWS_MSK_IAM, the cluster's region, where the brokers' names do not show it."},
		{name: "aws-profile", arg: "NAME", parse: verbatim(&k.AWS.Profile),
			help: "For AWS_MSK_IAM, a profile in the AWS config files to take the credentials from."},
		{name: "aws-role-arn", arg: "ARN", parse: awsRole(&k.AWS.RoleARN),
			help: "For AWS_MSK_IAM, an IAM role to assume with those credentials."},
		{name: "sasl-kerberos-principal", arg: "NAME", parse: kerberosPrincipal(&k.Kerberos.Principal),
			help: "For GSSAPI, the Kerberos principal to log in as, such as ackgate@EXAMPLE.COM."},
		{name: "sasl-kerberos-keytab", arg: "FILE", parse: filePath(&k.Kerberos.Keytab),
			help: "For GSSAPI, the keytab that holds that principal's keys."},
		{name: "sasl-kerberos-service-name", arg: "NAME", kafkaName: "sasl.kerberos.service.name", parse: kerberosServiceName(&k.Kerberos.ServiceName),
			help: "For GSSAPI, the first part of the brokers' principals. Without it, that is kafka."},
		{name: "sasl-kerberos-config", arg: "FILE", parse: filePath(&k.Kerberos.ConfigFile),
			help: "For GSSAPI, the krb5.conf that names the KDC. Without it, that is $KRB5_CONFIG or /etc/krb5.conf."},
	}
}

// reloadedSettings are the credentials, for Kafka and for the schema registry.
func reloadedSettings(c *Config) []setting {
	return append(kafkaSecuritySettings(c), registryConnectionSettings(c)...)
}

func allSettings(c *Config) []setting {
	var all []setting
	for _, s := range sections(c) {
		all = append(all, s.settings...)
	}
	return all
}
