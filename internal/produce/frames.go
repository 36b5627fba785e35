package produce

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// This file reads just enough of Kafka's frames for wire.go. It uses kmsg,
// since sarama does not export its decoders.

// largestAnswer is far above any answer on a producer's connection.
const largestAnswer = 16 << 20

// An answer starts with these.
const sizeAndCorrelationID = 8

var errBadFrame = errors.New("malformed Kafka frame")

// readFrame returns a whole frame, with its size prefix.
func readFrame(r io.Reader) ([]byte, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > largestAnswer {
		return nil, fmt.Errorf("%w: the port may speak TLS or another protocol", errBadFrame)
	}
	frame := append(make([]byte, 0, 4+size), prefix[:]...)[:4+size]
	_, err := io.ReadFull(r, frame[4:])
	return frame, err
}

// A request starts with its size (4 bytes), API key (2), version (2),
// correlation id (4) and the length of its client id (2).
const requestPreamble = 14

func isRequestFor(key kmsg.Key, frame []byte) bool {
	return len(frame) >= requestPreamble && kmsg.Key(binary.BigEndian.Uint16(frame[4:])) == key
}

func parseProduceRequest(frame []byte) (*produceRequest, error) {
	decoded := kmsg.ProduceRequest{Version: int16(binary.BigEndian.Uint16(frame[6:]))}
	clientIDLength := max(int(int16(binary.BigEndian.Uint16(frame[12:]))), 0)
	body, err := skipHeader(frame, requestPreamble+clientIDLength, decoded.IsFlexible())
	if err != nil {
		return nil, err
	}
	if err := decoded.ReadFrom(body); err != nil {
		return nil, err
	}
	request := &produceRequest{version: decoded.Version, batches: map[partitionID]wireBatch{}}
	for _, topic := range decoded.Topics {
		for _, partition := range topic.Partitions {
			if len(partition.Records) < batchHeaderSize {
				return nil, errBadFrame
			}
			// The count of records ends the batch's header, and is never compressed.
			count := binary.BigEndian.Uint32(partition.Records[batchHeaderSize-4:])
			request.batches[partitionID{topic.Topic, partition.Partition}] = wireBatch{records: int(count), bytes: len(partition.Records)}
		}
	}
	return request, nil
}

type produceResponse struct {
	codes    map[partitionID]sarama.KError
	throttle time.Duration
}

func parseProduceResponse(frame []byte, version int16) (*produceResponse, error) {
	decoded := kmsg.ProduceResponse{Version: version}
	body, err := skipHeader(frame, sizeAndCorrelationID, decoded.IsFlexible())
	if err != nil {
		return nil, err
	}
	if err := decoded.ReadFrom(body); err != nil {
		return nil, err
	}
	codes := map[partitionID]sarama.KError{}
	for _, topic := range decoded.Topics {
		for _, partition := range topic.Partitions {
			codes[partitionID{topic.Topic, partition.Partition}] = sarama.KError(partition.ErrorCode)
		}
	}
	return &produceResponse{codes, time.Duration(max(decoded.ThrottleMillis, 0)) * time.Millisecond}, nil
}

// skipHeader takes a flexible header's tagged fields to be none, as sarama does.
func skipHeader(frame []byte, length int, flexible bool) ([]byte, error) {
	if flexible {
		length++
	}
	if len(frame) < length {
		return nil, errBadFrame
	}
	return frame[length:], nil
}
