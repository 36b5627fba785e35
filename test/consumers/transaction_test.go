package consumers

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/internal/consume/cursor"
	"ackgate/internal/kafka"
	"ackgate/test/helpers/pki"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/rig"
	"ackgate/test/helpers/worker"
)

func TestATransactionCommitsItsCursorOnceAtAnyReplica(t *testing.T) {
	p := newPipeline(t, 1)
	other := p.replica()
	p.write(0, "1", "2", "3")
	w := p.workerWithRecords(2)

	first := p.wantFirstAnswer(p.transact(w.Cursor, "a", "b")).WantOutcomes("written", "written")
	p.wantOffsets(2)
	p.wantReplay(first, other.transact(w.Cursor, "a", "b"))

	old := w.Cursor
	wantRecords(t, p.pollExactly(w, 1).Records, "3")
	p.wantFirstAnswer(other.transact(w.Cursor, "c"))
	p.wantReplay(first, p.transact(old, "a", "b"))
	p.wantOffsets(3)
	p.WantValues("invoices", "a", "b", "c")
}

func TestWhiteSpaceAroundACursorMakesNoOtherRequest(t *testing.T) {
	p := newPipeline(t, 1)
	p.write(0, "1")
	w := p.workerWithRecords(1)

	p.transact(" \n", "a").Want(400, "invalid_request", "cursor is empty")
	first := p.wantFirstAnswer(p.transact(" "+w.Cursor+"\t\n", "a"))
	p.wantReplay(first, p.transact(w.Cursor, "a"))
	p.wantReplay(first, p.transact(w.Cursor+"\n", "a"))
	p.wantOffsets(1)
	p.WantValues("invoices", "a")
}

func TestATransactionWithNoRecordsCommitsOnlyOffsets(t *testing.T) {
	p := newPipeline(t, 2)
	p.write(0, "1", "2")
	w := p.workerWithRecords(2)

	first := p.wantFirstAnswer(p.transact(w.Cursor)).WantBody(200, `{"acks":"all","results":[]}`)
	p.wantOffsets(2, 0)
	p.wantReplay(first, p.transact(w.Cursor))
	p.transact(w.Cursor, "late").Want(422, "idempotency_key_reused")
	p.WantValues("invoices")
}

func TestACursorWithNoNewRecords(t *testing.T) {
	p := newPipeline(t, 1)
	w := p.worker()
	w.Poll(worker.Fields{"wait_ms": 0})

	p.transact(w.Cursor).WantBody(200, `{"acks":"all","results":[]}`)
	p.WantValues("receipts")

	first := p.wantFirstAnswer(p.transact(w.Cursor, "idle 1"))
	p.wantReplay(first, p.transact(w.Cursor, "idle 1"))
	w.Poll(worker.Fields{"wait_ms": 0})
	p.wantFirstAnswer(p.transact(w.Cursor, "idle 2"))

	w.Poll(worker.Fields{"wait_ms": 0})
	p.leaveWithoutAcknowledging(w)
	p.transact(w.Cursor, "idle 3").Want(409, "conflict")
	p.WantValues("invoices", "idle 1", "idle 2")
	p.wantOffsets(0)
}

// changedCursor returns a cursor's text after a change, for states that are slow to bring about.
func changedCursor(t *testing.T, text string, change func(*cursor.Cursor)) string {
	t.Helper()
	member := parseCursorOf(t, text)
	change(member)
	return member.Encode()
}

func TestACursorWithNoPartitions(t *testing.T) {
	p := newPipeline(t, 1)
	w := p.worker()
	w.Poll(worker.Fields{"wait_ms": 0})
	spare := changedCursor(t, w.Cursor, func(member *cursor.Cursor) { member.Partitions = nil })
	joining := changedCursor(t, spare, func(member *cursor.Cursor) { member.Generation = kafka.NoGeneration })

	p.transact(joining).WantOK()
	p.transact(joining, "joining").Want(409, "conflict", "during a rebalance")
	first := p.wantFirstAnswer(p.transact(spare, "spare"))
	p.wantReplay(first, p.transact(spare, "spare"))

	p.leaveWithoutAcknowledging(w)
	next := changedCursor(t, spare, func(member *cursor.Cursor) { member.Sequence++ })
	p.transact(next, "gone").Want(409, "conflict", "no longer has")
	p.WantValues("invoices", "spare")
}

