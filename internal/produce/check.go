package produce

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"time"
)

// batchHeaderSize is the size of a record batch with no records.
const batchHeaderSize = 61

// check refuses what Kafka would. Kafka refuses a whole batch for one record's
// sake, and a batch mixes callers.
func check(t *Topic, records []Record, acks Acks, now time.Time) *Error {
	if t.Internal {
		return errorf(Forbidden, "topic %q belongs to Kafka itself and cannot be written; choose another", t.Name)
	}
	if replicas := len(t.Partitions[0].Replicas); acks == AcksAll && t.Config != nil && 0 < replicas && replicas < t.Config.MinInSync {
		return heldUp(TooFewReplicas, "topic %q has a replication factor of %d, so it can never have the %d in-sync replicas that its min.insync.replicas asks for; change one of the two, or send with acks=1",
			t.Name, replicas, t.Config.MinInSync)
	}
	config := t.Config
	if config == nil {
		config = &TopicConfig{MaxMessageBytes: largestBatch, maxPast: MaxTimestamp, maxFuture: MaxTimestamp}
	}
	nowMillis := now.UnixMilli()
	for i := range records {
		if code, reason := checkRecord(t, config, &records[i], nowMillis); code != "" {
			return &Error{Code: code, Detail: fmt.Sprintf("records[%d] %s", i, reason), Refused: new(i)}
		}
	}
	return nil
}

func checkRecord(t *Topic, config *TopicConfig, r *Record, nowMillis int64) (code Code, reason string) {
	switch size := sizeAlone(r); {
	case size > largestBatch:
		return RecordTooLarge, fmt.Sprintf("takes %d bytes in Kafka, and one request to a broker holds at most %d; send less", size, largestBatch)
	case size > config.MaxMessageBytes:
		return RecordTooLarge, fmt.Sprintf("takes %d bytes in Kafka, and topic %q allows %d; send less, or raise the topic's max.message.bytes",
			size, t.Name, config.MaxMessageBytes)
	case r.HasPartition && (r.Partition < 0 || int(r.Partition) >= len(t.Partitions)):
		return InvalidRecord, fmt.Sprintf("names partition %d, and topic %q has partitions 0 to %d; name one of those, or leave it out",
			r.Partition, t.Name, len(t.Partitions)-1)
	case r.Key == nil && config.Compacted:
		return InvalidRecord, fmt.Sprintf("has no key, and topic %q is compacted; give it a key", t.Name)
	case r.HasTimestamp && nowMillis-r.Timestamp > config.maxPast:
		return InvalidRecord, fmt.Sprintf("has a timestamp more than %d ms in the past, which topic %q refuses (message.timestamp.before.max.ms); give it in milliseconds, or leave it out",
			config.maxPast, t.Name)
	case r.HasTimestamp && r.Timestamp-nowMillis > config.maxFuture:
		return InvalidRecord, fmt.Sprintf("has a timestamp more than %d ms in the future, which topic %q refuses (message.timestamp.after.max.ms); correct it, or leave it out",
			config.maxFuture, t.Name)
	}
	return "", ""
}

// sizeAlone is the exact size of an uncompressed batch that holds only r,
// which is what Kafka compares with max.message.bytes.
func sizeAlone(r *Record) int64 {
	const attributesAndDeltas = 3
	body := attributesAndDeltas + prefixedSize(r.Key) + prefixedSize(r.Value) + varintSize(len(r.Headers))
	for _, header := range r.Headers {
		body += prefixedSize(header.Key) + prefixedSize(header.Value)
	}
	return int64(batchHeaderSize + varintSize(body) + body)
}

// sizeInBatch is the most that r adds to an uncompressed batch.
func sizeInBatch(r *Record) int64 {
	return sizeAlone(r) - batchHeaderSize + binary.MaxVarintLen64 + binary.MaxVarintLen32
}

func prefixedSize(b []byte) int { return varintSize(len(b)) + len(b) }

func varintSize(n int) int { return (bits.Len(uint(n)<<1|1) + 6) / 7 }
