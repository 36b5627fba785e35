# Takes everything secret from existing Secrets.
secretMounts: {kafka: kafka-login, tls: api-tls}
configSecret: ackgate-clients
config:
  kafka_properties: /etc/ackgate-secrets/kafka/client.properties
  kafkaTlsCa: /etc/ackgate-secrets/kafka/ca.crt
  tls_cert: /etc/ackgate-secrets/tls/tls.crt
  tls_key: /etc/ackgate-secrets/tls/tls.key
  drain_delay: 0s
