// Package tracing exports OpenTelemetry spans over OTLP, if the standard OTEL_*
// variables ask for it.
package tracing

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-logr/logr/funcr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/zap"
)

// Start returns nil, and starts nothing, if env does not ask for tracing.
// Otherwise the SDK reads its further settings from the process's environment,
// and the caller must shut the provider down. It does not wait for the collector.
func Start(env []string, version string, log *zap.Logger) (*sdktrace.TracerProvider, error) {
	protocol, err := chosenProtocol(env)
	if protocol == "" {
		return nil, err
	}
	routeDiagnostics(log)

	ctx := context.Background()
	var exporter sdktrace.SpanExporter
	if protocol == "grpc" {
		exporter, err = otlptracegrpc.New(ctx)
	} else {
		exporter, err = otlptracehttp.New(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the OTEL_EXPORTER_OTLP_* variables: %w", err)
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "ackgate"), attribute.String("service.version", version)),
		resource.WithTelemetrySDK(), resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, errors.Join(fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err), exporter.Shutdown(ctx))
	}
	log.Info("tracing is on", zap.String("protocol", protocol))
	// The batcher's queue is bounded, and drops spans rather than delay a request.
	return sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service)), nil
}

// chosenProtocol returns "" if tracing is off. The specification would have it
// on by default, sending to localhost; here it takes an endpoint or an exporter.
func chosenProtocol(env []string) (string, error) {
	first := func(names ...string) (name, value string) {
		for _, name := range names {
			for _, entry := range env {
				if value, ok := strings.CutPrefix(entry, name+"="); ok && strings.TrimSpace(value) != "" {
					return name, strings.ToLower(strings.TrimSpace(value))
				}
			}
		}
		return "", ""
	}
	_, disabled := first("OTEL_SDK_DISABLED")
	_, exporter := first("OTEL_TRACES_EXPORTER")
	endpointName, endpoint := first("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
	switch {
	case disabled == "true", exporter == "none", exporter == "" && endpoint == "":
		return "", nil
	case exporter != "" && exporter != "otlp":
		return "", fmt.Errorf("OTEL_TRACES_EXPORTER cannot be %q: use otlp or none", exporter)
	case endpoint != "" && !strings.HasPrefix(endpoint, "http://") && !strings.HasPrefix(endpoint, "https://"):
		// The exporters would misread it, and send nowhere.
		return "", fmt.Errorf("%s must be a URL that starts with http:// or https://, such as http://collector:4318", endpointName)
	}
	switch name, protocol := first("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL"); protocol {
	case "", "http/protobuf":
		return "http/protobuf", nil
	case "grpc":
		return protocol, nil
	default:
		return "", fmt.Errorf("%s cannot be %q: use http/protobuf or grpc", name, protocol)
	}
}

// routeDiagnostics puts the SDK's complaints in the log. It drops their
// arguments, which can quote the secrets in OTEL_EXPORTER_OTLP_HEADERS.
func routeDiagnostics(log *zap.Logger) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("tracing failed", zap.Error(err)) }))
	otel.SetLogger(funcr.New(
		func(_, message string) { log.Warn("an OTEL_* variable was ignored", zap.String("reason", message)) },
		funcr.Options{RenderArgsHook: func([]any) []any { return nil }},
	))
}
