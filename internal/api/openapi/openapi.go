// Package openapi prepares the OpenAPI documents that a proxy serves.
package openapi

import (
	"bytes"
	"sync"

	"ackgate"
)

// Documents are the descriptions of one proxy's routes. Each has the proxy's base path as its server's URL.
type Documents struct {
	// Native is openapi.yaml.
	Native []byte
	// Compat is openapi-compat.yaml.
	Compat []byte
	// Combined returns one JSON document that has everything in the other two. It is made on the
	// first call, because few proxies are ever asked for it.
	Combined func() ([]byte, error)
}

// New returns the documents of a proxy whose routes are below basePath, which may be empty.
func New(basePath string) Documents {
	native := withServerURL(ackgate.OpenAPI, basePath)
	compat := withServerURL(ackgate.OpenAPICompat, basePath)
	combined := sync.OnceValues(func() ([]byte, error) { return combine(native, compat) })
	return Documents{Native: native, Compat: compat, Combined: combined}
}

// withServerURL replaces the server's URL in a document's text, so that its comments and order are kept.
func withServerURL(text []byte, basePath string) []byte {
	if basePath == "" {
		return text
	}
	const servers = "\nservers:\n  - url: "
	return bytes.Replace(text, []byte(servers+"/"), []byte(servers+basePath), 1)
}
