package devfaults_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/rig"
)

// An expectation is the answer to a write during a fault, and what the log holds afterwards.
type expectation struct {
	status               int
	code, outcome, cause string
	// copies is the number of times that the record is stored.
	copies int
}

// oneOrMore stands for the copies that ackgate's own retries make at acks=1.
const oneOrMore = -1

var (
	written       = expectation{status: 200, outcome: "written", copies: 1}
	sent          = expectation{status: 202, outcome: "sent", copies: 1}
	sentAndLost   = expectation{status: 202, outcome: "sent"}
	unreachable   = expectation{status: 504, code: "expired", outcome: "not_written", cause: "broker_unreachable"}
	aborted       = expectation{status: 504, code: "expired", outcome: "not_written"}
	tooFewInSync  = expectation{status: 503, code: "not_enough_replicas", outcome: "not_written"}
	unknownAbsent = expectation{status: 504, code: "timeout", outcome: "unknown", cause: "broker_slow"}
	unknownStored = expectation{status: 504, code: "timeout", outcome: "unknown", copies: 1}
	unknownCopied = expectation{status: 504, code: "timeout", outcome: "unknown", copies: oneOrMore}
)

// expectations is the table in docs/dev.md, by fault and way of writing.
var expectations = map[string]map[string]expectation{
	"none":          {"0": sent, "1": written, "all": written, "keyed": written, "transaction": written},
	"down":          {"0": unreachable, "1": unreachable, "all": unreachable, "keyed": unreachable, "transaction": unreachable},
	"stall":         {"0": sentAndLost, "1": unknownAbsent, "all": unknownAbsent, "keyed": aborted, "transaction": aborted},
	"lose_acks":     {"0": sent, "1": unknownCopied, "all": unknownStored, "keyed": unknownStored, "transaction": unknownStored},
	"below_min_isr": {"0": sent, "1": written, "all": tooFewInSync, "keyed": tooFewInSync, "transaction": tooFewInSync},
}

// timeoutMillis is short only where the write is to fail. One that is to end as unknown must have time
// to reach the broker on a busy machine.
func (e expectation) timeoutMillis() int {
	switch e.outcome {
	case "not_written":
		return 500
	case "unknown":
		return 2000
	}
	return int(proxytest.Patience.Milliseconds())
}

// write sends one record in one of the ways that expectations names, and checks the answer. The value
// is also the Idempotency-Key of a keyed write.
func (d dev) write(way, topic, value string, want expectation) *proxytest.Answer {
	d.t.Helper()
	query := fmt.Sprintf("?timeout_ms=%d", want.timeoutMillis())
	record := fmt.Sprintf(`{"value":%s}`, value)
	var answer *proxytest.Answer
	switch way {
	case "keyed":
		answer = d.Write(topic+query, record, "Idempotency-Key", value)
	case "transaction":
		answer = d.Post("/transactions"+query, fmt.Sprintf(`[{"topic":%q,"value":%s}]`, topic, value))
	default:
		answer = d.Write(topic+query+"&acks="+way, record)
	}

	answer.Want(want.status, want.code)
	if want.code == "" {
		answer.WantOutcomes(want.outcome)
	} else if answer.Outcome != want.outcome {
		d.t.Fatalf("want the outcome %s, got %s", want.outcome, answer)
	}
	if want.cause != "" {
		answer.WantCause(want.cause)
	}
	return answer
}

// wantCopies checks how often the topic orders holds each of these values.
func (d dev) wantCopies(want map[string]int) {
	d.t.Helper()
	got := d.copies("orders")
	for value, copies := range want {
		isRight := got[value] == copies || (copies == oneOrMore && got[value] > 0)
		if !isRight {
			d.t.Errorf("the log has %d copies of %s, want %d", got[value], value, copies)
		}
	}
}

// writeAndAwait writes a record to a healthy broker, and returns when it is stored. At acks=0 that is
// later than the answer.
func (d dev) writeAndAwait(way, topic, value string) {
	d.t.Helper()
	d.write(way, topic, value, expectations["none"][way])
	d.awaitStored(topic, value)
}