func TestACursorCommitsOnlyOneSetOfRecords(t *testing.T) {
	p := newPipeline(t, 1)
	p.write(0, "1", "2", "3", "4")
	w := p.workerWithRecords(1)
	p.transact(w.Cursor, "1").WantOK()
	before := w.Cursor
	short := p.pollExactly(w, 1).Cursor
	w.Cursor = before
	long := p.pollExactly(w, 3).Cursor

	p.transact(short, "2").WantOK()
	p.transact(short, "two").Want(422, "idempotency_key_reused", "this cursor", `"acknowledge": false`)
	p.transact(long, "2", "3", "4").Want(422, "idempotency_key_reused", "another answer to the same poll")
	p.transact(long, "2").Want(422, "idempotency_key_reused")
	p.wantOffsets(2)

	// The advice in that answer loses nothing.
	p.leaveWithoutAcknowledging(w)
	wantRecords(t, p.worker().Take(2), "3", "4")
	p.WantValues("invoices", "1", "2")
}

func TestACallersKeyCoversTheOffsetsAndCannotDoubleACursor(t *testing.T) {
	p := newPipeline(t, 1)
	p.write(0, "1", "2")
	w := p.workerWithRecords(1)

	first := p.wantFirstAnswer(p.transactWithKey("k1", w.Cursor, "a"))
	p.wantReplay(first, p.transactWithKey("k1", w.Cursor, "a"))
	p.wantReplay(first, p.transactWithKey("k2", w.Cursor, "a"))
	p.wantReplay(first, p.transact(w.Cursor, "a"))
	p.Post("/transactions", `{"topic":"invoices","value_text":"a"}`, "Idempotency-Key", "k1").Want(422, "idempotency_key_reused")

	p.pollExactly(w, 1)
	p.transactWithKey("k1", w.Cursor, "a").Want(422, "idempotency_key_reused", "other offsets")
	p.wantOffsets(1)
	p.wantFirstAnswer(p.transactWithKey("k2", w.Cursor, "b"))
	p.wantOffsets(2)
	p.WantValues("invoices", "a", "b")
}

func TestRequestsThatRaceWithOneCursorCommitOnce(t *testing.T) {
	p := newPipeline(t, 1)
	replicas := []pipeline{p, p.replica()}
	w := p.worker()
	var want []string
	for round := range 10 {
		value := fmt.Sprint(round)
		want = append(want, value)
		p.write(0, value)
		p.pollExactly(w, 1)

		var answers []func() *proxytest.Answer
		for i, key := range []string{"", "", "a" + value, "a" + value, "b" + value, "c" + value} {
			answers = append(answers, rig.Begin(func() *proxytest.Answer { return replicas[i%2].transactWithKey(key, w.Cursor, value) }))
		}
		for _, answer := range answers {
			answer().WantOK()
		}
	}
	p.WantValues("invoices", want...)
	p.wantOffsets(10)
}

func TestTwoWorkersWithCopiesOfOneCursorCommitARecordOnce(t *testing.T) {
	p := newPipeline(t, 1)
	replicas := []pipeline{p, p.replica()}
	original := p.worker()
	original.Poll(noWait)
	duplicate := p.worker()
	duplicate.Cursor = original.Cursor
	// After this empty poll, the two cursors differ in their sequences.
	duplicate.Poll(noWait)
	p.write(0, "1")
	p.pollExactly(original, 1)
	p.pollExactly(duplicate, 1)

	// The first transaction has passed its checks, and its offsets are not pending yet.
	release, first := replicas[0].beginHeld(kmsg.AddOffsetsToTxn, original.Cursor, "first")
	body := fmt.Sprintf(`{"cursor":%q,"timeout_ms":500,"records":[{"topic":"invoices","value":"second"}]}`, duplicate.Cursor)
	second := replicas[1].Post("/transactions", body)
	if second.Status == 200 {
		t.Errorf("the second transaction was committed beside the first: %s", second)
	}
	release()
	first().WantOK()
	replicas[1].transact(duplicate.Cursor, "second").Want(422, "idempotency_key_reused")
	p.WantCommitted("invoices", "first")
}

