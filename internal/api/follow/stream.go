package follow

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"time"

	"ackgate/internal/api"
	"ackgate/internal/api/pages"
	"ackgate/internal/api/problem"
	"ackgate/internal/consume/fetch"
	"ackgate/internal/decode"
	"ackgate/internal/kafka"
)

const (
	// keepAliveInterval is the longest that a stream waits for a record before it sends a comment.
	// It is also how often an idle stream looks for new partitions.
	keepAliveInterval = 5 * time.Second
	// rightsInterval is how long a check of the caller's credentials and rights is relied on.
	rightsInterval = time.Second

	// These bound one page. It is smaller than a poll's, because many streams may want one at once.
	pageRecords = 500
	pageBytes   = 256 << 10

	// smallBufferBytes is the size of the buffer for what is sent apart from pages.
	smallBufferBytes = 512
)

// errNotSent means that the caller has left, has stopped reading or has been evicted.
var errNotSent = errors.New("the caller did not take an event")

// A stream is one open answer. Only its handler's goroutine uses it.
type stream struct {
	Routes
	exchange *api.Exchange
	answer   *api.OpenAnswer
	options  decode.FollowOptions
	scope    scope
	events   eventWriter

	// positions are those in the id of the last event, in the order of their partitions.
	positions []kafka.Position
	// first is the index of the partition that the next page serves first.
	first           int
	rightsCheckedAt time.Time
}

func newStream(routes Routes, x *api.Exchange, answer *api.OpenAnswer, options decode.FollowOptions, positions []kafka.Position) *stream {
	followed := scopeOf(x, options)
	return &stream{
		Routes:          routes,
		exchange:        x,
		answer:          answer,
		options:         options,
		scope:           followed,
		events:          eventWriter{ids: followed.newIDEncoder()},
		positions:       positions,
		rightsCheckedAt: time.Now(),
	}
}

// run sends events until ctx ends or something fails, and then tells the caller why the stream is
// closed. The caller connects again, and gets an error's status if the problem is a lasting one.
func (s *stream) run(ctx context.Context) {
	err := s.sendEvents(ctx)
	x := s.exchange
	var reason *problem.Problem
	switch {
	case errors.Is(err, errNotSent), x.Context().Err() != nil:
		return
	case ctx.Err() != nil && x.ShuttingDown():
		reason = problem.New(kafka.ShuttingDown, "this proxy is shutting down; connect again with the last event's id")
	case ctx.Err() != nil:
		reason = problem.New(problem.Overloaded, "writers need this stream's connection or its memory (--max-connections); connect again with the last event's id")
		x.NoteProblem(reason)
	default:
		reason = x.ProblemOf(err)
		x.NoteProblem(reason)
	}
	// The stream ends whether or not the caller takes this.
	_ = s.sendText(retryField(0) + closingComment(reason))
}

// sendEvents returns why it has stopped, which is never nil.
func (s *stream) sendEvents(ctx context.Context) error {
	err := s.send(smallBufferBytes, func(out *bufio.Writer) {
		_, _ = out.WriteString(retryField(0))
		s.events.writePositions(out, s.positions)
	})
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		err = s.addNewPartitions(ctx)
		if err != nil {
			return err
		}
		err = s.sendNextPage(ctx)
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// addNewPartitions makes a stream of a whole topic follow the partitions that have been added to it.
func (s *stream) addNewPartitions(ctx context.Context) error {
	if s.scope.partition != allPartitions {
		return nil
	}
	topic, err := s.metadata.CachedOrDescribe(ctx, s.scope.topic)
	if err != nil {
		return err
	}
	added := len(topic.Partitions) - len(s.positions)
	if added <= 0 {
		return nil
	}
	partitions, err := s.scope.partitionsIn(topic)
	if err != nil {
		return err
	}
	s.exchange.ChargePartitions(added)
	s.positions = withAddedPartitions(s.positions, partitions)
	return s.sendPositions()
}

// sendNextPage waits for records and sends them. If none come in time, it sends a keep-alive.
func (s *stream) sendNextPage(ctx context.Context) error {
	lease := s.pages.OpenLease(s.exchange, s.scope.topic, s.options.Decode)
	defer lease.Release()
	page, err := s.fetchPage(ctx, lease)
	if err != nil {
		return err
	}
	err = s.checkRights()
	if err != nil {
		return err
	}
	s.first = page.NextFirst

	if page.IsEmpty() && slices.Equal(s.positions, page.Next) {
		return s.sendText(keepAliveComment)
	}
	records := 0
	err = s.send(lease.WriteBufferSize(), func(out *bufio.Writer) {
		records = s.writePage(out, lease, page)
	})
	if err != nil {
		return err
	}
	s.pages.CountSent(pages.ByStream, records)
	return nil
}

func (s *stream) fetchPage(ctx context.Context, lease *pages.Lease) (*fetch.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, keepAliveInterval+kafkaTimeout)
	defer cancel()
	waiting, stopWaiting := context.WithTimeout(ctx, keepAliveInterval)
	defer stopWaiting()
	return s.fetcher.Fetch(ctx, fetch.Request{
		Positions:   s.positions,
		First:       s.first,
		Start:       s.options.Start,
		MaxRecords:  pageRecords,
		MaxBytes:    pageBytes,
		StopWaiting: waiting.Done(),
		Memory:      lease,
	})
}

// checkRights returns an error if the caller may no longer read the topic. A stream can outlast
// its caller's token, and its client's entry in the configuration.
func (s *stream) checkRights() error {
	if time.Since(s.rightsCheckedAt) < rightsInterval {
		return nil
	}
	s.rightsCheckedAt = time.Now()
	p := s.exchange.Reauthorize(api.ReadsTopic)
	if p != nil {
		return p
	}
	return nil
}

// writePage writes a page's events, and returns the number of its records. It moves the positions
// with each event, so a caller that is cut off anywhere resumes after the last event that it got.
func (s *stream) writePage(out *bufio.Writer, lease *pages.Lease, page *fetch.Page) (records int) {
	for _, gap := range page.Gaps {
		s.positions[s.indexOf(gap.Partition)] = positionAt(gap.TopicPartition, gap.To)
		s.events.writeGap(out, gap, s.positions)
	}
	for record := range pages.Records(s.exchange, lease, page) {
		index := s.indexOf(record.Partition)
		if record.IsLastOfPartition {
			// Only the page's end has a leader epoch, and is past any markers that follow the record.
			s.positions[index] = page.Next[index]
		} else {
			s.positions[index] = positionAt(record.TopicPartition, record.Offset+1)
		}
		s.events.writeRecord(out, record, s.positions)
		records++
	}
	if !slices.Equal(s.positions, page.Next) {
		// A partition has moved past offsets that have no record to show, such as aborted ones.
		s.positions = page.Next
		s.events.writePositions(out, s.positions)
	}
	return records
}

// indexOf returns the index of a partition in the positions.
func (s *stream) indexOf(partition int32) int { return int(partition - s.positions[0].Partition) }

func (s *stream) sendPositions() error {
	return s.send(smallBufferBytes, func(out *bufio.Writer) { s.events.writePositions(out, s.positions) })
}

func (s *stream) sendText(text string) error {
	return s.send(smallBufferBytes, func(out *bufio.Writer) { _, _ = out.WriteString(text) })
}

func (s *stream) send(bufferSize int, write func(*bufio.Writer)) error {
	isSent := s.answer.Send(bufferSize, write)
	if !isSent {
		return errNotSent
	}
	return nil
}
