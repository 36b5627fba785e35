package instance

import (
	"fmt"
	"slices"

	"golang.org/x/sync/semaphore"
)

// These limits bound the memory that positions take, which is about 150 bytes for each partition.
const (
	// guaranteedPartitions is how many partitions an instance can always have, whatever the others have.
	guaranteedPartitions = 32
	// sharedPartitions is how many more the instances of one replica can have between them.
	sharedPartitions = 65536
)

// ErrTooManyPartitions says that an instance cannot have its partitions, because of sharedPartitions.
var ErrTooManyPartitions = fmt.Errorf("the consumer instances of this replica already use the %d partitions that they share; "+
	"give this instance at most %d partitions, delete another instance, or ask another replica", sharedPartitions, guaranteedPartitions)

// A partitionShare is one instance's part of sharedPartitions. The instance's lock guards it.
type partitionShare struct {
	shared *semaphore.Weighted
	taken  int64
}

// growTo makes the share large enough for this many partitions. After an error it is unchanged.
func (s *partitionShare) growTo(partitions int) error {
	missing := int64(partitions-guaranteedPartitions) - s.taken
	if missing <= 0 {
		return nil
	}
	isAcquired := s.shared.TryAcquire(missing)
	if !isAcquired {
		return ErrTooManyPartitions
	}
	s.taken += missing
	return nil
}

// shrinkTo gives back what this many partitions do not need.
func (s *partitionShare) shrinkTo(partitions int) {
	needed := int64(max(partitions-guaranteedPartitions, 0))
	s.shared.Release(s.taken - needed)
	s.taken = needed
}

// setPartitions replaces the instance's partitions. After an error it has those that it had before.
func (in *Instance) setPartitions(partitions []*partition) error {
	err := in.share.growTo(len(partitions))
	if err != nil {
		return err
	}
	in.share.shrinkTo(len(partitions))
	in.partitions = partitions
	return nil
}

// dropPartitions removes the partitions for which isDropped returns true.
func (in *Instance) dropPartitions(isDropped func(*partition) bool) {
	in.partitions = slices.DeleteFunc(in.partitions, isDropped)
	in.share.shrinkTo(len(in.partitions))
}

func (in *Instance) dropAllPartitions() {
	in.partitions = nil
	in.share.shrinkTo(0)
}