func TestAnAcknowledgedCursorWritesNothing(t *testing.T) {
	p := newPipeline(t, 1)
	p.write(0, "1", "2")
	w := p.workerWithRecords(1)
	old := w.Cursor

	p.pollExactly(w, 1)
	refused := p.transact(old, "1").Want(409, "conflict", "offset there is 1 already", "not delivered again", "before you poll or commit")
	p.wantOutcome(refused, "not_written")
	p.transact(w.Cursor, "2").WantOK()
	p.transactWithKey("k", old, "1").Want(409, "conflict", "offset there is 2 already")
	p.wantOffsets(2)
	p.WantValues("invoices", "2")
}

func TestAMemberThatHasLostItsPartitionsGetsOnlyWhatItHadCommitted(t *testing.T) {
	p := newPipeline(t, 1)
	p.write(0, "1", "2")
	w := p.workerWithRecords(1)
	committed := w.Cursor
	first := p.transact(committed, "1").WantOK()
	p.pollExactly(w, 1)
	p.leaveWithoutAcknowledging(w)
	successor := p.workerWithRecords(1)

	p.transact(w.Cursor, "2").Want(409, "conflict", "no longer has").WantOutcomes("not_written")
	p.wantOutcome(p.transact(w.Cursor).Want(409, "conflict"), "not_written")
	p.wantReplay(first, p.transact(committed, "1"))
	p.wantOffsets(1)

	p.transact(successor.Cursor, "2").WantOK()
	p.WantValues("invoices", "1", "2")
}

func TestATransactionWithACursorNeedsItsSettings(t *testing.T) {
	p := newPipeline(t, 1)
	p.write(0, "1")
	w := p.workerWithRecords(1)
	body := transactionBody(w.Cursor, "a")

	p.setup.replica().Post("/transactions", body).Want(400, "invalid_request", "--idempotency-topic")
	p.WithProxy(withReceipts).Post("/transactions", body).Want(403, "forbidden", "--consume")
	p.transact(w.Cursor[1:], "a").Want(400, "invalid_request", "damaged")
	p.Post("/transactions?acks=1", body).Want(400, "invalid_request", "acks=all")
	p.Write("invoices", worker.Fields{"cursor": w.Cursor, "value": 1}.JSON()).Want(400, "invalid_request", "unknown field", "POST /transactions")
	p.WantValues("invoices")
	p.wantOffsets(0)
}

func TestATransactionWithACursorNeedsTheRightsOfAPoll(t *testing.T) {
	p := newPipeline(t, 1)
	p.write(0, "1")
	w := p.workerWithRecords(1)
	config := "clients:\n"
	for name, rights := range map[string]string{
		"no-group": "topics: [invoices], read_topics: [orders], groups: [other]",
		"no-read":  "topics: [invoices], groups: [billing]",
		"no-write": "read_topics: [orders], groups: [billing]",
		"worker":   "topics: [invoices], read_topics: [orders], groups: [billing]",
		"renamed":  "topics: [invoices], read_topics: [orders], groups: [billing]",
	} {
		config += fmt.Sprintf("  - {name: %s, key_sha256: %x, %s}\n", name, sha256.Sum256([]byte("key-of-"+name)), rights)
	}
	guarded := p.replica("--config=" + pki.Mount(t, map[string]string{"config": config}).Path("config"))
	as := func(client string) *proxytest.Answer {
		return guarded.Post("/transactions", transactionBody(w.Cursor, "a"), "Authorization", "Bearer key-of-"+client)
	}

	as("no-group").Want(403, "forbidden", "groups")
	as("no-read").Want(403, "forbidden", "read_topics")
	as("no-write").Want(403, "forbidden")
	p.wantOffsets(0)
	first := p.wantFirstAnswer(as("worker"))
	p.wantReplay(first, as("renamed"))
	as("no-group").Want(403, "forbidden")
	p.WantValues("invoices", "a")
}