func (d dev) awaitStored(topic, value string) {
	d.t.Helper()
	proxytest.Eventually(d.t, value+" is stored", func() bool { return d.copies(topic)[value] > 0 })
}

func TestEachFaultGivesItsOutcomeAtOnce(t *testing.T) {
	t.Parallel()
	for _, fault := range faults[1:] {
		for way, want := range expectations[fault] {
			t.Run(fault+" "+way, func(t *testing.T) {
				t.Parallel()
				d := start(t)
				d.awaitKeys()

				// The first write finds no topic, no connection and no producer. The second finds them all.
				for _, values := range [][2]string{{"1", "2"}, {"3", "4"}} {
					during, after := values[0], values[1]
					d.setFault(fault)
					d.write(way, "orders", during, want)
					if want == sent {
						d.awaitStored("orders", during)
					}
					if want == sentAndLost {
						// Nothing shows when the broker has read this record, so it may still meet the healthy broker.
						d.wantCopies(map[string]int{during: 0})
					}
					d.setFault("none")
					d.writeAndAwait(way, "orders", after)
				}

				copies := map[string]int{"2": 1, "4": 1}
				if want != sentAndLost {
					copies["1"] = want.copies
					copies["3"] = want.copies
				}
				d.wantCopies(copies)
			})
		}
	}
}

func TestEveryChangeOfFaultTakesEffectAtOnce(t *testing.T) {
	t.Parallel()
	// These mostly wait for deadlines, so they share one of the places of -parallel.
	var subtests sync.WaitGroup
	for _, from := range faults {
		subtests.Go(func() {
			t.Run("from "+from, func(t *testing.T) { changeToEachFault(t, from) })
		})
	}
	subtests.Wait()
}

func changeToEachFault(t *testing.T, from string) {
	d := start(t)
	d.awaitKeys()
	d.writeAndAwait("all", "orders", "0")
	copies := map[string]int{"0": 1}
	for i, to := range faults {
		// These two leave behind whatever the first fault does to connections and transactions.
		d.setFault(from)
		d.Write("earlier?timeout_ms=100", `{"value":1}`)
		d.Write("earlier?timeout_ms=100", `{"value":1}`, "Idempotency-Key", to)

		d.setFault(to)
		d.Get("/dev/fault").WantBody(http.StatusOK, faultBody(to))
		value := fmt.Sprint(i + 1)
		want := expectations[to]["all"]
		d.write("all", "orders", value, want)
		copies[value] = want.copies
	}
	d.setFault("none")
	d.writeAndAwait("keyed", "orders", "9")
	d.wantCopies(copies)
}

func TestARetryAfterALostAcknowledgement(t *testing.T) {
	t.Parallel()
	// A newer protocol must not get round the fault.
	for _, version := range []string{"", "3.9.0"} {
		t.Run("with a key writes once at version "+cmp.Or(version, "default"), func(t *testing.T) {
			t.Parallel()
			d := start(t, "--kafka-version="+version)
			d.awaitKeys()
			d.setFault("lose_acks")
			d.write("keyed", "orders", "1", unknownStored)
			d.write("keyed", "orders", "1", unknownStored)
			// No other key can be checked while the receipts cannot be read.
			d.write("keyed", "orders", "2", aborted)
			d.setFault("none")
			replay := d.write("keyed", "orders", "1", written)
			if replay.Header.Get("Idempotent-Replayed") != "true" || *replay.Results[0].Offset != 0 {
				t.Errorf("the retry was not a replay of offset 0: %v %s", replay.Header, replay)
			}
			d.write("keyed", "orders", "2", written)
			d.wantCommitted("orders", "1", "2")
		})
	}
	t.Run("without a key writes twice", func(t *testing.T) {
		t.Parallel()
		d := start(t)
		d.setFault("lose_acks")
		d.write("all", "orders", "1", unknownStored)
		d.setFault("none")
		d.write("all", "orders", "1", written)
		d.wantCommitted("orders", "1", "1")
	})
}

