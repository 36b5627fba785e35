apiVersion: v2
name: ackgate
description: An HTTP-to-Kafka proxy that tells each caller what became of its records
type: application
version: 0.1.0
appVersion: 0.1.0
# For matchLabelKeys and unhealthyPodEvictionPolicy.
kubeVersion: ">=1.27.0-0"
keywords: [kafka, http, proxy]
