# Every setting at its default, but for brokers, which has none. Keep the lines
# that you change, and run: ackgate --config ackgate.yaml
# settings.md explains each one.

# Kafka
brokers:
  - localhost:9092
client_id: ackgate
auto_create_topics: false
dev: false
dev_partitions: 1

# Durability and deadlines
default_acks: all
delivery_timeout: 20s
max_delivery_timeout: 2m
request_timeout: 10s
retries: until-deadline
retry_backoff: 100ms

# Memory and batching
buffer_memory: 64MiB
max_block: 1s
batch_size: 1MiB
linger: 0s
compression: none
pool_size: 2

# HTTP
listen: ":8080"
admin_listen: ":8081"
read_back: false
max_body: 16MiB
max_records: 100000
header_timeout: 5s
body_timeout: 10s
idle_timeout: 2m
drain_delay: 5s

# Program
log_level: info
log_format: json
pprof: false
