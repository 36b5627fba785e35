{{- $fewest := ternary .Values.autoscaling.minReplicas .Values.replicaCount (.Values.autoscaling.enabled | default false) -}}
{{- if and .Values.podDisruptionBudget.enabled (gt (int $fewest) 1) -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "ackgate.metadata" . | nindent 2 }}
  labels:
    {{- include "ackgate.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  # A pod that cannot reach Kafka serves nobody, and should not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "ackgate.selectorLabels" . | nindent 6 }}
{{- end }}
