// Package ackgate holds the files that the program carries with it.
package ackgate

import _ "embed" // for OpenAPI

// OpenAPI is the API's specification, in YAML.
//
//go:embed openapi.yaml
var OpenAPI []byte
