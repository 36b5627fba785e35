package offsets

import (
	"context"
	"sync"
	"time"

	"ackgate/internal/kafka"
)

// endsTimeout is how long a report waits for the partitions' leaders before it goes on without them.
const endsTimeout = 3 * time.Second

// findEnds returns the high watermark of each partition, or Absent where Kafka did not give it. It
// leaves out the partitions of topics that do not exist.
//
// Each leader is asked separately, so that one which is down does not hide the others' answers.
func (s *Service) findEnds(ctx context.Context, partitions []kafka.TopicPartition) map[kafka.TopicPartition]int64 {
	ctx, cancel := s.with.Tasks.CallContext(ctx, time.Now().Add(endsTimeout))
	defer cancel()

	ends := map[kafka.TopicPartition]int64{}
	byLeader := map[string][]kafka.TopicPartition{}
	lookupErrors := s.cacheTopics(ctx, partitions)
	for _, partition := range partitions {
		if kafka.HasCode(lookupErrors[partition.Topic], kafka.UnknownTopic) {
			continue
		}
		ends[partition] = Absent
		if partition.Partition < 0 {
			// A group's leader may be any program, and may have assigned any number.
			continue
		}
		leader := s.with.Metadata.Leader(partition)
		if leader != "" {
			byLeader[leader] = append(byLeader[leader], partition)
		}
	}

	var mu sync.Mutex
	var requests sync.WaitGroup
	for _, led := range byLeader {
		requests.Go(func() {
			watermarks, err := s.with.Fetcher.HighWatermarks(ctx, led)
			if err != nil {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			for _, watermark := range watermarks {
				ends[watermark.TopicPartition] = watermark.Offset
			}
		})
	}
	requests.Wait()
	return ends
}

// cacheTopics brings the partitions' topics into the metadata cache. It returns the error of each
// topic, which is nil for one that is now there.
func (s *Service) cacheTopics(ctx context.Context, partitions []kafka.TopicPartition) map[string]error {
	lookupErrors := map[string]error{}
	for _, partition := range partitions {
		_, isLookedUp := lookupErrors[partition.Topic]
		if isLookedUp {
			continue
		}
		_, err := s.with.Metadata.CachedOrDescribe(ctx, partition.Topic)
		lookupErrors[partition.Topic] = err
	}
	return lookupErrors
}
