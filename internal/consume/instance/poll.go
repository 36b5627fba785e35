package instance

import (
	"context"
	"errors"
	"slices"
	"time"

	"ackgate/internal/background"
	"ackgate/internal/consume/coordinator"
	"ackgate/internal/consume/fetch"
	"ackgate/internal/consume/group"
	"ackgate/internal/kafka"
)

// failureRetryInterval is how long polls leave out a partition after they have reported that its
// next record cannot be delivered. They then read it again, and report it again if it still fails.
const failureRetryInterval = 10 * time.Second

// A PollRequest asks for an instance's next records.
type PollRequest struct {
	// Wait is how long to wait for a record.
	Wait time.Duration
	// EndWait ends that wait early, as a drain does.
	EndWait    context.Context
	MaxRecords int
	MaxBytes   int64
	Memory     fetch.Memory
	// SkipsAutoCommit is for a poll that a client sends while it still handles earlier records.
	SkipsAutoCommit bool
	Answer          Answer
}

// A poll is one call to Poll.
type poll struct {
	*Instance
	caller    Caller
	request   PollRequest
	waitUntil time.Time
}

// Poll waits for records, and sends them in request.Answer. The positions move only past records
// whose answer was sent. If Poll returns an error, it has sent nothing.
//
// The answer is empty if the wait ended first. It is never empty because Kafka is away, or while a
// partition is stopped at a record that cannot be delivered.
func (in *Instance) Poll(caller Caller, request PollRequest) error {
	waitUntil := time.Now().Add(request.Wait)
	interrupted, err := in.acquire(in.registry.tasks.Context(), pollPriority)
	if err != nil {
		return err
	}
	defer in.lock.release()

	endWait, stopWaiting := context.WithCancel(request.EndWait)
	defer stopWaiting()
	stopWatching := context.AfterFunc(interrupted, stopWaiting)
	defer stopWatching()
	request.EndWait = endWait
	if waitUntil.Before(time.Now()) {
		// The lock took all of the wait. Kafka still gets its time to answer.
		waitUntil = time.Now()
	}
	ctx, cancel := in.waitingContext(caller.Context(), endWait, waitUntil)
	defer cancel()

	p := &poll{Instance: in, caller: caller, request: request, waitUntil: waitUntil}
	err = p.begin(ctx)
	if err != nil {
		return err
	}
	return p.run(ctx)
}

// begin checks the client's rights, commits if auto-commit is on, and sends a heartbeat.
func (p *poll) begin(ctx context.Context) error {
	if !p.HasTopics() {
		return ErrNotSubscribed
	}
	err := p.caller.AuthorizeReads(p.namedTopics())
	if err != nil {
		return err
	}
	p.clearOldFailures()
	err = p.restartRecreatedTopics(ctx)
	if err != nil {
		return err
	}
	// The commit comes before any join, because Kafka takes it while a rebalance is being prepared.
	if !p.request.SkipsAutoCommit {
		err = p.autoCommit(ctx, p.caller)
		if err != nil {
			return err
		}
	}
	if !p.member.IsAssigned() {
		return nil
	}
	return p.noteRebalance(p.member.Heartbeat(ctx))
}

// namedTopics returns the topics that the client has asked for by name.
func (p *poll) namedTopics() []string {
	if p.subscription == nil {
		return topicsOf(idsOf(p.partitions))
	}
	if p.subscription.pattern != "" {
		return nil
	}
	return p.subscription.topics
}

// clearOldFailures lets this poll read again the records that may be deliverable by now.
func (p *poll) clearOldFailures() {
	limitChanged := p.request.MaxBytes != p.lastMaxBytes
	p.lastMaxBytes = p.request.MaxBytes
	for _, held := range p.partitions {
		isOld := !held.failureReportedAt.IsZero() && time.Since(held.failureReportedAt) >= failureRetryInterval
		if held.hasPosition() && (isOld || limitChanged) {
			held.setFailure(nil)
		}
	}
}

// run fetches until it has records to send, or the wait is over.
func (p *poll) run(ctx context.Context) error {
	for {
		err := p.preparePartitions(ctx)
		if errors.Is(err, coordinator.ErrRebalancing) {
			// The instance goes on joining in the background.
			p.request.Answer.Send()
			return nil
		}
		if err != nil {
			return err
		}
		p.noteTopicIDs()
		err = p.failureToReportAtOnce()
		if err != nil {
			return err
		}

		page, err := p.fetch(ctx)
		if err != nil {
			return err
		}
		if len(page.Records) > 0 {
			return p.deliver(page)
		}
		p.advance(page, nil)
		// A gap has moved a position, and the records after it deserve a fetch even if the wait is over.
		hasMoved := len(page.Gaps) > 0 && ctx.Err() == nil
		if p.isWaitOver() && !hasMoved {
			return p.sendNoRecords()
		}
	}
}

