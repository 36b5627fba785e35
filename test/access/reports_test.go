package access_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/v3report"
	"ackgate/test/helpers/worker"
)

// reportedGroup is the group that the table test of rights asks the v3 routes about.
const reportedGroup = "billing-reported"

// prepareReportedGroup gives reportedGroup an offset and a member, and returns the member's id.
func (r *setup) prepareReportedGroup() (consumer string) {
	member := worker.New(r.T, r.Proxy, reportedGroup, "payments")
	member.Headers = as("reader")
	member.Poll(worker.Fields{"wait_ms": 0, "session_timeout_ms": 290_000})
	member.Commit()
	return v3report.New(r.T, r.Proxy, as("reader")...).Rows("/consumer-groups/"+reportedGroup+"/consumers", "consumer_id")[0]
}

// isLeftOut reports whether the spec says that a route always answers with a 501.
func isLeftOut(method, pattern string) bool {
	item := proxytest.CompatSpec().Paths.Value(pattern)
	if item == nil {
		return false
	}
	operation := item.GetOperation(method)
	return operation != nil && len(operation.Tags) == 1 && operation.Tags[0] == "left-out"
}

func TestV3ReportsShowOnlyTheClientsTopicsAndGroups(t *testing.T) {
	t.Parallel()
	r := rigWithReceipts(t)
	stored := kadm.Offsets{}
	for _, topic := range []string{"orders", "payments"} {
		r.Write(topic, one, as("root")...).WantOK()
		stored.AddOffset(topic, 0, 0, -1)
	}
	stored.AddOffset("receipts", 0, 0, -1)
	admin := kadm.NewClient(proxytest.KafkaClient(t, r.Kafka.Addrs()))
	for _, group := range []string{"billing", "payroll"} {
		err := admin.CommitAllOffsets(t.Context(), group, stored)
		if err != nil {
			t.Fatal(err)
		}
	}
	member := worker.New(t, r.Proxy, "billing", "orders", "payments")
	member.Headers = as("root")
	member.Poll(worker.Fields{"wait_ms": 0, "session_timeout_ms": 290_000})

	root := v3report.New(t, r.Proxy, as("root")...)
	root.WantRows("/consumer-groups", "consumer_group_id", "billing", "payroll")
	root.WantRows("/consumer-groups/billing/lags", "topic_name", "orders", "payments")
	root.WantRows("/brokers/0/partition-replicas", "topic_name", "orders", "payments")
	root.Get("/topics/receipts/partitions/0/offset").WantAsPeer(403, 40301, "receipts")
	root.Get("/consumer-groups/billing/lags/receipts/partitions/0").WantAsPeer(403, 40301, "receipts")

	shop := v3report.New(t, r.Proxy, as("shop")...)
	consumer := "/consumer-groups/billing/consumers/" + shop.Rows("/consumer-groups/billing/consumers", "consumer_id")[0]
	shop.WantRows("/consumer-groups", "consumer_group_id", "billing")
	shop.WantRows("/consumer-groups/billing/lag-summary", "total_lag", "1")
	shop.WantRows(consumer+"/assignments", "topic_name", "orders")
	shop.Get(consumer+"/assignments/payments/partitions/0").WantAsPeer(403, 40301, "read_topics")
	shop.Get("/consumer-groups/billing/lags/payments/partitions/0").WantAsPeer(403, 40301, "read_topics")
	for path, answer := range shop.FollowLinks(shop.Path("/consumer-groups")) {
		isServed := answer.Status == http.StatusOK || answer.Status == http.StatusNotImplemented
		if !isServed || strings.Contains(answer.Body, "pay") || strings.Contains(answer.Body, "receipts") {
			t.Errorf("%s: %s", path, answer.Body)
		}
	}
}
