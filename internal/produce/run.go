package produce

import "time"

// A run is the records of one delivery that share a partition, in order. Its
// lane's lock guards the fields after lane.
type run struct {
	delivery  *delivery
	partition int32
	indexes   []int32         // into the delivery's records and results
	feeder    chan<- struct{} // see lane.enqueue
	lane      *lane

	handed      int   // records given to sarama, from the start of indexes
	inFlight    int   // those of them that have no final outcome yet
	queuedBytes int64 // of the others, while the run is queued
	handedAt    time.Time
	failure     *Error // why a record was not delivered
	expired     bool   // failure is what it was waiting for at the deadline
	closed      bool   // the caller has the results; they no longer change

	queued     bool
	prev, next *run
}

// splitIntoRuns groups a delivery's records by the partitions in its results.
func splitIntoRuns(d *delivery, partitions int) []run {
	if len(d.results) == 1 {
		d.oneRun[0] = run{delivery: d, partition: d.results[0].Partition, indexes: onlyRecord, queuedBytes: sizeInBatch(&d.Records[0])}
		return d.oneRun[:]
	}
	// For each partition: its number of records, and then the index of its run.
	table, used := make([]int32, partitions), 0
	for i := range d.results {
		if table[d.results[i].Partition]++; table[d.results[i].Partition] == 1 {
			used++
		}
	}
	runs, indexes := make([]run, 0, used), make([]int32, len(d.results))
	for partition, length := range table {
		if length > 0 {
			table[partition] = int32(len(runs))
			runs = append(runs, run{delivery: d, partition: int32(partition), indexes: indexes[:0:length]})
			indexes = indexes[length:]
		}
	}
	for i := range d.results {
		r := &runs[table[d.results[i].Partition]]
		r.indexes = append(r.indexes, int32(i))
		r.queuedBytes += sizeInBatch(&d.Records[i])
	}
	return runs
}

var onlyRecord = []int32{0}

func (r *run) record(position int) *Record { return &r.delivery.Records[r.indexes[position]] }
func (r *run) result(position int) *Result { return &r.delivery.results[r.indexes[position]] }

func (r *run) close() {
	r.closed = true
	if r.delivery.openRuns.Add(-1) == 0 {
		close(r.delivery.done)
	}
}

func (r *run) closeIfSettled() {
	if !r.closed && !r.queued && r.inFlight == 0 {
		r.close()
	}
}

// A runQueue is a list from which any run can be removed at once. The byte
// budget bounds it.
type runQueue struct {
	head, tail *run
	bytes      int64
}

// insert puts r after prev, or first if prev is nil.
func (q *runQueue) insert(r, prev *run) {
	r.queued, r.prev = true, prev
	if prev == nil {
		r.next, q.head = q.head, r
	} else {
		r.next, prev.next = prev.next, r
	}
	if r.next == nil {
		q.tail = r
	} else {
		r.next.prev = r
	}
	q.bytes += r.queuedBytes
}

// remove does nothing to a run that is not queued.
func (q *runQueue) remove(r *run) {
	if !r.queued {
		return
	}
	if r.prev == nil {
		q.head = r.next
	} else {
		r.prev.next = r.next
	}
	if r.next == nil {
		q.tail = r.prev
	} else {
		r.next.prev = r.prev
	}
	r.queued, r.prev, r.next = false, nil, nil
	q.bytes -= r.queuedBytes
}
