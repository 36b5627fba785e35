package fakekafka

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/internal/devbroker/intercept"
	"ackgate/internal/kafka/conn"
)

// A rewrite changes the responses to one kind of request.
type rewrite struct {
	key    kmsg.Key
	change func(kmsg.Response)
}

// RewriteResponses changes every response of one type until undo is called.
func RewriteResponses[R kmsg.Response](c *Cluster, change func(R)) (undo func()) {
	var ofType R
	added := &rewrite{key: kmsg.Key(ofType.Key()), change: func(response kmsg.Response) { change(response.(R)) }}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rewrites = append(c.rewrites, added)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.rewrites = slices.DeleteFunc(c.rewrites, func(r *rewrite) bool { return r == added })
	}
}

func (c *Cluster) rewritesOf(key kmsg.Key) []*rewrite {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.rewrites), func(r *rewrite) bool { return r.key != key })
}

// rewriteResponse returns a response's frame after the rewrites of its kind.
func (c *Cluster) rewriteResponse(frame []byte, request conn.RequestHeader) []byte {
	rewrites := c.rewritesOf(request.Key)
	if len(rewrites) == 0 {
		return frame
	}
	rewritten, err := intercept.Rewrite(frame, request, func(response kmsg.Response) {
		for _, r := range rewrites {
			r.change(response)
		}
	})
	if err != nil {
		c.t.Error(err)
		return frame
	}
	return rewritten
}
