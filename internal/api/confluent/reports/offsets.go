package reports

import (
	"ackgate/internal/api"
	v3 "ackgate/internal/api/confluent/v3"
	"ackgate/internal/api/problem"
	"ackgate/internal/consume"
	"ackgate/internal/decode"
	"ackgate/internal/kafka"
)

// bothOffsets is the one value that Confluent's proxy takes for offset_type, and the default.
const bothOffsets = "earliest_and_latest"

// offsetsJSON is the V3PartitionOffsets of openapi-compat.yaml.
type offsetsJSON struct {
	v3.Object
	partitionIDs
	Earliest int64 `json:"earliest_offset"`
	Latest   int64 `json:"latest_offset"`
}

// v2OffsetsJSON is the V2PartitionOffsets of openapi-compat.yaml.
type v2OffsetsJSON struct {
	Earliest int64 `json:"beginning_offset"`
	Latest   int64 `json:"end_offset"`
}

func (r Routes) showOffsets(x *api.Exchange, cluster v3.Cluster) (any, error) {
	offsetType := x.Request().URL.Query().Get("offset_type")
	if offsetType != "" && offsetType != bothOffsets {
		return nil, problem.New(problem.InvalidRequest, "offset_type is %s; use %s, or leave it out", decode.Quote(offsetType), bothOffsets)
	}
	partition, offsets, err := r.findOffsets(x)
	if err != nil {
		return nil, err
	}
	// This is the one object whose URL and resource name end differently.
	resource := partitionResource(cluster, partition)
	object := resource.Object("KafkaPartitionWithOffsets")
	object.Metadata.Self += "/offset"
	object.Metadata.ResourceName += "/offset_type=" + bothOffsets
	return offsetsJSON{Object: object, partitionIDs: partitionIDs(partition), Earliest: offsets.Earliest, Latest: offsets.Latest}, nil
}

func (r Routes) showV2Offsets(x *api.Exchange) error {
	_, offsets, err := r.findOffsets(x)
	if err != nil {
		return err
	}
	x.RespondJSON(v2OffsetsJSON(offsets))
	return nil
}

// findOffsets asks the leader of the path's partition for its first and last offsets.
func (r Routes) findOffsets(x *api.Exchange) (kafka.TopicPartition, consume.OffsetRange, error) {
	partition, _, err := r.findPartition(x)
	if err != nil {
		return partition, consume.OffsetRange{}, err
	}
	offsets, err := r.Reader.OffsetRange(x.Context(), partition)
	return partition, offsets, err
}