func TestAWaitingWriteSucceedsOnceWhenTheFaultEnds(t *testing.T) {
	t.Parallel()
	for _, fault := range faults[1:] {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			d := start(t)
			d.awaitKeys()
			d.setFault(fault)
			plain := rig.Begin(func() *proxytest.Answer { return d.Write("plain", `{"value":1}`) })
			keyed := rig.Begin(func() *proxytest.Answer { return d.Write("keyed", `{"value":1}`, "Idempotency-Key", "k") })
			// The two meet the fault while this one waits.
			d.Write("other?timeout_ms=500", `{"value":1}`)
			d.setFault("none")
			plain().WantOK()
			keyed().WantOK()
			d.wantCommitted("plain", "1")
			d.wantCommitted("keyed", "1")
		})
	}
}

func TestAWriteThatQueuesBehindAStalledOneIsNotWritten(t *testing.T) {
	t.Parallel()
	d := start(t)
	d.writeAndAwait("all", "orders", "0")
	d.setFault("stall")
	first := rig.Begin(func() *proxytest.Answer { return d.Write("orders", `{"value":1}`) })
	// A write that gets in before the first is stalled itself, and so does not end the wait.
	proxytest.Eventually(t, "a write is not_written", func() bool {
		return d.Write("orders?timeout_ms=200", `{"value":2}`).Outcome == "not_written"
	})
	d.setFault("none")
	first().WantOK()
	d.wantCopies(map[string]int{"0": 1, "1": 1})
}

func TestConcurrentChangesLeaveOneFaultAndNoFalseOutcome(t *testing.T) {
	t.Parallel()
	d := start(t)
	d.writeAndAwait("all", "orders", "0")
	var callers sync.WaitGroup
	answers := make([]*proxytest.Answer, 4*len(faults))
	for i := range answers {
		callers.Go(func() {
			body := faultBody(faults[i%len(faults)])
			change := putFault(d.Proxy, body)
			// On a busy machine a change may give up its wait for the others.
			if change.Code != "kafka_unavailable" && strings.TrimSpace(change.Body) != body {
				t.Errorf("%s got %s", body, change)
			}
			answers[i] = d.Write("orders?timeout_ms=300", fmt.Sprintf(`{"value":%d}`, i+1))
		})
	}
	callers.Wait()

	var last struct{ Fault string }
	d.Get("/dev/fault").WantOK().Decode(&last)
	want := expectations[last.Fault]["1"]
	d.write("1", "orders", "99", want)

	d.setFault("none")
	d.writeAndAwait("all", "orders", "100")
	copies := d.copies("orders")
	for i, answer := range answers {
		got := copies[fmt.Sprint(i+1)]
		isFalse := (answer.Status == http.StatusOK && got == 0) || (answer.Outcome == "not_written" && got > 0)
		if isFalse || got > 1 {
			t.Errorf("the log has %d copies after %s", got, answer)
		}
	}
}

func TestShutdownDuringAFaultAnswersTheWaitingWrite(t *testing.T) {
	t.Parallel()
	for _, fault := range faults[1:] {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			d := start(t, "--delivery-timeout=300ms")
			d.awaitKeys()
			d.setFault(fault)
			d.Write("orders", `{"value":1}`, "Idempotency-Key", "k")
			d.WaitMetric("ackgate_buffer_bytes ", 0)
			waiting := rig.Begin(func() *proxytest.Answer { return d.Write("orders?timeout_ms=60000", `{"value":2}`) })
			proxytest.Eventually(t, "the write has arrived", func() bool { return d.Metric("ackgate_buffer_bytes ") > 0 })
			// Stop fails the test if the shutdown returns an error, and TestMain if a goroutine is left.
			d.Stop()
			answer := waiting()
			reachesBroker := fault == "stall" || fault == "lose_acks"
			isInDoubt := reachesBroker && answer.Outcome == "unknown"
			if answer.Code != "shutting_down" && !isInDoubt {
				t.Errorf("the waiting write got %s", answer)
			}
		})
	}
}
