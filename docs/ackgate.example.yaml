# This file has every setting of ackgate, and settings.md explains each one.
# Copy it to ackgate.yaml, keep only the lines that you change, and run:
#
#   ackgate --config ackgate.yaml
#
# Each active line shows the default, except brokers, which has no default.
# Each setting that is commented out is optional, and shows an example value.

# Where to find Kafka. To use an in-memory broker instead, remove brokers and set
# dev to true. dev.md explains that broker.
brokers:
  - localhost:9092
client_id: ackgate
# kafka_version: 2.1.0
auto_create_topics: false
dev: false
dev_partitions: 1

# How ackgate connects to a secured Kafka and logs in. You need only a few of these,
# and security.md says which ones.
# kafka_properties: /etc/ackgate/client.properties
# kafka_tls: true
# kafka_tls_ca: /etc/ackgate/kafka/ca.crt
# kafka_tls_cert: /etc/ackgate/kafka/tls.crt
# kafka_tls_key: /etc/ackgate/kafka/tls.key
# kafka_tls_server_name: kafka.example.com
# kafka_tls_key_password: 'change me'
kafka_tls_verify_hostname: true
# sasl_mechanism: SCRAM-SHA-512
# sasl_username: ackgate
# sasl_password: 'change me'
# sasl_password_file: /etc/ackgate/kafka/password
# sasl_token_file: /etc/ackgate/kafka/token
# sasl_token_url: https://login.example.com/oauth2/token
# sasl_scope: kafka
# sasl_extensions: logicalCluster=lkc-1,identityPoolId=pool-1
# aws_region: eu-west-1
# aws_profile: ackgate
# aws_role_arn: arn:aws:iam::123456789012:role/ackgate
# sasl_kerberos_principal: ackgate@EXAMPLE.COM
# sasl_kerberos_keytab: /etc/ackgate/kafka/ackgate.keytab
# sasl_kerberos_service_name: kafka
# sasl_kerberos_config: /etc/ackgate/kafka/krb5.conf

# The acks level and the deadline of a request that names none, and how ackgate
# retries. durability.md helps you to choose a level.
default_acks: all
delivery_timeout: 20s
max_delivery_timeout: 2m
request_timeout: 10s
retries: until-deadline
retry_backoff: 100ms

# Safe retries and transactions. Callers can send an Idempotency-Key only if you set
# idempotency_topic. idempotency.md explains how to set that topic up.
# idempotency_topic: _ackgate_receipts
idempotency_window: 1h
idempotency_max_keys: 1000000
transaction_pool_size: 16
transaction_timeout: 10s
transactional_id_prefix: ackgate-

# Consuming over HTTP, which consuming.md explains. Setting consume to true changes the
# default of read_back to true, and that of buffer_memory to 48MiB. To get those
# defaults, remove the lines for read_back and buffer_memory below.
consume: false
consume_memory: 32MiB
max_consumer_instances: 1000
consumer_instance_timeout: 5m

# Whether callers may create, change and delete topics. Read topics.md before you
# turn this on.
topic_admin: false

# The schema registry, and how ackgate logs in to it. schemas.md explains how records
# are encoded.
# schema_registry: [https://registry.example.com:8081]
# schema_registry_username: ackgate
# schema_registry_password: 'change me'
# schema_registry_password_file: /etc/ackgate/registry/password
# schema_registry_token: 'change-me'
# schema_registry_token_file: /etc/ackgate/registry/token
# schema_registry_token_url: https://login.example.com/oauth2/token
# schema_registry_scope: schema_registry
# schema_registry_logical_cluster: lsrc-a1b2c3
# schema_registry_identity_pool: pool-a1b2
# schema_registry_tls_ca: /etc/ackgate/registry/ca.crt
# schema_registry_tls_cert: /etc/ackgate/registry/tls.crt
# schema_registry_tls_key: /etc/ackgate/registry/tls.key
# schema_registry_tls_key_password: 'change me'
schema_refresh_interval: 30s
schema_cache_size: 16MiB
register_schemas: false

# The memory for writes, and how records are batched. If you raise buffer_memory,
# limits.md says how much more memory the container needs.
buffer_memory: 64MiB
max_block: 1s
batch_size: 1MiB
max_request_size: 100MiB
linger: 0s
compression: none
pool_size: 2

# Where ackgate listens, and the limits on callers' requests. The admin port has no
# authentication, so keep it away from callers.
listen: ":8080"
admin_listen: ":8081"
# base_path: /kafka-proxy
# trusted_proxies: [10.0.0.0/8]
max_connections: auto
read_back: false
console: true
max_body: 16MiB
max_records: 100000
header_timeout: 5s
body_timeout: 10s
idle_timeout: 2m
drain_delay: 5s
compat_style: confluent
compat_always_200: false
# replica_url: http://10.0.0.7:8080

# HTTPS, and how callers authenticate. This file can also have three lists that are not
# shown here. access.md explains "clients" and "topics", and sources.md explains "sources".
# tls_cert: /etc/ackgate/tls/tls.crt
# tls_key: /etc/ackgate/tls/tls.key
# tls_client_ca: /etc/ackgate/tls/ca.crt
# jwt_issuer: https://login.example.com
# jwt_audience: ackgate
# jwt_jwks_url: https://login.example.com/keys
# jwt_audience_claim: aud
# jwt_claim: sub
# cors_origins: [https://app.example.com]

# How often changed files are reloaded, and the log and profiles, which logging.md
# explains.
reload_interval: 2s
log_level: info
log_format: json
pprof: false
