package produce

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/IBM/sarama"
)

// This file is what a transactor sends to the leaders.

// A portion is records of one partition that go in one batch.
type portion struct {
	partitionID
	records []*Record
	offset  int64 // of the first, once it is written
}

func (p *transactor) writeNote(ctx context.Context, note Note) (offset int64, _ *writeFailure) {
	only := &portion{partitionID: partitionID{note.Topic, note.Partition}, records: []*Record{&note.Record}}
	failure := p.write(ctx, []*portion{only}, time.Now())
	return only.offset, failure
}

// write sends one request to each leader, and returns when Kafka has acknowledged
// every portion or one has failed. No two may share a partition.
func (p *transactor) write(ctx context.Context, portions []*portion, now time.Time) (first *writeFailure) {
	byLeader := map[string][]*portion{}
	for _, o := range portions {
		address := p.pool.engine.view.leader(o.partitionID)
		if address == "" {
			return &writeFailure{o.partitionID, sarama.ErrLeaderNotAvailable}
		}
		byLeader[address] = append(byLeader[address], o)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	failures := make(chan *writeFailure)
	for address, own := range byLeader {
		request := p.produceRequest(own, now)
		go func() { failures <- p.writeAt(ctx, address, request, own) }()
	}
	for range byLeader {
		if failure := <-failures; failure != nil && first == nil {
			first = failure
			cancel()
		}
	}
	return first
}

func (p *transactor) writeAt(ctx context.Context, address string, request *sarama.ProduceRequest, portions []*portion) *writeFailure {
	started, wasSlow := time.Now(), false
	hopeless := func() bool {
		wasSlow = time.Since(started) > slowWrite
		return slices.ContainsFunc(portions, func(o *portion) bool {
			return p.pool.engine.view.leader(o.partitionID) != address || wasSlow && !p.pool.mayWaitFor(o.partitionID, p)
		})
	}
	var response *sarama.ProduceResponse
	err := p.call(ctx, address, hopeless, func(broker *sarama.Broker) (err error) {
		response, err = broker.Produce(request)
		return err
	})
	for i := 0; wasSlow && i < len(portions); i++ {
		p.pool.slow.CompareAndDelete(portions[i].partitionID, p)
	}
	if err != nil {
		return &writeFailure{portions[0].partitionID, err}
	}
	for _, o := range portions {
		switch block := response.GetBlock(o.topic, o.number); {
		case block == nil:
			return &writeFailure{o.partitionID, errNoAnswer}
		case block.Err != sarama.ErrNoError:
			return &writeFailure{o.partitionID, block.Err}
		default:
			o.offset = block.Offset
		}
	}
	return nil
}

// produceRequest uses up the portions' sequence numbers.
func (p *transactor) produceRequest(portions []*portion, now time.Time) *sarama.ProduceRequest {
	config := p.connections.config
	request := &sarama.ProduceRequest{Version: 7, TransactionalID: &p.id, RequiredAcks: sarama.WaitForAll, Timeout: int32(p.pool.engine.settings.RequestTimeout.Milliseconds())}
	// Version 7 is the first that may hold zstd, and 3 the first that knows transactions.
	if !config.Version.IsAtLeast(sarama.V2_1_0_0) {
		request.Version = 3
	}
	for _, o := range portions {
		batch := newBatch(o.records, now)
		batch.Codec, batch.CompressionLevel = config.Producer.Compression, config.Producer.CompressionLevel
		batch.IsTransactional, batch.ProducerID, batch.ProducerEpoch, batch.FirstSequence = true, p.producerID, p.epoch, p.sequences[o.partitionID]
		// After the largest sequence comes 0.
		p.sequences[o.partitionID] = (batch.FirstSequence + int32(len(o.records))) & math.MaxInt32
		request.AddBatch(o.topic, o.number, batch)
	}
	return request
}

// newBatch gives the time now to records that have none.
func newBatch(records []*Record, now time.Time) *sarama.RecordBatch {
	batch := &sarama.RecordBatch{Version: 2, LastOffsetDelta: int32(len(records) - 1), Records: make([]*sarama.Record, len(records))}
	stored := make([]sarama.Record, len(records))
	for i, record := range records {
		at := time.UnixMilli(now.UnixMilli())
		if record.HasTimestamp {
			at = time.UnixMilli(record.Timestamp)
		}
		if i == 0 {
			batch.FirstTimestamp = at
		}
		if at.After(batch.MaxTimestamp) {
			batch.MaxTimestamp = at
		}
		stored[i] = sarama.Record{OffsetDelta: int64(i), TimestampDelta: at.Sub(batch.FirstTimestamp), Key: record.Key, Value: record.Value}
		for j := range record.Headers {
			stored[i].Headers = append(stored[i].Headers, (*sarama.RecordHeader)(&record.Headers[j]))
		}
		batch.Records[i] = &stored[i]
	}
	return batch
}
