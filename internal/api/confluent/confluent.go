// Package confluent serves the routes of Confluent's REST Proxy and of Strimzi's bridge, so
// that their clients work unchanged. The bridge has a variant of the proxy's v2 API.
//
// Routes, in this file, lists them. Package formats has their error codes. Package decode reads
// their bodies, with the same JSON scanner as the native ones.
package confluent

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"ackgate/internal/api"
	"ackgate/internal/api/body"
	"ackgate/internal/api/confluent/formats"
	"ackgate/internal/kafka"
)

// Settings are the dialect's choices. docs/migrating.md explains them.
type Settings struct {
	// Strimzi is --compat-style=strimzi.
	Strimzi bool
	// Always200 is --compat-always-200.
	Always200 bool
	// Version is the program's.
	Version string
}

// Metadata is what the dialect needs of a cluster.Cache, which documents the methods.
type Metadata interface {
	Describe(ctx context.Context, topic string) (*kafka.Topic, error)
	Cluster(ctx context.Context) (kafka.Cluster, error)
	Configs(ctx context.Context, topic string) (map[string]string, error)
}

// Dialect is an api.Dialect.
type Dialect struct {
	settings Settings
	metadata Metadata
	v2       *formats.Format // Confluent's or Strimzi's
}

// New returns the dialect.
func New(settings Settings, metadata Metadata) *Dialect {
	return &Dialect{settings: settings, metadata: metadata, v2: formats.OfV2(settings.Strimzi)}
}

// Routes lists the dialect's routes.
func (d *Dialect) Routes() []api.Route {
	const get, post = http.MethodGet, http.MethodPost
	v2, v3 := formats.Always(d.v2), formats.Always(formats.V3)
	v2Write := func(request *http.Request) api.Format { return d.formatOfV2Write(request) }
	return []api.Route{
		{Method: post, Pattern: "/topics/{topic}", Rule: api.WritesTopic, Handle: d.writeV2, Format: v2Write},
		{Method: post, Pattern: "/topics/{topic}/partitions/{partition}", Rule: api.WritesTopic, Handle: d.writeV2, Format: v2Write},
		{Method: get, Pattern: "/topics", Rule: api.AnyClient, Handle: api.ListTopics, Format: v2, When: acceptsV2},
		{Method: get, Pattern: "/topics/{topic}", Rule: api.WritesOrReadsTopic, Handle: d.describeTopic, Format: v2, When: acceptsV2},
		{Method: get, Pattern: "/topics/{topic}/partitions", Rule: api.WritesOrReadsTopic, Handle: d.listPartitions, Format: v2},
		{Method: get, Pattern: "/topics/{topic}/partitions/{partition}", Rule: api.WritesOrReadsTopic, Handle: d.describePartition, Format: v2},
		{Method: get, Pattern: "/brokers", Rule: api.AnyClient, Handle: d.listBrokers, Format: v2},
		{Method: get, Pattern: "/", Rule: api.AnyClient, Handle: d.serveRoot, Format: v2},
		{Method: get, Pattern: "/openapi-compat.yaml", Rule: api.AnyClient, Handle: api.ServeCompatSpec, Format: v2, SeriesOnFirstUse: true},
		{Method: get, Pattern: "/openapi", Rule: api.AnyClient, Handle: api.ServeCombinedSpec, Format: v2, SeriesOnFirstUse: true},
		{Method: get, Pattern: "/openapi/v3", Rule: api.AnyClient, Handle: api.ServeCombinedSpec, Format: v2, SeriesOnFirstUse: true},

		{Method: post, Pattern: "/v3/clusters/{cluster}/topics/{topic}/records", Rule: api.WritesTopic, Handle: d.writeV3Stream, Format: v3},
		{Method: post, Pattern: "/v3/clusters/{cluster}/topics/{topic}/records:batch", Rule: api.WritesTopic, Handle: d.writeV3Batch, Format: formats.Always(formats.V3Batch)},
		{Method: get, Pattern: "/v3/clusters", Rule: api.AnyClient, Handle: d.listClusters, Format: v3},
		{Method: get, Pattern: "/v3/clusters/{cluster}", Rule: api.AnyClient, Handle: d.describeCluster, Format: v3},
	}
}

// nativePath matches the paths of ackgate's own routes.
var nativePath = regexp.MustCompile(`^/(groups/.*|sources/.*|transactions|openapi\.yaml|topics/[^/]*/(records|events|raw))$`)

// FormatOfUnmatched knows the dialect's clients by their paths and media types. In Strimzi's
// style it takes every request for one of the bridge's, unless it has a native route's path.
func (d *Dialect) FormatOfUnmatched(request *http.Request) api.Format {
	if strings.HasPrefix(api.RoutedPath(request), "/v3/") {
		return formats.V3
	}
	sendsV2 := strings.Contains(body.MediaTypeOf(request).Name, "vnd.kafka")
	if sendsV2 || acceptsV2(request) {
		return d.v2
	}
	if d.settings.Strimzi && !nativePath.MatchString(api.RoutedPath(request)) {
		return d.v2
	}
	return nil
}

func acceptsV2(request *http.Request) bool {
	return strings.Contains(formats.AcceptHeader(request), "vnd.kafka")
}
