package devbroker

import (
	"net"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/internal/devbroker/intercept"
	"ackgate/internal/kafka/conn"
)

// CheckSize refuses a request that Kafka would refuse with its default settings.
func (c *client) CheckSize(bytes int64) error {
	if bytes > intercept.DefaultRequestLimit {
		return intercept.ErrTooLarge
	}
	return nil
}

// FilterRequest applies the present fault to a request. It holds the broker's lock, so a request is
// treated wholly under one fault, and the next change of fault finds every stalled connection.
func (c *client) FilterRequest(request intercept.Request) (intercept.ResponseFilter, error) {
	b := c.broker
	b.mu.Lock()
	defer b.mu.Unlock()

	switch {
	case b.fault == Down:
		return nil, net.ErrClosed
	case request.Key == kmsg.Fetch:
		// A fetch may wait at the broker, so the fault at the time of its response decides.
		return c.fetchFilter(request.RequestHeader), nil
	case b.fault == Stall && request.Key == kmsg.Produce:
		return nil, c.stallWrite(request)
	case b.fault == LoseAcks && request.Key == kmsg.Produce:
		return filterWrite(request)
	case b.fault == LoseAcks && request.Key == kmsg.EndTxn:
		return b.filterCommit(request)
	case b.fault == BelowMinISR:
		return missingReplicasFilter(request.RequestHeader), nil
	}
	return nil, nil
}

// stallWrite returns the error that drops a produce request. It needs the broker's lock held.
func (c *client) stallWrite(request intercept.Request) error {
	var write kmsg.ProduceRequest
	err := conn.ParseRequest(request.Frame, &write)
	if err != nil {
		return err
	}
	if hasResponse(&write) {
		c.isStalled = true
	}
	return intercept.ErrDrop
}

// filterWrite loses the response to a produce request. One that is part of a transaction keeps its
// response, because the transaction would otherwise be aborted and nothing would be stored.
func filterWrite(request intercept.Request) (intercept.ResponseFilter, error) {
	var write kmsg.ProduceRequest
	err := conn.ParseRequest(request.Frame, &write)
	if err != nil {
		return nil, err
	}
	if !hasResponse(&write) || write.TransactionID != nil {
		return nil, nil
	}
	return intercept.LoseResponse, nil
}

// hasResponse is false at acks=0, where Kafka sends no response.
func hasResponse(write *kmsg.ProduceRequest) bool { return write.Acks != 0 }

// filterCommit loses the response to the commit of a transaction. It needs b.mu held.
//
// ackgate also learns of a commit by reading its marker in the receipts topic, and would answer a
// request with an Idempotency-Key with a 200. So that topic cannot be read from now on, until the
// fault ends.
func (b *Broker) filterCommit(request intercept.Request) (intercept.ResponseFilter, error) {
	var end kmsg.EndTxnRequest
	err := conn.ParseRequest(request.Frame, &end)
	if err != nil {
		return nil, err
	}
	if !end.Commit {
		return nil, nil
	}
	b.hidesReceipts = true
	return intercept.LoseResponse, nil
}

// fetchFilter returns the filter that drops a response from the receipts topic while that topic is
// hidden.
func (c *client) fetchFilter(request conn.RequestHeader) intercept.ResponseFilter {
	b := c.broker
	isReceipts := func(topic kmsg.FetchResponseTopic) bool {
		// From version 13, which ackgate does not use for receipts, a response names no topic.
		return topic.Topic != "" && topic.Topic == b.settings.ReceiptsTopic
	}
	return func(frame []byte) ([]byte, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !b.hidesReceipts {
			return frame, nil
		}
		var response kmsg.FetchResponse
		err := conn.ParseResponse(frame, request, &response)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(response.Topics, isReceipts) {
			return frame, nil
		}
		c.isStalled = true
		return nil, intercept.ErrDrop
	}
}
