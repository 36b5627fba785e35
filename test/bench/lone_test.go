package bench

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/test/bench/report"
	"ackgate/test/helpers/proxytest"
)

// BenchmarkLoneRequest reports what ackgate adds to the latency of a write. One caller sends one
// request at a time, and a bare client sends the same records straight to the broker.
//
// It runs with and without a delay on the way to the broker. A request takes one round trip to each
// broker, however many records and partitions it has, so the delay should be paid only once.
func BenchmarkLoneRequest(b *testing.B) {
	table := report.NewTable("One caller, one request at a time, one broker with six partitions. Median latency in ms.",
		"Delay", "Records", "Broker alone", "Through ackgate", "Added", "Times the broker's")
	for _, delay := range []time.Duration{0, pathDelay} {
		l := usualLayout
		l.delay = delay
		broker, stopSink := startSink(b, l)
		for _, records := range requestSizes {
			w := usual(records)
			w.connections = 1
			s := ackgate.start(b, broker)
			s.warm(w)
			requests := w.requests(s)
			callers, hangUp := s.dial(1)
			produce := bareProducer(b, broker, w, l.partitions)

			var bare, through, added report.Series
			for round := range fewRounds() {
				bare = append(bare, medianLatency(b, func(int) error { return produce() }))
				through = append(through, medianLatency(b, func(n int) error { return callers[0].call(requests[n%len(requests)]) }))
				added = append(added, through[round]-bare[round])
			}
			table.Row(delay, records, bare, through, added, through.Over(bare))
			hangUp()
			s.stop()
		}
		stopSink()
	}
	show(b, table)
}

func medianLatency(b *testing.B, call func(n int) error) float64 {
	var took report.Series
	for end := time.Now().Add(time.Duration(fewSeconds()) * time.Second / 4); time.Now().Before(end); {
		started := time.Now()
		check(b, call(len(took)))
		took = append(took, milliseconds(time.Since(started)))
	}
	return took.Median()
}

// bareProducer returns a function that sends one ready-made produce request at
// acks=all and reads its answer, with no client library's work in between.
func bareProducer(b *testing.B, broker string, w workload, partitions int) func() error {
	const version = 7 // its answer's header is only a correlation id
	topic := kmsg.ProduceRequestTopic{Topic: "t0"}
	for p := range min(partitions, w.records) {
		var numbers []int
		for n := p; n < w.records; n += partitions {
			numbers = append(numbers, n)
		}
		topic.Partitions = append(topic.Partitions, kmsg.ProduceRequestTopicPartition{Partition: int32(p), Records: recordBatch(numbers, w.valueSize)})
	}
	request := kmsg.NewRequestFormatter().AppendRequest(nil,
		&kmsg.ProduceRequest{Version: version, Acks: -1, TimeoutMillis: 10_000, Topics: []kmsg.ProduceRequestTopic{topic}}, 1)

	conn, err := net.Dial("tcp", broker)
	check(b, err)
	b.Cleanup(func() { _ = conn.Close() })
	reader := bufio.NewReader(conn)
	return func() error {
		_ = conn.SetDeadline(time.Now().Add(proxytest.Patience))
		if _, err := conn.Write(request); err != nil {
			return err
		}
		var header struct{ Size, CorrelationID int32 }
		if err := binary.Read(reader, binary.BigEndian, &header); err != nil {
			return err
		}
		body := make([]byte, header.Size-4)
		if _, err := io.ReadFull(reader, body); err != nil {
			return err
		}
		response := kmsg.ProduceResponse{Version: version}
		err := response.ReadFrom(body)
		if err != nil || len(response.Topics) != 1 || len(response.Topics[0].Partitions) != len(topic.Partitions) {
			return errors.Join(err, fmt.Errorf("the broker answered %+v", response))
		}
		for _, partition := range response.Topics[0].Partitions {
			err = errors.Join(err, kerr.ErrorForCode(partition.ErrorCode))
		}
		return err
	}
}

func recordBatch(numbers []int, valueSize int) []byte {
	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		Magic: 2, FirstTimestamp: now, MaxTimestamp: now, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
		NumRecords: int32(len(numbers)), LastOffsetDelta: int32(len(numbers) - 1),
	}
	for i, n := range numbers {
		record := kmsg.Record{OffsetDelta: int32(i), Key: []byte(key(n)), Value: []byte(value(n, valueSize))}
		record.Length = int32(len(record.AppendTo(nil)) - 1) // a length of 0 takes one byte
		batch.Records = record.AppendTo(batch.Records)
	}
	// The length and the checksum each cover what follows them.
	const afterLength, afterChecksum = 12, 21
	encoded := batch.AppendTo(nil)
	batch.Length = int32(len(encoded) - afterLength)
	batch.CRC = int32(crc32.Checksum(encoded[afterChecksum:], crc32.MakeTable(crc32.Castagnoli)))
	return batch.AppendTo(nil)
}
