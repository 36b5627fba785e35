{{/*
The program's base path as config gives it: "/" or a path with no final slash. It
is empty if config has no base_path.
*/}}
{{- define "ackgate.basePath" -}}
  {{- range $key, $value := .Values.config -}}
    {{- $isBasePath := eq (include "ackgate.bareKey" $key) "basepath" -}}
    {{- if and $isBasePath (not (kindIs "invalid" $value)) -}}
      {{- printf "/%s" (include "ackgate.text" $value | trimAll "/") -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
Gives "true" if the release may have sources, and ingress.path is the route of all
sources or of one. Otherwise it gives nothing.
*/}}
{{- define "ackgate.ingressRoutesOnlySources" -}}
  {{- $path := printf "/%s/" (.Values.ingress.path | default "/" | trimAll "/") -}}
  {{- $base := include "ackgate.basePath" . | trimSuffix "/" -}}
  {{- $mayHaveSources := or .Values.sources .Values.configSecret -}}
  {{- if and $mayHaveSources (hasPrefix (print $base "/sources/") $path) -}}
    true
  {{- end -}}
{{- end -}}

{{/*
The path that the Ingress routes. It fails the render if requests to that path
would all get a 404 from the program.

The chart does not set base_path by itself, because that would also move the
routes for callers inside the cluster.
*/}}
{{- define "ackgate.ingressPath" -}}
  {{- $path := printf "/%s" (.Values.ingress.path | default "/" | trimAll "/") -}}
  {{- $base := include "ackgate.basePath" . -}}
  {{- if and (not $base) (include "ackgate.ingressRoutesOnlySources" .) -}}
    {{- $base = "/" -}}
  {{- end -}}
  {{- /* The advice below would put every route under /sources, which is meant to expose only the sources. */ -}}
  {{- if and (not $base) (hasPrefix "/sources/" (print $path "/")) -}}
    {{- fail (printf "ingress.path is %s, which routes only the sources, but there are none: list them in sources, or in the file of configSecret" $path) -}}
  {{- end -}}
  {{- if and (ne $path "/") (not $base) -}}
    {{- fail (printf "ingress.path is %s, and an Ingress passes that prefix on: set config.base_path=%s to serve the API below it, or config.base_path=/ if the API should stay at the root" $path $path) -}}
  {{- end -}}
  {{- if and (ne $path "/") (ne $base "/") -}}
    {{- $pathIsBelowBase := hasPrefix (print $base "/") (print $path "/") -}}
    {{- $baseIsBelowPath := hasPrefix (print $path "/") (print $base "/") -}}
    {{- if not (or $pathIsBelowBase $baseIsBelowPath) -}}
      {{- fail (printf "ingress.path is %s, but config.base_path serves the API below %s: give both the same path" $path $base) -}}
    {{- end -}}
  {{- end -}}
  {{- $path -}}
{{- end -}}
