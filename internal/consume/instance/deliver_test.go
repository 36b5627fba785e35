package instance

import (
	"testing"
	"testing/synctest"

	"ackgate/internal/consume"
	"ackgate/internal/consume/fetch"
	"ackgate/internal/kafka"
)

// A countingAnswer takes every record.
type countingAnswer struct {
	records int
	isSent  bool
}

func (a *countingAnswer) Add(records fetch.PartitionRecords) (int, error) {
	a.records += len(records.Records)
	return len(records.Records), nil
}

func (a *countingAnswer) Send() bool {
	a.isSent = true
	return true
}

func TestAPollKeepsItsRecordsBackOnlyWhileACommitWaits(t *testing.T) {
	for name, tc := range map[string]struct {
		waiting priority
		want    int
	}{
		"a commit or a DELETE": {waiting: commitPriority, want: 0},
		"another call":         {waiting: controlPriority, want: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				id := kafka.TopicPartition{Topic: "orders"}
				held := &partition{Position: positionAt(id, 0)}
				in := &Instance{lock: newCallLock(), partitions: []*partition{held}}
				_, err := in.lock.acquire(t.Context(), pollPriority)
				if err != nil {
					t.Fatal(err)
				}
				defer in.lock.release()
				go func() { _, _ = in.lock.acquire(t.Context(), tc.waiting) }()
				synctest.Wait()

				answer := &countingAnswer{}
				p := &poll{Instance: in, request: PollRequest{Answer: answer}}
				err = p.deliver(&fetch.Page{
					Records: []fetch.PartitionRecords{{TopicPartition: id, Records: make([]consume.StoredRecord, 1)}},
					Next:    []kafka.Position{positionAt(id, 1)},
				})
				if err != nil || !answer.isSent {
					t.Fatalf("the error is %v, and the answer was sent: %v", err, answer.isSent)
				}
				if answer.records != tc.want || held.Offset != int64(tc.want) {
					t.Errorf("the answer has %d records and the position is %d, want %d for both", answer.records, held.Offset, tc.want)
				}
			})
		})
	}
}