func (p *poll) isWaitOver() bool {
	return p.request.EndWait.Err() != nil || !time.Now().Before(p.waitUntil)
}

// preparePartitions brings the instance's partitions up to date, and finds their positions.
func (p *poll) preparePartitions(ctx context.Context) error {
	if p.subscription == nil {
		return p.findAssignedPositions(ctx)
	}
	err := p.followSubscription(ctx, p.caller)
	if err != nil || !p.mustJoin() {
		return err
	}
	return p.join(ctx, p.request.EndWait, p.waitUntil)
}

// failureToReportAtOnce returns a partition's failure if the client has not been told of it yet, or
// if no other partition can be read.
func (p *poll) failureToReportAtOnce() error {
	for _, held := range p.partitions {
		if held.failure != nil && held.failureReportedAt.IsZero() {
			held.failureReportedAt = time.Now()
			return held.failure
		}
	}
	hasNoFailure := func(held *partition) bool { return held.failure == nil }
	if len(p.partitions) > 0 && !slices.ContainsFunc(p.partitions, hasNoFailure) {
		return p.partitions[0].failure
	}
	return nil
}

// sendNoRecords sends an empty answer, unless a partition has a failure. It then returns that.
func (p *poll) sendNoRecords() error {
	err := p.failureToReportAtOnce()
	if err != nil {
		return err
	}
	for _, held := range p.partitions {
		if held.failure != nil {
			return held.failure
		}
	}
	p.request.Answer.Send()
	return nil
}

// fetch waits for records in the partitions that can be read. It returns an empty page before the
// wait is over if the partitions need to be prepared again.
func (p *poll) fetch(ctx context.Context) (*fetch.Page, error) {
	var positions []kafka.Position
	for _, held := range p.partitions {
		if held.hasPosition() && held.failure == nil {
			positions = append(positions, held.Position)
		}
	}
	wait := time.Until(p.waitUntil)
	if p.mayGainPartitions() {
		wait = min(wait, topicRefreshInterval)
	}
	if p.member.IsAssigned() {
		return p.fetchAsMember(ctx, positions, wait)
	}
	return p.fetchWithoutGroup(ctx, positions, wait)
}

// mayGainPartitions reports whether the instance waits for topics or partitions to be created.
func (p *poll) mayGainPartitions() bool {
	if p.subscription != nil {
		return p.mayGainTopics()
	}
	return slices.ContainsFunc(p.partitions, func(held *partition) bool { return !held.hasPosition() })
}

func (p *poll) fetchAsMember(ctx context.Context, positions []kafka.Position, wait time.Duration) (*fetch.Page, error) {
	request := group.PollRequest{
		Wait:       wait,
		EndWait:    p.request.EndWait,
		MaxRecords: p.request.MaxRecords,
		MaxBytes:   p.request.MaxBytes,
		Memory:     p.request.Memory,
	}
	page, err := p.member.Fetch(ctx, request, positions, p.firstPartition)
	if err != nil {
		return &fetch.Page{}, p.noteRebalance(err)
	}
	return page, nil
}

func (p *poll) fetchWithoutGroup(ctx context.Context, positions []kafka.Position, wait time.Duration) (*fetch.Page, error) {
	waiting, stopWaiting := context.WithTimeout(p.request.EndWait, wait)
	defer stopWaiting()
	page, err := p.with.Fetcher.Fetch(ctx, fetch.Request{
		Positions:   positions,
		First:       p.firstPartition,
		Start:       p.options.OffsetReset.start(),
		MaxRecords:  p.request.MaxRecords,
		MaxBytes:    p.request.MaxBytes,
		StopWaiting: waiting.Done(),
		Memory:      p.request.Memory,
	})
	if !kafka.HasCode(err, kafka.UnknownTopic) {
		return page, err
	}
	// A topic has been deleted. The pause keeps the poll from spinning while the brokers disagree on that.
	background.Sleep(waiting, topicRefreshInterval/10)
	_, err = p.dropMissingPositions(ctx, p.partitions)
	return &fetch.Page{}, err
}
