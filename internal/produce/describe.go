package produce

import (
	"context"
	"slices"
	"time"
)

// readPatience is how long a question waits for Kafka.
const readPatience = 5 * time.Second

// Topics lists, in order, the topics that Kafka shows this proxy, less its
// internal ones.
func (e *Engine) Topics(ctx context.Context) ([]string, *Error) {
	ctx, cancel := e.bound(ctx, time.Now().Add(readPatience))
	defer cancel()
	answer, err := e.view.fetchTopics(ctx, nil, false, false)
	if err != nil {
		return nil, connectionTrouble("Kafka", err)
	}
	names := []string{}
	for name, topic := range answer.topics {
		if !topic.Internal {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Describe asks Kafka about a topic now. It never creates one.
func (e *Engine) Describe(ctx context.Context, name string) (*Topic, *Error) {
	if outage := e.view.outage.Load(); outage != nil && e.Reached() {
		return nil, outage
	}
	return e.lookUp(ctx, name, false, time.Now().Add(readPatience))
}
