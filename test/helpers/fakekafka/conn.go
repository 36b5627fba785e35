package fakekafka

import (
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/internal/devbroker/intercept"
	"ackgate/internal/kafka/conn"
)

// A client is one connection to a broker, and that connection's intercept.Filter.
type client struct {
	*intercept.Conn
	broker *Broker
	// severed means that the connection has lost a request, and now drops every other.
	severed bool
}

func newClient(socket net.Conn, broker *Broker) *client {
	c := &client{broker: broker}
	c.Conn = intercept.NewConn(socket, c)
	return c
}

// CheckSize refuses a request above the limit. Kafka does so too, which is how it meets a TLS
// handshake on a plain port.
func (c *client) CheckSize(bytes int64) error {
	cluster := c.broker.cluster
	if bytes > cluster.requestLimit.Load() {
		cluster.oversized.Add(1)
		return intercept.ErrTooLarge
	}
	// Waiting here lets a large request fill the socket, as at a stopped process.
	c.broker.running()
	return nil
}

// FilterRequest drops, holds or records a request, as the test has asked.
func (c *client) FilterRequest(request intercept.Request) (intercept.ResponseFilter, error) {
	cluster := c.broker.cluster
	if !c.severed {
		c.severed = c.broker.running() == Unplugged
	}
	if c.severed {
		return nil, intercept.ErrDrop
	}
	if cluster.dropsRequests(request.Key) {
		return nil, io.ErrUnexpectedEOF
	}
	cluster.waitWhileHeld(request.Key)
	if request.Key == kmsg.Produce {
		c.watch(request.Frame)
	}
	header := request.RequestHeader
	return func(frame []byte) ([]byte, error) { return c.filterResponse(header, frame) }, nil
}

func (c *client) watch(frame []byte) {
	cluster := c.broker.cluster
	cluster.mu.Lock()
	defer cluster.mu.Unlock()
	if cluster.watcher == nil {
		return
	}
	var request kmsg.ProduceRequest
	err := conn.ParseRequest(frame, &request)
	if err != nil {
		cluster.t.Errorf("unreadable produce request: %v", err)
	}
	for _, topic := range request.Topics {
		for _, partition := range topic.Partitions {
			batch := Batch{Broker: c.broker.id, Topic: topic.Topic, Partition: partition.Partition, Acks: request.Acks}
			err = batch.Header.ReadFrom(partition.Records)
			if err != nil {
				cluster.t.Errorf("unreadable batch: %v", err)
			}
			cluster.watcher(batch)
		}
	}
}

// filterResponse rewrites, loses or delays a response, as the test has asked.
func (c *client) filterResponse(request conn.RequestHeader, frame []byte) ([]byte, error) {
	state := c.broker.running()
	frame = c.broker.cluster.rewriteResponse(frame, request)
	if c.broker.cluster.losesAnswer(request.Key) {
		return intercept.LoseResponse(frame)
	}
	if request.Key != kmsg.Produce {
		return frame, nil
	}
	if state == Mute {
		return nil, intercept.ErrDrop
	}
	time.Sleep(time.Duration(c.broker.delay.Load()))
	return frame, nil
}

func (c *client) Close() error {
	c.broker.mu.Lock()
	delete(c.broker.conns, c)
	c.broker.mu.Unlock()
	return c.Conn.Close()
}
