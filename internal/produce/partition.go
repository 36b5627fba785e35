package produce

import (
	"sync"

	"github.com/IBM/sarama"
)

const (
	// A request's keyless records go in stretches, which keep batches large:
	// enough of them to use this many partitions, and none longer than a parcel.
	keylessSpread  = 32
	longestStretch = parcelRecords
)

// javaPartitioner keeps no state for records that have a key.
var javaPartitioner = sarama.NewMurmur2Partitioner("")

// probes carry keys to javaPartitioner.
var probes = sync.Pool{New: func() any { return new(sarama.ProducerMessage) }}

// assign sets the Partition of each result.
func (e *Engine) assign(t *Topic, acks Acks, records []Record, results []Result) {
	probe := probes.Get().(*sarama.ProducerMessage)
	defer func() {
		probe.Key = nil
		probes.Put(probe)
	}()
	keyless := 0
	for i := range records {
		switch r := &records[i]; {
		case r.HasPartition:
			results[i].Partition = r.Partition
		case r.Key != nil:
			probe.Key = (*encoded)(&r.Key)
			// Only the key's encoder could fail, and this one cannot.
			results[i].Partition, _ = javaPartitioner.Partition(probe, int32(len(t.Partitions)))
		default:
			keyless++
		}
	}
	if keyless == 0 {
		return
	}

	choices := e.keylessChoices(t, acks)
	spread := min(len(choices), keylessSpread)
	stretch := min((keyless+spread-1)/spread, longestStretch)
	stretches := uint64((keyless + stretch - 1) / stretch)
	first := t.keylessTurn.Add(stretches) - stretches
	placed := 0
	for i := range records {
		if r := &records[i]; !r.HasPartition && r.Key == nil {
			results[i].Partition = choices[(first+uint64(placed/stretch))%uint64(len(choices))]
			placed++
		}
	}
}

// keylessChoices returns the partitions that are likeliest to take a write.
func (e *Engine) keylessChoices(t *Topic, acks Acks) []int32 {
	avoided := e.health.avoided()
	choices := make([]int32, 0, len(t.Partitions))
	best := 0
	for i := range t.Partitions {
		rank := 0
		switch address := t.Partitions[i].address; {
		case t.accepts(int32(i), acks) && !avoided[address]:
			rank = 3
		case t.accepts(int32(i), acks):
			rank = 2
		case address != "":
			rank = 1
		}
		if rank > best {
			best, choices = rank, choices[:0]
		}
		if rank == best {
			choices = append(choices, int32(i))
		}
	}
	return choices
}

// encoded is a sarama.Encoder that an interface holds without allocating.
type encoded []byte

func (b *encoded) Encode() ([]byte, error) { return *b, nil }
func (b *encoded) Length() int             { return len(*b) }
