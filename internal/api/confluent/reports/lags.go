package reports

import (
	"cmp"
	"slices"

	"ackgate/internal/api"
	v3 "ackgate/internal/api/confluent/v3"
	"ackgate/internal/api/problem"
	"ackgate/internal/consume/offsets"
	"ackgate/internal/kafka"
)

// lagJSON is the V3Lag of openapi-compat.yaml. Its consumer_id and client_id are empty if no member has
// the partition.
type lagJSON struct {
	v3.Object
	GroupID string `json:"consumer_group_id"`
	partitionIDs
	consumerIDs
	CurrentOffset int64 `json:"current_offset"`
	LogEndOffset  int64 `json:"log_end_offset"`
	Lag           int64 `json:"lag"`
}

// lagSummaryJSON is the V3LagSummary of openapi-compat.yaml.
type lagSummaryJSON struct {
	v3.Object
	GroupID           string  `json:"consumer_group_id"`
	TotalLag          int64   `json:"total_lag"`
	MaxLag            int64   `json:"max_lag"`
	MaxLagConsumerID  string  `json:"max_lag_consumer_id"`
	MaxLagInstanceID  *string `json:"max_lag_instance_id"`
	MaxLagClientID    string  `json:"max_lag_client_id"`
	MaxLagTopic       string  `json:"max_lag_topic_name"`
	MaxLagPartitionID int32   `json:"max_lag_partition_id"`
	MaxLagConsumer    v3.Link `json:"max_lag_consumer"`
	MaxLagPartition   v3.Link `json:"max_lag_partition"`
}

func (r Routes) listLags(x *api.Exchange, cluster v3.Cluster) (any, error) {
	lags, err := r.findAllLags(x, cluster)
	if err != nil {
		return nil, err
	}
	return v3.NewList("KafkaConsumerLagList", groupResource(cluster, x.Group()).Link("/lags"), lags), nil
}

func (r Routes) showLag(x *api.Exchange, cluster v3.Cluster) (any, error) {
	asked, err := pathGroupPartition(x)
	if err != nil {
		return nil, err
	}
	report, err := r.reportOnGroup(x, onlyTopic(asked.Topic))
	if err != nil {
		return nil, err
	}
	isOther := func(partition offsets.Partition) bool { return partition.TopicPartition != asked }
	report.Partitions = slices.DeleteFunc(report.Partitions, isOther)
	lags, err := lagsIn(report, cluster, x.Group())
	if err != nil {
		return nil, err
	}
	if len(lags) == 0 {
		return nil, problem.New(problem.NotFound, "the group has no committed offset in %s, so it has no lag there; ask again after a commit", asked)
	}
	return lags[0], nil
}

func (r Routes) showLagSummary(x *api.Exchange, cluster v3.Cluster) (any, error) {
	lags, err := r.findAllLags(x, cluster)
	if err != nil {
		return nil, err
	}
	group := groupResource(cluster, x.Group())
	largest := lags[0]
	summary := lagSummaryJSON{
		Object:            group.Singleton("lag-summary").Object("KafkaConsumerGroupLagSummary"),
		GroupID:           x.Group(),
		MaxLag:            largest.Lag,
		MaxLagConsumerID:  largest.ConsumerID,
		MaxLagInstanceID:  largest.InstanceID,
		MaxLagClientID:    largest.ClientID,
		MaxLagTopic:       largest.Topic,
		MaxLagPartitionID: largest.Partition,
		MaxLagConsumer:    consumerResource(cluster, x.Group(), largest.ConsumerID).Self(),
		MaxLagPartition:   partitionResource(cluster, kafka.TopicPartition(largest.partitionIDs)).Self(),
	}
	if largest.ConsumerID == "" {
		// Confluent's schema requires this link even if no member has the partition.
		summary.MaxLagConsumer = group.Link("/consumers")
	}
	for _, lag := range lags {
		summary.TotalLag += lag.Lag
	}
	return summary, nil
}

// findAllLags returns the lags of the path's group in the topics that the caller may consume, with
// the largest first. It returns a 404 in place of an empty list.
func (r Routes) findAllLags(x *api.Exchange, cluster v3.Cluster) ([]lagJSON, error) {
	report, err := r.reportOnGroup(x, x.ReadableTopics())
	if err != nil {
		return nil, err
	}
	lags, err := lagsIn(report, cluster, x.Group())
	if err != nil {
		return nil, err
	}
	if len(lags) == 0 {
		return nil, problem.New(problem.NotFound, "the group has no committed offset in a topic that this client may read, so it has no lag; ask again after a commit")
	}
	// The sort is stable, so equal lags stay in the order of their topics and partitions.
	slices.SortStableFunc(lags, func(a, b lagJSON) int { return cmp.Compare(b.Lag, a.Lag) })
	return lags, nil
}

// lagsIn returns the lag in each partition of a report in which the group has committed. It fails if
// one of them is not known, because Confluent's objects cannot say so, and a total would be too low.
func lagsIn(report *offsets.Report, cluster v3.Cluster, group string) ([]lagJSON, error) {
	consumers := map[string]consumerIDs{}
	for _, member := range report.Members {
		consumers[member.ID] = idsOf(member)
	}
	var lags []lagJSON
	for _, partition := range report.Partitions {
		if partition.Offset == offsets.Absent {
			continue
		}
		lag, isKnown := partition.Lag()
		if !isKnown {
			return nil, kafka.Errorf(kafka.Unavailable, "no leader gave the end offset of %s, so the lag is not known; ask again later, or use GET /groups/{group}, which shows the other partitions",
				partition.TopicPartition)
		}
		lags = append(lags, lagJSON{
			Object:        lagResource(cluster, group, partition.TopicPartition).Object("KafkaConsumerLag"),
			GroupID:       group,
			partitionIDs:  partitionIDs(partition.TopicPartition),
			consumerIDs:   consumers[partition.MemberID],
			CurrentOffset: partition.Offset,
			LogEndOffset:  partition.EndOffset,
			Lag:           lag,
		})
	}
	return lags, nil
}

func lagResource(cluster v3.Cluster, group string, partition kafka.TopicPartition) v3.Resource {
	return groupResource(cluster, group).Child("lags", "lag", partition.Topic).Partition(partition.Partition)
}
