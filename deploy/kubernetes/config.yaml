# ackgate's settings; docs/settings.md lists the keys. buffer_memory,
# delivery_timeout and drain_delay are flags in deployment.yaml, which outrank
# this file. Change them there, along with the memory and the grace period.
brokers: kafka:9092
