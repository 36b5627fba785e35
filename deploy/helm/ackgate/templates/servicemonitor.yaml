{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "ackgate.metadata" . | nindent 2 }}
  labels:
    {{- include "ackgate.labelsWith" (list . .Values.serviceMonitor.labels) | nindent 4 }}
spec:
  jobLabel: job
  selector:
    matchLabels:
      {{- include "ackgate.selectorLabels" . | nindent 6 }}
      app.kubernetes.io/component: admin
  endpoints:
    - port: admin
      path: /metrics
      {{- with .Values.serviceMonitor.interval }}
      interval: {{ . }}
      {{- end }}
{{- end }}
