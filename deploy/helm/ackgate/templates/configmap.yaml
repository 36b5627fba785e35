{{- if not .Values.configSecret -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "ackgate.metadata" . | nindent 2 }}
  labels:
    {{- include "ackgate.labels" . | nindent 4 }}
data:
  config.yaml: |
    {{- include "ackgate.configFile" . | nindent 4 }}
{{- end }}
