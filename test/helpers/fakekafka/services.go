package fakekafka

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// This file imitates the limits and gaps of managed services.

// LimitRequests has brokers close a connection that sends a larger request, as
// socket.request.max.bytes does.
func (c *Cluster) LimitRequests(bytes int64) { c.requestLimit.Store(bytes) }

// OversizedRequests is the number of requests that were above that limit.
func (c *Cluster) OversizedRequests() int64 { return c.oversized.Load() }

// Connections is the number of connections that brokers have accepted.
func (c *Cluster) Connections() int64 { return c.connections.Load() }

// DropRequests has brokers close a connection that sends a request of this kind.
func (c *Cluster) DropRequests(key kmsg.Key) { c.droppedKinds.Store(key, true) }

func (c *Cluster) dropsRequests(key kmsg.Key) bool {
	_, isDropped := c.droppedKinds.Load(key)
	return isDropped
}

// RemoveAPI is like DropRequests, and brokers also stop listing that kind of request.
func (c *Cluster) RemoveAPI(key kmsg.Key) {
	c.DropRequests(key)
	RewriteResponses(c, func(response *kmsg.ApiVersionsResponse) {
		response.ApiKeys = slices.DeleteFunc(response.ApiKeys, func(listed kmsg.ApiVersionsResponseApiKey) bool { return listed.ApiKey == key.Int16() })
	})
}

// OmitConfigs leaves these settings out when a topic is described.
func (c *Cluster) OmitConfigs(names ...string) {
	isOmitted := func(config kmsg.DescribeConfigsResponseResourceConfig) bool {
		return slices.Contains(names, config.Name)
	}
	RewriteResponses(c, func(response *kmsg.DescribeConfigsResponse) {
		for i := range response.Resources {
			response.Resources[i].Configs = slices.DeleteFunc(response.Resources[i].Configs, isOmitted)
		}
	})
}

// ShowConfig gives every topic a setting when it is described. kfake does not act on it.
func (c *Cluster) ShowConfig(name, value string) {
	c.OmitConfigs(name)
	RewriteResponses(c, func(response *kmsg.DescribeConfigsResponse) {
		for i := range response.Resources {
			config := kmsg.DescribeConfigsResponseResourceConfig{Name: name, Value: &value}
			response.Resources[i].Configs = append(response.Resources[i].Configs, config)
		}
	})
}

// ThrottleWrites puts a throttle time in every response to a produce request. Unlike Kafka,
// the brokers go on reading their connections.
func (c *Cluster) ThrottleWrites(millis int32) (undo func()) {
	return RewriteResponses(c, func(response *kmsg.ProduceResponse) { response.ThrottleMillis = millis })
}

// ThrottleFetches answers every fetch with a throttle time and nothing else, as Kafka does
// past a quota.
func (c *Cluster) ThrottleFetches(millis int32) (undo func()) {
	return RewriteResponses(c, func(response *kmsg.FetchResponse) {
		response.ThrottleMillis = millis
		response.Topics = nil
	})
}
