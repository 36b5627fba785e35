package conn

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// A frame is a request or a response with the size that comes before it. This file reads
// them with kmsg, because sarama does not export its decoders.

// largestResponse is far above any response on a producer's connection.
const largestResponse = 16 << 20

// The places of the fields that a frame starts with.
const (
	sizeBytes = 4

	requestKeyAt      = sizeBytes
	requestVersionAt  = requestKeyAt + 2
	correlationIDAt   = requestVersionAt + 2
	clientIDLengthAt  = correlationIDAt + 4
	clientIDAt        = clientIDLengthAt + 2
	responseHeaderEnd = sizeBytes + 4 // a response's header is its correlation id
)

var errBadFrame = errors.New("malformed Kafka frame")

// ReadFrame reads one whole frame.
func ReadFrame(r io.Reader) ([]byte, error) {
	var prefix [sizeBytes]byte
	_, err := io.ReadFull(r, prefix[:])
	if err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > largestResponse {
		return nil, fmt.Errorf("%w: the port may speak TLS or another protocol", errBadFrame)
	}
	frame := make([]byte, sizeBytes+size)
	copy(frame, prefix[:])
	_, err = io.ReadFull(r, frame[sizeBytes:])
	return frame, err
}

// A RequestHeader says what kind of request a frame holds.
type RequestHeader struct {
	Key           kmsg.Key
	Version       int16
	CorrelationID uint32
}

// ParseRequestHeader returns false for a frame that is too short to be a request.
func ParseRequestHeader(frame []byte) (RequestHeader, bool) {
	if len(frame) < clientIDAt {
		return RequestHeader{}, false
	}
	return RequestHeader{
		Key:           kmsg.Key(binary.BigEndian.Uint16(frame[requestKeyAt:])),
		Version:       int16(binary.BigEndian.Uint16(frame[requestVersionAt:])),
		CorrelationID: binary.BigEndian.Uint32(frame[correlationIDAt:]),
	}, true
}

// ParseRequest reads a frame into request. Byte slices in the result point into the frame.
func ParseRequest(frame []byte, request kmsg.Request) error {
	header, isRequest := ParseRequestHeader(frame)
	if !isRequest {
		return errBadFrame
	}
	request.SetVersion(header.Version)
	body, err := requestBody(frame, request.IsFlexible())
	if err != nil {
		return err
	}
	return request.ReadFrom(body)
}

// requestBody returns the body of a frame that ParseRequestHeader has accepted.
func requestBody(frame []byte, flexible bool) ([]byte, error) {
	// A null client id has a length of -1.
	clientIDLength := int16(binary.BigEndian.Uint16(frame[clientIDLengthAt:]))
	return skipHeader(frame, clientIDAt+int(max(clientIDLength, 0)), flexible)
}

// ParseResponse reads a frame into response. It fails unless the frame answers the
// request with this header.
func ParseResponse(frame []byte, request RequestHeader, response kmsg.Response) error {
	response.SetVersion(request.Version)
	body, err := skipHeader(frame, responseHeaderEnd, hasFlexibleHeader(response))
	if err != nil {
		return err
	}
	if binary.BigEndian.Uint32(frame[sizeBytes:]) != request.CorrelationID {
		return fmt.Errorf("%w: it answers another request", errBadFrame)
	}
	return response.ReadFrom(body)
}

// ReplaceResponse returns a frame with the header of one that ParseResponse has read, and
// with another body.
func ReplaceResponse(frame []byte, response kmsg.Response) []byte {
	headerBytes := responseHeaderEnd
	if hasFlexibleHeader(response) {
		headerBytes++
	}
	replaced := response.AppendTo(bytes.Clone(frame[:headerBytes]))
	binary.BigEndian.PutUint32(replaced, uint32(len(replaced)-sizeBytes))
	return replaced
}

// hasFlexibleHeader is false for ApiVersions, whose header is the same in every version so that any
// client can read it.
func hasFlexibleHeader(response kmsg.Response) bool {
	return response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16()
}

// skipHeader returns a frame's body. A flexible header ends with its number of tagged
// fields, which is taken to be 0, as sarama does.
func skipHeader(frame []byte, length int, flexible bool) ([]byte, error) {
	if flexible {
		length++
	}
	if len(frame) < length {
		return nil, errBadFrame
	}
	return frame[length:], nil
}
