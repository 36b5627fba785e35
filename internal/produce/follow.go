package produce

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/IBM/sarama"
)

// followWait is how long a broker holds a fetch that finds nothing.
const followWait = 500 * time.Millisecond

// An Entry is a record of a transaction, decided or not, or the marker that ends
// one. Its bytes are valid only during the call that it is passed to.
type Entry struct {
	Offset     int64
	ProducerID int64
	Timestamp  time.Time
	Key, Value []byte
	IsMarker   bool
	Commits    bool // if it is a marker
}

// A Follower is given a partition's entries in order.
type Follower interface {
	// Take gets the entries before the offset next. caughtUp means that the
	// partition held no more when they were read. An error ends Follow.
	Take(entries []Entry, next int64, caughtUp bool) error
}

// ErrLogChanged means that a partition no longer has the offset that was next.
var ErrLogChanged = errors.New("the log has been cut or replaced")

// Facts returns a topic from the view, which asks Kafka only for one it lacks. It
// may create the topic, as a write would.
func (e *Engine) Facts(ctx context.Context, name string) (*Topic, *Error) {
	if topic, _ := e.view.cached(name); topic != nil {
		return topic, nil
	}
	return e.lookUp(ctx, name, e.settings.AutoCreateTopics, time.Now().Add(readPatience))
}

// Replaces reports whether the topic was created anew since earlier was described.
func (t *Topic) Replaces(earlier *Topic) bool { return t.id != earlier.id }

// Follow reads a partition as it grows, through changes of its leader, from the
// first record since a time or the first open transaction, whichever is earlier.
// It returns the error of ctx or of the follower, ErrLogChanged, or an *Error if
// Kafka's ACLs refuse it. The topic must be kept in the view, by calls to Facts.
func (e *Engine) Follow(ctx context.Context, topic string, number int32, since time.Time, follower Follower) error {
	f := &following{partitionID: partitionID{topic, number}, since: since, next: NoOffset, follower: follower}
	for ctx.Err() == nil {
		var err error
		if address := e.view.leader(f.partitionID); address != "" {
			err = e.followAt(ctx, address, f)
		}
		switch {
		case f.refused != nil:
			return f.refused
		case errors.Is(err, sarama.ErrOffsetOutOfRange):
			return ErrLogChanged
		case errors.Is(err, sarama.ErrTopicAuthorizationFailed):
			return errorf(NotAuthorized, "Kafka's ACLs do not let this proxy read topic %q; grant its principal Describe, Read and Write there", topic)
		}
		e.view.nudge()
		pause(ctx, nudgeInterval, nil)
	}
	return ctx.Err()
}

type following struct {
	partitionID
	since    time.Time
	next     int64
	follower Follower
	refused  error // the follower's
}

// followAt returns when a request fails, or the broker no longer leads.
func (e *Engine) followAt(ctx context.Context, address string, f *following) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer cancel()
		err = e.control.callQuietly(ctx, address, func(broker *sarama.Broker) error {
			return f.read(partitionLog{broker, e.control.config.Version, f.partitionID})
		})
	}()
	for e.view.leader(f.partitionID) == address && ctx.Err() == nil {
		pause(ctx, followWait/2, nil)
	}
	cancel()
	<-done
	return err
}

func (f *following) read(log partitionLog) error {
	if f.next == NoOffset {
		firstOpen, err := log.offsetAt(sarama.OffsetNewest)
		if err != nil {
			return err
		}
		recent, err := log.offsetAt(f.since.UnixMilli())
		if err != nil {
			return err
		}
		if f.next = firstOpen; recent >= 0 {
			f.next = min(recent, firstOpen)
		}
	}
	for wait := time.Duration(0); f.refused == nil; wait = followWait {
		block, err := log.fetch(f.next, sarama.ReadUncommitted, fetchBytes, wait)
		if err != nil {
			return err
		}
		var entries []Entry
		entries, f.next = entriesIn(block, f.next)
		f.refused = f.follower.Take(entries, f.next, f.next >= block.HighWaterMarkOffset)
	}
	return nil
}

// entriesIn returns the entries from an offset on, and the offset after them.
func entriesIn(block *sarama.FetchResponseBlock, from int64) (entries []Entry, next int64) {
	const markerKeySize, commitMarker = 4, 1 // a version and a type, of 2 bytes each
	next = from
	for _, set := range block.RecordsSet {
		batch := set.RecordBatch
		if batch == nil || batch.PartialTrailingRecord {
			break
		}
		next = max(next, batch.LastOffset()+1)
		for _, record := range batch.Records {
			entry := Entry{Offset: batch.FirstOffset + record.OffsetDelta, ProducerID: batch.ProducerID, Timestamp: timestampOf(batch, record), IsMarker: batch.Control}
			if entry.IsMarker {
				entry.Commits = len(record.Key) >= markerKeySize && binary.BigEndian.Uint16(record.Key[2:]) == commitMarker
			} else {
				entry.Key, entry.Value = record.Key, record.Value
			}
			if batch.IsTransactional && entry.Offset >= from {
				entries = append(entries, entry)
			}
		}
	}
	return entries, next
}

// ValueAt returns the value of the Entry at an offset. It tries until ctx ends,
// and its error then has a Cause.
func (e *Engine) ValueAt(ctx context.Context, topic string, number int32, offset int64) ([]byte, *Error) {
	partition := partitionID{topic, number}
	for {
		var entries []Entry
		var err error = sarama.ErrLeaderNotAvailable
		if address := e.view.leader(partition); address != "" {
			limited, cancel := context.WithTimeout(ctx, connectTimeout)
			err = e.control.call(limited, address, func(broker *sarama.Broker) error {
				// Kafka sends the first batch whole, however little is asked for.
				block, err := partitionLog{broker, e.control.config.Version, partition}.fetch(offset, sarama.ReadUncommitted, 1, 0)
				if err == nil {
					entries, _ = entriesIn(block, offset)
				}
				return err
			})
			cancel()
		}
		if len(entries) > 0 && entries[0].Offset == offset {
			return entries[0].Value, nil
		}
		if e.view.nudge(); !pause(ctx, nudgeInterval, nil) {
			if err == nil {
				err = errNoAnswer
			}
			return nil, setback(partition, err)
		}
	}
}
