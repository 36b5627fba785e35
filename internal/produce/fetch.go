package produce

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/IBM/sarama"
)

// fetchBytes is a wish: Kafka sends a larger first batch whole.
const fetchBytes = 1 << 20

// A partitionLog reads one partition from its leader, as a read_committed
// consumer does.
type partitionLog struct {
	broker  *sarama.Broker
	version sarama.KafkaVersion
	partitionID
}

// bounds returns the first offset, and the one after the last committed.
func (log partitionLog) bounds() (start, end int64, err error) {
	if start, err = log.offsetAt(sarama.OffsetOldest); err == nil {
		end, err = log.offsetAt(sarama.OffsetNewest)
	}
	return start, end, err
}

func (log partitionLog) offsetAt(moment int64) (int64, error) {
	request := &sarama.OffsetRequest{Version: 2, IsolationLevel: sarama.ReadCommitted}
	request.AddBlock(log.topic, log.number, moment, 1)
	response, err := log.broker.GetAvailableOffsets(request)
	if err != nil {
		return 0, err
	}
	block := response.GetBlock(log.topic, log.number)
	if block == nil {
		return 0, errNoAnswer
	}
	if block.Err != sarama.ErrNoError {
		return 0, block.Err
	}
	return block.Offset, nil
}

func (log partitionLog) fetch(offset int64, isolation sarama.IsolationLevel, most int32, wait time.Duration) (*sarama.FetchResponseBlock, error) {
	const noSession, anyLeaderEpoch = -1, -1
	request := &sarama.FetchRequest{Version: 10, MinBytes: 1, MaxBytes: most, MaxWaitTime: int32(wait.Milliseconds()), Isolation: isolation, SessionEpoch: noSession}
	// Version 10 is the first that may return zstd, and 4 the first that knows transactions.
	if !log.version.IsAtLeast(sarama.V2_1_0_0) {
		request.Version = 4
	}
	request.AddBlock(log.topic, log.number, offset, most, anyLeaderEpoch)
	response, err := log.broker.Fetch(request)
	if err != nil {
		return nil, err
	}
	block := response.GetBlock(log.topic, log.number)
	if block == nil {
		return nil, errNoAnswer
	}
	if block.Err != sarama.ErrNoError {
		return nil, block.Err
	}
	return block, nil
}

// scan visits the committed records from one offset up to another, until visit
// returns false.
func (log partitionLog) scan(from, end int64, visit func(StoredRecord) bool) error {
	for from < end {
		block, err := log.fetch(from, sarama.ReadCommitted, fetchBytes, 0)
		if err != nil {
			return err
		}
		// Compaction can leave a batch with no records, which sarama drops.
		next := from + 1
		aborted := abortTracker{ahead: block.AbortedTransactions, open: map[int64]bool{}}
		slices.SortFunc(aborted.ahead, func(a, b *sarama.AbortedTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
		for _, set := range block.RecordsSet {
			batch := set.RecordBatch
			if batch == nil {
				return sarama.ErrUnsupportedForMessageFormat
			}
			if batch.PartialTrailingRecord {
				break
			}
			next = max(next, batch.LastOffset()+1)
			if aborted.hides(batch) {
				continue
			}
			for _, record := range batch.Records {
				offset := batch.FirstOffset + record.OffsetDelta
				if offset >= end || offset >= from && !visit(log.stored(batch, record)) {
					return nil
				}
			}
		}
		from = next
	}
	return nil
}

// stored copies the record, so that keeping it does not keep the whole fetch.
func (log partitionLog) stored(batch *sarama.RecordBatch, record *sarama.Record) StoredRecord {
	timestamp := timestampOf(batch, record)
	stored := StoredRecord{Offset: batch.FirstOffset + record.OffsetDelta, Record: Record{
		Key:          bytes.Clone(record.Key),
		Value:        bytes.Clone(record.Value),
		Timestamp:    timestamp.UnixMilli(),
		HasTimestamp: timestamp.UnixMilli() >= 0,
		Partition:    log.number,
		HasPartition: true,
	}}
	for _, header := range record.Headers {
		stored.Headers = append(stored.Headers, Header{bytes.Clone(header.Key), bytes.Clone(header.Value)})
	}
	return stored
}

func timestampOf(batch *sarama.RecordBatch, record *sarama.Record) time.Time {
	if batch.LogAppendTime {
		return batch.MaxTimestamp
	}
	return batch.FirstTimestamp.Add(record.TimestampDelta)
}

// An abortTracker follows aborted transactions through one fetch.
type abortTracker struct {
	ahead []*sarama.AbortedTransaction // by first offset
	open  map[int64]bool               // by producer id
}

// hides reports whether the next batch is a marker, or was aborted.
func (t *abortTracker) hides(batch *sarama.RecordBatch) bool {
	for len(t.ahead) > 0 && t.ahead[0].FirstOffset <= batch.LastOffset() {
		t.open[t.ahead[0].ProducerID], t.ahead = true, t.ahead[1:]
	}
	if batch.Control {
		delete(t.open, batch.ProducerID)
		return true
	}
	return batch.IsTransactional && t.open[batch.ProducerID]
}
