package produce

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// lookupGap paces the requests that a flood of unknown names causes.
	lookupGap = 2 * time.Millisecond

	// creationWait is how long a topic may take to appear after Kafka was asked
	// to create it. Kafka gives the same answer while it creates one as when it
	// will not.
	creationWait = 800 * time.Millisecond
	creationPoll = 25 * time.Millisecond
)

// lookups gathers the topics that callers are waiting to hear of, so that one
// request to Kafka serves them all.
type lookups struct {
	wake    chan struct{}
	mu      sync.Mutex
	pending map[lookupKey]*lookup
}

type lookupKey struct {
	name   string
	create bool
}

type lookup struct {
	waiters int
	done    chan struct{}
	topic   *Topic
	err     *Error // with no topic: a refusal, or with a Cause, what to wait for
}

// lookUp asks Kafka about a topic until it knows or ctx ends. In that case the
// error has a Cause.
func (v *view) lookUp(ctx context.Context, name string, create bool) (*Topic, *Error) {
	key, started := lookupKey{name, create}, time.Now()
	waitingFor := connectionTrouble("Kafka", errSilent)
	for {
		l := v.lookups.join(key)
		select {
		case <-l.done:
		case <-ctx.Done():
			v.lookups.leave(key, l)
			if outage := v.outage.Load(); outage != nil {
				waitingFor = outage
			}
			return nil, waitingFor
		}
		switch {
		case l.topic != nil:
			return l.topic, nil
		case l.err.Cause != "":
			waitingFor = l.err
		case create && l.err.Code == UnknownTopic && time.Since(started) < creationWait:
			waitingFor = heldUp(NoLeader, "Kafka has not created topic %q yet; send again, or create it first", name)
		default:
			return nil, l.err
		}
		if !pause(ctx, creationPoll, nil) {
			return nil, waitingFor
		}
	}
}

func (q *lookups) join(key lookupKey) *lookup {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.pending[key]
	if l == nil {
		l = &lookup{done: make(chan struct{})}
		q.pending[key] = l
		signal(q.wake)
	}
	l.waiters++
	return l
}

func (q *lookups) leave(key lookupKey, l *lookup) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if l.waiters--; l.waiters == 0 && q.pending[key] == l {
		delete(q.pending, key)
	}
}

// take removes the pending lookups of one kind.
func (q *lookups) take(create bool) map[string]*lookup {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := map[string]*lookup{}
	for key, l := range q.pending {
		if key.create == create {
			taken[key.name] = l
			delete(q.pending, key)
		}
	}
	return taken
}

func (v *view) lookupLoop(ctx context.Context) {
	for {
		select {
		case <-v.lookups.wake:
		case <-ctx.Done():
			return
		}
		gap := lookupGap
		for _, create := range []bool{false, true} {
			if wanted := v.lookups.take(create); len(wanted) > 0 && !v.answerLookups(ctx, wanted, create) {
				gap = nudgeInterval
			}
		}
		pause(ctx, gap, nil)
	}
}

// answerLookups reports whether Kafka answered.
func (v *view) answerLookups(ctx context.Context, wanted map[string]*lookup, create bool) bool {
	answer, err := v.fetchTopics(ctx, slices.Collect(maps.Keys(wanted)), create, false)
	if err != nil {
		for _, l := range wanted {
			l.err = connectionTrouble("Kafka", err)
			close(l.done)
		}
		return false
	}
	// A new topic enters the view with its config, so that no write skips the checks.
	for name, config := range v.fetchConfigs(ctx, answer) {
		if topic := answer.topics[name]; topic != nil {
			topic.Config = config
		}
	}
	v.apply(answer)
	for name, l := range wanted {
		switch {
		case answer.topics[name] != nil:
			l.topic, l.err = v.cached(name)
		case answer.refused[name] != nil:
			l.err = answer.refused[name]
		default:
			l.err = heldUp(NoLeader, "Kafka shows no partitions of topic %q yet; send again", name)
		}
		close(l.done)
	}
	return true
}
