package produce

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"testing"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Version 3 is the oldest with record batches, and 9 the first that is flexible.
var produceVersions = []int16{3, 7, 8, 9}

func requestFrame(version int16) (frame []byte, batchSize int) {
	batch := (&kmsg.RecordBatch{Magic: 2, NumRecords: 7, Records: []byte("opaque")}).AppendTo(nil)
	request := &kmsg.ProduceRequest{Version: version, Topics: []kmsg.ProduceRequestTopic{
		{Topic: "a", Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: 0, Records: batch}, {Partition: 5, Records: batch}}},
	}}
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID("test")).AppendRequest(nil, request, 1), len(batch)
}

func responseFrame(version int16) []byte {
	response := &kmsg.ProduceResponse{Version: version, Topics: []kmsg.ProduceResponseTopic{
		{Topic: "a", Partitions: []kmsg.ProduceResponseTopicPartition{{Partition: 0}, {Partition: 5, ErrorCode: 19}}},
	}}
	frame := make([]byte, 8)
	if response.IsFlexible() {
		frame = append(frame, 0)
	}
	frame = response.AppendTo(frame)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

func TestFramesAreReadAtEveryVersion(t *testing.T) {
	for _, version := range produceVersions {
		frame, size := requestFrame(version)
		request, err := parseProduceRequest(frame)
		batch := wireBatch{records: 7, bytes: size}
		if err != nil || !isRequestFor(kmsg.Produce, frame) || !maps.Equal(request.batches, map[partitionID]wireBatch{{"a", 0}: batch, {"a", 5}: batch}) {
			t.Errorf("request v%d: %+v, %v", version, request, err)
		}
		response, err := parseProduceResponse(responseFrame(version), version)
		if err != nil || !maps.Equal(response.codes, map[partitionID]sarama.KError{{"a", 0}: sarama.ErrNoError, {"a", 5}: sarama.ErrNotEnoughReplicas}) {
			t.Errorf("response v%d: %v, %v", version, response, err)
		}
	}
}

func TestAnotherProtocolIsNotTakenForAHugeFrame(t *testing.T) {
	if _, err := readFrame(bytes.NewReader([]byte("HTTP/1.1 400 Bad Request"))); !errors.Is(err, errBadFrame) {
		t.Errorf("got %v", err)
	}
}

func FuzzFrames(f *testing.F) {
	for _, version := range produceVersions {
		request, _ := requestFrame(version)
		f.Add(request, version)
		f.Add(responseFrame(version), version)
	}
	f.Fuzz(func(t *testing.T, data []byte, version int16) {
		frame, err := readFrame(bytes.NewReader(data))
		if err != nil {
			return
		}
		if !bytes.HasPrefix(data, frame) || int(binary.BigEndian.Uint32(frame)) != len(frame)-4 {
			t.Fatalf("read %x from %x", frame, data)
		}
		// A nil response would be taken for acks=0, where every batch counts as sent.
		if response, err := parseProduceResponse(frame, version); err == nil && response == nil {
			t.Fatal("an answer gave neither a response nor an error")
		}
		if isRequestFor(kmsg.Produce, frame) {
			if request, err := parseProduceRequest(frame); (request == nil) == (err == nil) {
				t.Fatalf("a request gave %v and %v", request, err)
			}
		}
	})
}
