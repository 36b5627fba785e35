// Package ackgate holds the files that the program carries with it.
package ackgate

import _ "embed" // for the two OpenAPI documents

// OpenAPI describes the native API, in YAML.
//
//go:embed openapi.yaml
var OpenAPI []byte

// OpenAPICompat describes the routes for clients of Confluent's REST Proxy and Strimzi's bridge, in YAML.
//
//go:embed openapi-compat.yaml
var OpenAPICompat []byte
