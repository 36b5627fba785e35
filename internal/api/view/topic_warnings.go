package view

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"ackgate/internal/kafka"
)

// A warning is a risk that a topic's report names.
type warning struct {
	text string
	// putBody is the body of the PUT request that removes the risk. It is empty if no request can.
	putBody string
}

// A fix is the request that removes one of a report's warnings.
type fix struct {
	// Warning is an index into the report's warnings.
	Warning int             `json:"warning"`
	Method  string          `json:"method"`
	Path    string          `json:"path"`
	Body    json.RawMessage `json:"body"`
}

// warn adds a warning to the report. If a request removes it, the warning's text ends with that
// request, and the report's fixes have it for programs.
func (r *TopicReport) warn(w warning, topic *kafka.Topic, settings ReportSettings) {
	// No caller may change an internal topic.
	if w.putBody == "" || topic.Internal {
		r.Warnings = append(r.Warnings, w.text)
		return
	}
	path := settings.BasePath + "/topics/" + topic.Name
	text := fmt.Sprintf("%s To do so, send PUT %s with the body %s.", w.text, path, w.putBody)
	if !settings.TopicAdmin {
		text += " That needs a proxy that runs with --topic-admin."
	}
	r.Fixes = append(r.Fixes, fix{Warning: len(r.Warnings), Method: http.MethodPut, Path: path, Body: json.RawMessage(w.putBody)})
	r.Warnings = append(r.Warnings, text)
}

var (
	oneReplicaWarning = warning{
		text: "acks=all is no safer than acks=1 against a broker's loss, because the topic has one replica. Use 3 replicas with min.insync.replicas=2. " +
			"This proxy cannot add replicas: use kafka-reassign-partitions.sh, or create a new topic with a replication_factor of 3.",
	}
	hiddenConfigsWarning = warning{
		text: "Kafka has not shown this proxy the topic's settings. If min.insync.replicas is 1, acks=all can be no safer than acks=1. If this lasts, grant DescribeConfigs on the topic.",
	}
	noMinimumWarning = warning{
		text: "Kafka does not give the topic's min.insync.replicas. The service's documentation says how many replicas it waits for.",
	}
	uncleanElectionWarning = warning{
		text: "unclean.leader.election.enable is on: a replica that is behind can become leader, which can lose acknowledged records at every level. " +
			"It can also lose the marker that ends a transaction, so that read_committed consumers hang or see aborted records. Turn it off.",
		putBody: `{"configs": {"unclean.leader.election.enable": "false"}}`,
	}
)

func lowMinimumWarning(replicas int) warning {
	text := "acks=all is no safer than acks=1 whenever the followers are behind or down, because min.insync.replicas is 1."
	if replicas == 2 {
		text += " With 2 replicas, a higher minimum refuses acks=all while either broker is down."
	}
	return warning{text: text + " Set it to 2.", putBody: minInSyncBody(2)}
}

func unreachableMinimumWarning(minInSync, replicas int) warning {
	// With three replicas or more, this lets writes go on while one broker is down.
	advised := max(replicas, 1)
	if replicas > 2 {
		advised = replicas - 1
	}
	return warning{
		text:    fmt.Sprintf("min.insync.replicas is %d, and a partition has only %s, so it cannot be met. Add replicas, or set it to %d.", minInSync, count(replicas, "replica"), advised),
		putBody: minInSyncBody(advised),
	}
}

func leaderlessWarning(partitions []int) warning {
	return warning{text: fmt.Sprintf("There is no leader for %s now, so writes there cannot succeed.", namePartitions(partitions))}
}

// tooFewInSyncWarning has no fix, because a lower minimum would make records less safe.
func tooFewInSyncWarning(partitions []int) warning {
	return warning{text: fmt.Sprintf("Kafka refuses acks=all on %s now, because fewer replicas are in sync than min.insync.replicas. Restore the missing brokers.", namePartitions(partitions))}
}

// namePartitions returns text such as "partition 0" or "partitions 0, 2".
func namePartitions(partitions []int) string {
	var numbers []string
	for _, partition := range partitions {
		numbers = append(numbers, strconv.Itoa(partition))
	}
	if len(numbers) == 1 {
		return "partition " + numbers[0]
	}
	return "partitions " + strings.Join(numbers, ", ")
}

func minInSyncBody(minInSync int) string {
	return fmt.Sprintf(`{"min_insync_replicas": %d}`, minInSync)
}
