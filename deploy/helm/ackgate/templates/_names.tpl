{{/* At most 57 characters, so that "-admin" still fits in a Service's name. */}}
{{- define "ackgate.fullname" -}}
  {{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
  {{- .Values.fullnameOverride | default $name | trunc 57 | trimSuffix "-" -}}
{{- end -}}

{{- define "ackgate.image" -}}
  {{- .Values.image.repository }}:{{ include "ackgate.text" (.Values.image.tag | default .Chart.AppVersion) -}}
{{- end -}}

{{- define "ackgate.scheme" -}}
  {{- $settings := include "ackgate.settings" . | fromJson -}}
  {{- $scheme := "http" -}}
  {{- range keys $settings.flags $settings.file -}}
    {{- if eq (regexReplaceAll `[_-]` (lower .) "") "tlscert" }}{{ $scheme = "https" }}{{ end -}}
  {{- end -}}
  {{- $scheme -}}
{{- end -}}

{{/* A Deployment's selector cannot change, so it holds no version. */}}
{{- define "ackgate.selectorLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "ackgate.labels" -}}
{{ include "ackgate.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | quote }}
{{- end -}}

{{/* Takes the root and a map of labels. The chart's own win, as selectors rely on them. */}}
{{- define "ackgate.labelsWith" -}}
  {{- merge (include "ackgate.labels" (first .) | fromYaml) (last . | default dict) | toYaml -}}
{{- end -}}

{{- define "ackgate.metadata" -}}
name: {{ include "ackgate.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
{{- end -}}
