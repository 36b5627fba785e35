package app

import (
	"fmt"
	"io"
	"net"

	"go.uber.org/zap"
)

// welcome tells a developer what --dev has started, and what to try first.
func (a *App) welcome(output io.Writer, broker string) {
	address := a.APIAddress()
	if tcp, ok := a.api.socket.Addr().(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		address = fmt.Sprintf("localhost:%d", tcp.Port)
	}
	scheme := "http://"
	if a.config.TLSCert != "" {
		scheme = "https://"
	}
	root := scheme + address + a.config.BasePath + "/"
	records := root + "topics/orders/records"
	write := "curl " + records + ` -d '{"key": "u1", "value": {"n": 1}}'`
	registry := a.schemas.embeddedURL
	if a.config.LogFormat == "json" {
		fields := []zap.Field{zap.String("try", write)}
		if a.config.Console {
			fields = append(fields, zap.String("console", root))
		}
		if registry != "" {
			fields = append(fields, zap.String("schema_registry", registry))
		}
		a.log.Warn("--dev keeps records in memory only; they are gone when ackgate stops", fields...)
		return
	}
	fmt.Fprintf(output, `
  --dev: the broker at %s keeps records in memory only.
  They are gone when ackgate stops.

  Write a record:  %s
  Read it back:    curl %s

`, broker, write, records)
	if a.config.Console {
		fmt.Fprintf(output, "  Or open the console in a browser: %s\n\n", root)
	}
	if registry != "" {
		fmt.Fprintf(output, "  The schema registry at %s is in memory too.\n\n", registry)
	}
}
