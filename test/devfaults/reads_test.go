package devfaults_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"ackgate/test/helpers/eventsource"
	"ackgate/test/helpers/worker"
)

type report struct {
	MinInSync  int `json:"min_insync_replicas"`
	Warnings   []string
	Partitions []struct {
		Replicas []int
		InSync   []int `json:"in_sync_replicas"`
	}
}

func (d dev) wantReport(topic string, replicas []int, minInSync int, refusesAcksAll bool) {
	d.t.Helper()
	var got report
	answer := d.Get("/topics/" + topic).WantOK()
	answer.Decode(&got)
	warns := strings.Contains(strings.Join(got.Warnings, " "), "refuses acks=all")
	if got.MinInSync != minInSync || warns != refusesAcksAll || len(got.Partitions) != 2 {
		d.t.Fatalf("the report is %s", answer.Body)
	}
	for _, partition := range got.Partitions {
		if !slices.Equal(partition.Replicas, replicas) || !slices.Equal(partition.InSync, []int{0}) {
			d.t.Fatalf("the report is %s", answer.Body)
		}
	}
}

func TestTheReportShowsTheMissingReplicas(t *testing.T) {
	t.Parallel()
	d := start(t, "--dev-partitions=2")
	d.writeAndAwait("all", "old", "1")
	d.wantReport("old", []int{0}, 1, false)

	d.setFault("below_min_isr")
	d.write("1", "new", "1", written)
	d.wantReport("old", []int{0, 1, 2}, 2, true)
	d.wantReport("new", []int{0, 1, 2}, 2, true)

	d.setFault("none")
	d.wantReport("old", []int{0}, 1, false)
	d.wantReport("new", []int{0}, 1, false)
}

func wantValues(t *testing.T, records []worker.Record, want ...string) {
	t.Helper()
	got := worker.Values(records)
	if !slices.Equal(got, want) {
		t.Fatalf("got the values %q, want %q", got, want)
	}
}

func TestConsumersGoOnThroughTheFaultsOfWrites(t *testing.T) {
	t.Parallel()
	for _, fault := range []string{"stall", "lose_acks", "below_min_isr"} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			d := start(t)
			d.writeAndAwait("all", "orders", "1")
			d.setFault(fault)

			stream := eventsource.Open(t, d.Proxy, "/topics/orders/records?start=earliest")
			wantValues(t, stream.Take(1), "1")
			member := worker.New(t, d.Proxy, "billing", "orders")
			wantValues(t, member.Take(1), "1")
			member.Commit()
			d.Get("/topics/orders/records").WantOK()

			d.setFault("none")
			d.write("all", "orders", "2", written)
			wantValues(t, stream.Take(1), "2")
			wantValues(t, member.Take(1), "2")
		})
	}
}

func TestConsumersResumeAfterTheBrokerWasDown(t *testing.T) {
	t.Parallel()
	d := start(t)
	d.writeAndAwait("all", "orders", "1")
	stream := eventsource.Open(t, d.Proxy, "/topics/orders/records?start=earliest")
	wantValues(t, stream.Take(1), "1")
	member := worker.New(t, d.Proxy, "billing", "orders")
	wantValues(t, member.Take(1), "1")

	d.setFault("down")
	poll := member.Call("poll", worker.Fields{"wait_ms": 100})
	if poll.Status != http.StatusServiceUnavailable && poll.Status != http.StatusGatewayTimeout {
		t.Errorf("a poll got %s", poll)
	}
	d.Get("/topics/orders/records").Want(503, "kafka_unavailable")
	d.Get("/topics/orders").Want(503, "kafka_unavailable")
	stream.WantClosed("cannot be reached")

	d.setFault("none")
	d.write("all", "orders", "2", written)
	wantValues(t, member.Take(1), "2")
	resumed := eventsource.Open(t, d.Proxy, "/topics/orders/records", "Last-Event-ID", stream.LastEventID)
	wantValues(t, resumed.Take(1), "2")
}

func TestAWorkerCommitsOnceThroughALostAcknowledgement(t *testing.T) {
	t.Parallel()
	d := start(t)
	d.awaitKeys()
	d.writeAndAwait("all", "orders", "1")
	member := worker.New(t, d.Proxy, "billing", "orders")
	wantValues(t, member.Take(1), "1")
	body := worker.Fields{"cursor": member.Cursor, "records": []worker.Fields{{"topic": "invoices", "value": 1}}}.JSON()

	d.setFault("lose_acks")
	d.Post("/transactions?timeout_ms=2000", body).Want(504, "timeout").WantOutcomes("unknown")
	d.setFault("none")
	d.Post("/transactions", body).WantOK()
	d.wantCommitted("invoices", "1")
}
