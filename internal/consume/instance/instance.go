package instance

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"ackgate/internal/consume/group"
	"ackgate/internal/kafka"
)

const (
	// kafkaTimeout is how long a call gives Kafka to answer, beyond any wait for records.
	kafkaTimeout = 5 * time.Second
	// sessionTimeout is the default of session.timeout.ms in Kafka's own consumer.
	sessionTimeout = 45 * time.Second
)

// An OffsetReset is a value of Kafka's auto.offset.reset. It says where a partition starts if the
// instance has no valid offset in it.
type OffsetReset string

// The values of auto.offset.reset.
const (
	ResetEarliest OffsetReset = "earliest"
	ResetLatest   OffsetReset = "latest"
	ResetNone     OffsetReset = "none"
)

func (r OffsetReset) start() kafka.Start {
	if r == ResetLatest {
		return kafka.StartLatest
	}
	return kafka.StartEarliest
}

// Options are what a client chooses when it creates an instance.
type Options struct {
	OffsetReset OffsetReset
	// AutoCommit makes each poll, and Delete, commit what the earlier polls delivered.
	AutoCommit bool

	// Format and PollTimeout are kept for the routes. This package does not read them.
	Format      string
	PollTimeout time.Duration
}

// A Caller is the request on whose behalf a method runs.
type Caller interface {
	// Context ends when the client hangs up.
	Context() context.Context
	// AuthorizeReads returns an error unless the client may read each of these topics.
	AuthorizeReads(topics []string) error
}

func mayRead(caller Caller, topic string) bool {
	return caller.AuthorizeReads([]string{topic}) == nil
}

// An Instance is one consumer. It is safe for concurrent use, and carries out one call at a time.
type Instance struct {
	registry *Registry
	with     Dependencies
	id       ID
	options  Options
	lock     *callLock
	// hasTopics is true while the instance has a subscription or assigned partitions.
	hasTopics atomic.Bool
	// deleted is closed when the instance is deleted, or expires.
	deleted chan struct{}

	// The lock guards all the fields below.

	// subscription is nil if the instance has none. Any partitions were then assigned by the client.
	subscription *subscription
	member       *group.Member
	// assignedMemberID is the member id under which the group assigned the partitions.
	assignedMemberID string
	// rebalanceSeenAt is when the instance learned that it must join again, or zero.
	rebalanceSeenAt time.Time
	// partitions are in the order of kafka.ComparePartitions. They are kept during a rebalance.
	partitions []*partition
	// share counts the partitions against the replica's limit.
	share partitionShare
	// firstPartition is the index of the partition that the next poll serves first.
	firstPartition int
	// lastMaxBytes is the MaxBytes of the latest poll.
	lastMaxBytes int64
}

// A partition is one that the instance reads.
type partition struct {
	// Position is where the next poll goes on. Its Offset is kafka.NoOffset until that is known.
	kafka.Position
	// topicID is the id of the topic to which the position belongs.
	topicID topicID
	// needsCommit means that the position has moved since it was last committed.
	needsCommit bool
	// hasGroupOffset means that the group is known to have committed an offset in the partition.
	hasGroupOffset bool
	// wasMissing means that a poll found that Kafka did not have this partition.
	wasMissing bool
	// failure says why the record at the position cannot be delivered, or is nil.
	failure error
	// failureReportedAt is when a poll first returned the failure, or zero.
	failureReportedAt time.Time
}

func newPartition(id kafka.TopicPartition) *partition {
	return &partition{Position: positionAt(id, kafka.NoOffset)}
}

func positionAt(id kafka.TopicPartition, offset int64) kafka.Position {
	return kafka.Position{TopicPartition: id, Offset: offset, LeaderEpoch: kafka.NoLeaderEpoch}
}

func (p *partition) hasPosition() bool { return p.Offset != kafka.NoOffset }

func (p *partition) moveTo(position kafka.Position) {
	if position.Offset != p.Offset {
		p.needsCommit = true
	}
	p.Position = position
}

func (p *partition) setFailure(err error) {
	p.failure = err
	p.failureReportedAt = time.Time{}
}

func newInstance(registry *Registry, id ID, options Options) *Instance {
	return &Instance{
		registry: registry,
		with:     registry.with,
		id:       id,
		options:  options,
		lock:     newCallLock(),
		deleted:  make(chan struct{}),
		share:    partitionShare{shared: registry.sharedPartitions},
		member:   registry.with.Consumer.NewMember(id.Group, options.OffsetReset.start(), sessionTimeout),
	}
}

// Options returns the options with which the instance was created.
func (in *Instance) Options() Options { return in.options }

// HasTopics reports whether the instance has a subscription or assigned partitions.
func (in *Instance) HasTopics() bool { return in.hasTopics.Load() }

// findPartition returns nil if the instance does not have the partition.
func (in *Instance) findPartition(id kafka.TopicPartition) *partition {
	compare := func(p *partition, id kafka.TopicPartition) int { return kafka.ComparePartitions(p.TopicPartition, id) }
	index, isFound := slices.BinarySearchFunc(in.partitions, id, compare)
	if !isFound {
		return nil
	}
	return in.partitions[index]
}

// acquire takes the lock of an instance that has not been deleted. See callLock.acquire.
func (in *Instance) acquire(ctx context.Context, own priority) (endWait context.Context, _ error) {
	endWait, err := in.lock.acquire(ctx, own)
	if err != nil {
		return nil, err
	}
	select {
	case <-in.deleted:
		in.lock.release()
		return nil, ErrNotFound
	default:
		return endWait, nil
	}
}

// call runs a function while it holds the lock. The function's context ends after kafkaTimeout.
func (in *Instance) call(own priority, run func(context.Context) error) error {
	// A call goes on if its client hangs up. A client that exits right after a commit or a DELETE
	// would otherwise leave it half done.
	ctx := in.registry.tasks.Context()
	_, err := in.acquire(ctx, own)
	if err != nil {
		return err
	}
	defer in.lock.release()
	ctx, cancel := context.WithTimeout(ctx, kafkaTimeout)
	defer cancel()
	return run(ctx)
}

// Delete ends any waiting poll, commits if auto-commit is on, and takes the instance out of its
// group. If Kafka does not answer the commit, the instance stays, so that the client can try again.
func (in *Instance) Delete(caller Caller) error {
	return in.call(commitPriority, func(ctx context.Context) error {
		err := in.commitBeforeDelete(ctx, caller)
		if kafka.IsTemporary(err) {
			return err
		}
		in.close(ctx)
		return nil
	})
}

func (in *Instance) commitBeforeDelete(ctx context.Context, caller Caller) error {
	if !in.options.AutoCommit {
		return nil
	}
	err := in.restartRecreatedTopics(ctx)
	if err != nil {
		return err
	}
	return in.autoCommit(ctx, caller)
}

// close takes the instance out of its group and of the registry. It commits nothing.
func (in *Instance) close(ctx context.Context) {
	in.leaveGroup(ctx)
	in.registry.remove(in.id)
	close(in.deleted)
}
