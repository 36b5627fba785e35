# ackgate with one Kafka broker, Prometheus and Grafana, to try on one machine:
#
#   docker compose -f deploy/compose/compose.yaml up --build
#   curl localhost:8080/topics/orders/records -d '{"key": "u1", "value": {"n": 1}}'
#
# Nothing here asks for a password, so ports are published on loopback only.
name: ackgate

services:
  kafka:
    image: &kafka-image apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      # The default of 3 would keep a console consumer from working.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 10s
      timeout: 20s
      retries: 12

  create-topic:
    image: *kafka-image
    entrypoint: [/opt/kafka/bin/kafka-topics.sh]
    command: [--bootstrap-server, "kafka:9092", --create, --if-not-exists, --topic, orders, --partitions, "3"]
    depends_on:
      kafka:
        condition: service_healthy

  ackgate:
    build: ../..
    # No load balancer needs time to notice a shutdown.
    command: ["--brokers=kafka:9092", --read-back, --drain-delay=0s]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    # --drain-delay + --delivery-timeout + 10 s
    stop_grace_period: 30s
    # 2 × --buffer-memory + 128MiB
    mem_limit: 256m
    read_only: true
    cap_drop: [ALL]
    depends_on:
      create-topic:
        condition: service_completed_successfully

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    image: grafana/grafana:12.3.1
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/ackgate.json
    volumes:
      - ./grafana-datasources.yaml:/etc/grafana/provisioning/datasources/ackgate.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/ackgate.yaml:ro
      - ../grafana/ackgate.json:/etc/grafana/dashboards/ackgate.json:ro
    depends_on: [prometheus]
