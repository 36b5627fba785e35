// Package intercept stands between a client's socket and a kfake broker, so that requests and
// responses can be dropped, delayed or changed. The broker of --dev and the brokers of the tests
// both make their faults with it.
package intercept

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"

	"ackgate/internal/kafka/conn"
)

// DefaultRequestLimit is Kafka's default socket.request.max.bytes.
const DefaultRequestLimit = 100 << 20

// sizeBytes is the length of the size that every request and response starts with.
const sizeBytes = 4

// ErrDrop is returned by a Filter or a ResponseFilter to discard a request or a response. The
// connection stays open. Any other error closes it.
var ErrDrop = errors.New("dropped")

var (
	// ErrTooLarge is for a Filter that refuses the size of a request.
	ErrTooLarge = errors.New("the request is too large")
	errTooShort = errors.New("the request is shorter than its header")
)

// A Request is one request as the client sent it.
type Request struct {
	conn.RequestHeader
	// Frame is the whole request, which starts with its size.
	Frame []byte
}

// A Filter decides what becomes of one connection's requests. Its methods may block, and are not
// called concurrently with each other.
type Filter interface {
	// CheckSize is called when a request's size is known, before the rest of it is read.
	CheckSize(bytes int64) error
	// FilterRequest is called before the broker gets a request. It returns the filter for that
	// request's response, or nil if the response is to be sent as it is.
	FilterRequest(request Request) (ResponseFilter, error)
}

// A ResponseFilter is given a whole response, and returns the one to send. It may block.
type ResponseFilter func(frame []byte) ([]byte, error)

// A Conn is the connection that kfake is given in place of a client's socket.
type Conn struct {
	net.Conn
	filter Filter
	// unread is the rest of the request that kfake is reading.
	unread []byte
	// responseFilters has a ResponseFilter for each correlation id that awaits its response.
	responseFilters sync.Map
}

// NewConn returns a connection whose requests pass through the filter.
func NewConn(socket net.Conn, filter Filter) *Conn {
	return &Conn{Conn: socket, filter: filter}
}

// Read gives kfake the requests that the filter lets through.
func (c *Conn) Read(p []byte) (int, error) {
	for len(c.unread) == 0 {
		request, err := c.readRequest()
		if err != nil {
			return 0, err
		}
		responseFilter, err := c.filter.FilterRequest(request)
		if errors.Is(err, ErrDrop) {
			continue
		}
		if err != nil {
			return 0, err
		}
		if responseFilter != nil {
			c.responseFilters.Store(request.CorrelationID, responseFilter)
		}
		c.unread = request.Frame
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *Conn) readRequest() (Request, error) {
	var prefix [sizeBytes]byte
	_, err := io.ReadFull(c.Conn, prefix[:])
	if err != nil {
		return Request{}, err
	}
	size := int64(binary.BigEndian.Uint32(prefix[:]))
	err = c.filter.CheckSize(size)
	if err != nil {
		return Request{}, err
	}

	frame := make([]byte, sizeBytes+size)
	copy(frame, prefix[:])
	_, err = io.ReadFull(c.Conn, frame[sizeBytes:])
	if err != nil {
		return Request{}, err
	}
	header, isRequest := conn.ParseRequestHeader(frame)
	if !isRequest {
		return Request{}, errTooShort
	}
	return Request{RequestHeader: header, Frame: frame}, nil
}

// Write sends a response through its filter. It relies on kfake to write each response in one
// call, and to close the connection after an error.
func (c *Conn) Write(frame []byte) (int, error) {
	correlationID := binary.BigEndian.Uint32(frame[sizeBytes:])
	responseFilter, hasFilter := c.responseFilters.LoadAndDelete(correlationID)
	if !hasFilter {
		return c.Conn.Write(frame)
	}
	filtered, err := responseFilter.(ResponseFilter)(frame)
	if errors.Is(err, ErrDrop) {
		return len(frame), nil
	}
	if err != nil {
		return 0, err
	}
	_, err = c.Conn.Write(filtered)
	return len(frame), err
}
