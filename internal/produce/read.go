package produce

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/IBM/sarama"
)

const (
	// Read-back is outside the byte budget, so these two bound its memory.
	concurrentReads = 2
	readBytes       = 8 << 20
)

// ReadRequest selects records. Without an offset it means the latest ones, and
// without a partition, those of the whole topic.
type ReadRequest struct {
	Partition    int32
	Offset       int64
	Limit        int
	HasPartition bool
	HasOffset    bool
}

// StoredRecord is a record in the log.
type StoredRecord struct {
	Record
	Offset int64
}

// Page is what one read found, oldest first. It may hold fewer records than
// the limit, to stay near readBytes, but holds one if there is any.
type Page struct {
	Records []StoredRecord
	// Next is the offset to read on from, or NoOffset for several partitions.
	Next int64
}

// Read passes committed records to use. It joins no group and keeps no state.
func (e *Engine) Read(ctx context.Context, name string, request ReadRequest, use func(Page)) *Error {
	ctx, cancel := e.bound(ctx, time.Now().Add(readPatience))
	defer cancel()
	select {
	case e.readers <- struct{}{}:
		defer func() { <-e.readers }()
	case <-ctx.Done():
		return errorf(BufferFull, "other read-backs are taking all the room that there is for them; ask again, or use a Kafka consumer")
	}
	for {
		topic, refused := e.Describe(ctx, name)
		if refused != nil {
			return refused
		}
		page, err := e.readPage(ctx, topic, request)
		if err == nil {
			use(page)
			return nil
		}
		// A leader may be changing.
		if err.Cause == "" || !pause(ctx, unhealthyInterval, nil) {
			return err
		}
	}
}

func (e *Engine) readPage(ctx context.Context, topic *Topic, request ReadRequest) (Page, *Error) {
	last := int32(len(topic.Partitions) - 1)
	switch {
	case topic.Internal:
		return Page{}, errorf(Forbidden, "topic %q belongs to Kafka itself and cannot be read here; choose another", topic.Name)
	case request.Partition < 0 || request.Partition > last:
		return Page{}, errorf(InvalidRequest, "topic %q has no partition %d; name one from 0 to %d", topic.Name, request.Partition, last)
	case request.HasPartition || last == 0:
		return e.readPartition(ctx, topic, request)
	case request.HasOffset:
		return Page{}, errorf(InvalidRequest, "an offset belongs to one partition, and topic %q has %d; add partition to the query", topic.Name, last+1)
	}
	var latest []StoredRecord
	for request.Partition = range last + 1 {
		page, err := e.readPartition(ctx, topic, request)
		if err != nil {
			return Page{}, err
		}
		latest = keepLatest(mergeByTime(latest, page.Records), request.Limit)
	}
	return Page{Records: latest, Next: NoOffset}, nil
}

func (e *Engine) readPartition(ctx context.Context, topic *Topic, request ReadRequest) (page Page, _ *Error) {
	partition := partitionID{topic.Name, request.Partition}
	address := topic.Partitions[partition.number].address
	if address == "" {
		return page, setback(partition, sarama.ErrLeaderNotAvailable)
	}
	err := e.control.call(ctx, address, func(broker *sarama.Broker) error {
		log := partitionLog{broker, e.control.config.Version, partition}
		start, end, err := log.bounds()
		if err != nil {
			return err
		}
		if request.HasOffset {
			page, err = log.forward(max(request.Offset, start), end, request.Limit)
		} else {
			page, err = log.latest(start, end, request.Limit)
		}
		return err
	})
	if errors.Is(err, sarama.ErrTopicAuthorizationFailed) {
		return page, refusal(topic.Name, err)
	} else if err != nil {
		return page, setback(partition, err)
	}
	return page, nil
}

func (log partitionLog) forward(from, end int64, limit int) (Page, error) {
	page := Page{Next: max(from, end)}
	var size int64
	err := log.scan(from, end, func(record StoredRecord) bool {
		if size += storedSize(&record); len(page.Records) == limit || size > readBytes && len(page.Records) > 0 {
			page.Next = record.Offset
			return false
		}
		page.Records = append(page.Records, record)
		return true
	})
	return page, err
}

// latest looks further and further back, since compaction and transactions
// leave offsets that hold no record.
func (log partitionLog) latest(start, end int64, limit int) (Page, error) {
	page := Page{Next: end}
	for reach := int64(limit); end > start && len(page.Records) < limit; reach *= 4 {
		from := max(start, end-reach)
		var older []StoredRecord
		var found int
		var size int64
		if err := log.scan(from, end, func(record StoredRecord) bool {
			older, found, size = append(older, record), found+1, size+storedSize(&record)
			if size > 2*readBytes {
				older, size = keepLatest(older, limit), readBytes
			}
			return true
		}); err != nil {
			return page, err
		}
		found += len(page.Records)
		if page.Records = keepLatest(append(older, page.Records...), limit); len(page.Records) < found {
			break
		}
		end = from
	}
	return page, nil
}

func storedSize(r *StoredRecord) int64 {
	return sizeInBatch(&r.Record) + RecordOverhead + int64(len(r.Headers))*HeaderOverhead
}

// keepLatest returns as much of the end as fits the limit and readBytes.
func keepLatest(records []StoredRecord, limit int) []StoredRecord {
	first, size := len(records), int64(0)
	for first > 0 && len(records)-first < limit {
		if size += storedSize(&records[first-1]); size > readBytes && first < len(records) {
			break
		}
		first--
	}
	return slices.Delete(records, 0, first)
}

// mergeByTime keeps the order within a and within b, whatever their timestamps.
func mergeByTime(a, b []StoredRecord) []StoredRecord {
	merged := make([]StoredRecord, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0].Timestamp < a[0].Timestamp {
			merged, b = append(merged, b[0]), b[1:]
		} else {
			merged, a = append(merged, a[0]), a[1:]
		}
	}
	return append(append(merged, a...), b...)
}
