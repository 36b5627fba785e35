package tracing

import (
	"strings"
	"testing"
)

func TestChosenProtocol(t *testing.T) {
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=http://collector:4318 "
	for env, want := range map[string]string{
		"":                             "off",
		"OTEL_SERVICE_NAME=proxy":      "off",
		"OTEL_EXPORTER_OTLP_ENDPOINT=": "off",
		endpoint:                       "http/protobuf",
		"OTEL_TRACES_EXPORTER=OTLP":    "http/protobuf",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=https://collector/v1/traces":                               "http/protobuf",
		endpoint + "OTEL_SDK_DISABLED=TRUE":                                                            "off",
		endpoint + "OTEL_TRACES_EXPORTER=none":                                                         "off",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc":                                                  "grpc",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf": "http/protobuf",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=http/json":                                             "OTEL_EXPORTER_OTLP_PROTOCOL cannot be",
		"OTEL_TRACES_EXPORTER=zipkin":                                                                  "OTEL_TRACES_EXPORTER cannot be",
		"OTEL_EXPORTER_OTLP_ENDPOINT=collector:4317":                                                   "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL",
	} {
		got, err := chosenProtocol(strings.Fields(env))
		if err != nil {
			got = err.Error()
		} else if got == "" {
			got = "off"
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q, want %q", env, got, want)
		}
	}
}
