package intercept

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/internal/kafka/conn"
)

var errResponseLost = errors.New("the response was lost on purpose")

// LoseResponse is a ResponseFilter that closes the connection in place of sending the response.
// The broker has carried the request out by then.
func LoseResponse([]byte) ([]byte, error) { return nil, errResponseLost }

// Rewrite decodes the response to a request, lets change alter it, and encodes it again.
func Rewrite(frame []byte, request conn.RequestHeader, change func(kmsg.Response)) ([]byte, error) {
	response := request.Key.Response()
	err := conn.ParseResponse(frame, request, response)
	if err != nil {
		return nil, fmt.Errorf("reading the response to %s: %w", request.Key.Name(), err)
	}
	change(response)
	return conn.ReplaceResponse(frame, response), nil
}

// NotEnoughReplicas returns a fault that refuses every write at acks=all, as Kafka does below
// min.insync.replicas. kfake itself does not enforce that setting. An empty topic means all topics.
func NotEnoughReplicas(topic string) kfake.Fault {
	const acksAll, untilRemoved = -1, -1
	return kfake.Fault{
		Keys:  []kmsg.Key{kmsg.Produce},
		Topic: topic,
		Err:   kerr.NotEnoughReplicas,
		Count: untilRemoved,
		When:  func(request kmsg.Request) bool { return request.(*kmsg.ProduceRequest).Acks == acksAll },
	}
}
