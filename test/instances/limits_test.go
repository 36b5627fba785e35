package instances

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ackgate/test/helpers/instanceclient"
)

// firstPartitions returns the body that assigns this many partitions of a topic.
func firstPartitions(topic string, count int) string {
	partitions := make([]string, count)
	for i := range partitions {
		partitions[i] = fmt.Sprintf(`{"topic":%q,"partition":%d}`, topic, i)
	}
	return `{"partitions":[` + strings.Join(partitions, ",") + `]}`
}

func TestInstancesShareALimitOnPartitions(t *testing.T) {
	t.Parallel()
	const guaranteed, shared, each = 32, 65536, 2048
	s := newSetup(t, guaranteed+1, strimzi)
	s.write(0, "1")
	var large []*instanceclient.Instance
	for range shared / each {
		large = append(large, s.create(manualCommit).Post("/assignments", firstPartitions("absent", guaranteed+each)))
	}

	// A small instance still works, and a refused assignment leaves it as it was.
	assigned := s.create(manualCommit).Post("/assignments", firstPartitions("orders", guaranteed))
	assigned.Call(http.MethodPost, "/assignments", firstPartitions("absent", guaranteed+1)).
		WantAsPeer(http.StatusServiceUnavailable, 503, "65536 partitions")
	wantValues(t, assigned.Take(1), "1")

	// A member that cannot have its partitions gives them back to its group.
	subscribed := s.create(manualCommit).Subscribe("orders")
	subscribed.Poll(longWait).WantAsPeer(http.StatusServiceUnavailable, 503, "65536 partitions")
	s.wantMembers(0)

	// Deleting an instance and assigning it fewer partitions both free all that it had.
	large[0].Delete()
	assigned.Post("/assignments", firstPartitions("absent", guaranteed+each))
	large[1].Post("/assignments", firstPartition)
	wantValues(t, subscribed.Take(1), "1")
}

func TestAPatternThatCannotBeMatchedIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	s := newSetup(t, 1, strimzi)
	in := s.create(manualCommit)
	costly := fmt.Sprintf(`{"topic_pattern":%q}`, strings.Repeat("a{1000}", 5))
	in.Call(http.MethodPost, "/subscription", costly).WantAsPeer(http.StatusBadRequest, 400, "repeats too much")
	in.Call(http.MethodPost, "/subscription", `{"topic_pattern":"\\Qorders"}`).WantAsPeer(http.StatusInternalServerError, 500, "RE2")
}
