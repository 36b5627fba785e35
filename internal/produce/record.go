package produce

import (
	"math"
	"strings"
	"time"
)

// Record is one Kafka record. A nil Key or Value is Kafka's null, which
// differs from an empty one.
type Record struct {
	Key, Value   []byte
	Headers      []Header
	Timestamp    int64 // milliseconds since 1970, up to MaxTimestamp
	Partition    int32
	HasTimestamp bool
	HasPartition bool
}

// Header is one of a record's headers. A nil Value is Kafka's null.
type Header struct{ Key, Value []byte }

// MaxTimestamp is the latest timestamp that sarama, which counts in
// nanoseconds, writes unchanged.
const MaxTimestamp = math.MaxInt64 / int64(time.Millisecond)

// What a record and a header count against the buffer, beyond their bytes.
const (
	RecordOverhead = 256
	HeaderOverhead = 128
)

// Acks is a durability level.
type Acks uint8

// The levels. The zero value is the safest.
const (
	AcksAll Acks = iota
	AcksLeader
	AcksNone
	acksLevels
)

func (a Acks) String() string { return [...]string{"all", "1", "0"}[a] }

// ParseAcks reads 0, 1, -1 or all, in any letter case.
func ParseAcks(text string) (Acks, bool) {
	switch {
	case text == "-1", strings.EqualFold(text, "all"):
		return AcksAll, true
	case text == "1":
		return AcksLeader, true
	case text == "0":
		return AcksNone, true
	}
	return 0, false
}

// Outcome is what became of a record.
type Outcome uint8

const (
	// NotWritten means that it is not in the log and never will be.
	NotWritten Outcome = iota
	// Unknown means that it may be in the log, now or later.
	Unknown
	// Sent means that it was written to the broker's socket, at AcksNone.
	Sent
	// Written means that Kafka acknowledged it at the level asked for.
	Written
	outcomes
)

func (o Outcome) String() string {
	return [...]string{"not_written", "unknown", "sent", "written"}[o]
}

// NoOffset is the Offset of a Result for which Kafka gave none.
const NoOffset = -1

// Result is one record's outcome.
type Result struct {
	Offset int64
	// Timestamp is what the log has, in milliseconds, once it is Written or Sent.
	Timestamp int64
	Err       *Error // why it is NotWritten or Unknown
	Partition int32
	Outcome   Outcome
}

// Count has a number of records for each Outcome.
type Count [outcomes]int

// Tally counts results by their Outcome.
func Tally(results []Result) (count Count) {
	for i := range results {
		count[results[i].Outcome]++
	}
	return count
}
