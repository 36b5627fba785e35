package produce

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/IBM/sarama"
)

// Transaction is one request's records, to be committed all or none.
type Transaction struct {
	Topics   Topics
	Records  []Record
	Deadline time.Time
	Memory   Memory
	// Guard is nil if every call is a new transaction.
	Guard Guard
}

// Topics has each record's topic, or one for them all.
type Topics []string

// Of returns the topic of the record with that index.
func (t Topics) Of(record int) string { return t[min(record, len(t)-1)] }

// A Guard keeps repeats of a transaction from committing, by notes that it has
// written with the records. internal/receipts is the one.
type Guard interface {
	// Await comes before each attempt, and waits until no other is undecided. It
	// returns the results of one that has committed, or nil.
	Await(ctx context.Context) ([]Result, *Error)
	// Claim is an attempt's first record.
	Claim() Note
	// Confirm returns nil unless the attempt, whose claim has been written at
	// offset, is the first that has not been aborted.
	Confirm(ctx context.Context, offset int64) *Fate
	// Receipt is the attempt's last record.
	Receipt(results []Result) Note
}

// A Note is a record of a Guard's, with its partition set.
type Note struct {
	Topic string
	Record
}

// Fate is how the log shows that a transaction ended.
type Fate struct {
	Decided   chan struct{}
	Committed bool // once Decided is closed
}

// Transact commits the records in one Kafka transaction, and returns by its
// deadline or soon after ctx ends. Every record has the same outcome, which
// speaks of what a read_committed consumer sees. The results are nil if none was
// sent, and with replayed they are those of an earlier call.
func (e *Engine) Transact(ctx context.Context, t Transaction) (results []Result, replayed bool, err *Error) {
	whole, cancel := e.bound(ctx, t.Deadline)
	defer cancel()
	// A shutdown ends all but the wait for a commit early, which leaves time to abort.
	ctx, interrupt := context.WithCancel(whole)
	defer interrupt()
	defer context.AfterFunc(e.transactors.closing, interrupt)()
	x := &transaction{Transaction: t, engine: e, whole: whole, startedAt: time.Now()}
	defer func() { e.metrics.transacted(x, results, replayed) }()
	for failures := 0; ; {
		if t.Guard != nil {
			if earlier, err := t.Guard.Await(ctx); earlier != nil || err != nil {
				return earlier, err == nil, x.ending(ctx, err)
			}
		}
		if err := x.plan(ctx); err != nil {
			return nil, false, x.ending(ctx, err)
		}
		outcome, err := x.attempt(ctx)
		if outcome == NotWritten && (err == nil || err.Cause != "") && ctx.Err() == nil {
			if err == nil {
				// Another attempt at the same key came first.
				continue
			}
			if failures++; e.settings.Retries >= 0 && failures > e.settings.Retries {
				err = outOfRetries(err)
			} else if x.lastSetback = err; pause(ctx, e.retryPause(failures), nil) {
				continue
			}
		}
		return x.conclude(ctx, outcome, err)
	}
}

// A transaction is a Transaction on its way.
type transaction struct {
	Transaction
	engine    *Engine
	whole     context.Context // all of its time
	startedAt time.Time

	topics      map[string]*Topic // those that were found
	results     []Result
	stretches   []stretch
	lastSetback *Error
}

// A stretch is the records that share a partition, in order.
type stretch struct {
	partitionID
	indexes []int
}

// plan checks the records against their topics, and gives each its partition.
func (x *transaction) plan(ctx context.Context) *Error {
	e, indexes := x.engine, map[string][]int{}
	for i := range x.Records {
		indexes[x.Topics.Of(i)] = append(indexes[x.Topics.Of(i)], i)
	}
	x.topics, x.results, x.stretches = map[string]*Topic{}, make([]Result, len(x.Records)), nil
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		batch, own := Batch{Topic: name, Deadline: x.Deadline, Records: x.Records}, indexes[name]
		if len(indexes) > 1 {
			batch.Records = make([]Record, len(own))
			for at, i := range own {
				batch.Records[at] = x.Records[i]
			}
		}
		topic, err := e.admit(ctx, &batch, time.Now())
		if topic != nil {
			x.topics[name] = topic
		}
		if err != nil && err.Refused != nil {
			_, reason, _ := strings.Cut(err.Detail, " ")
			return errorf(err.Code, "records[%d] %s", own[*err.Refused], reason)
		} else if err != nil {
			return err
		}

		placed, stretchOf := make([]Result, len(own)), map[int32]int{}
		e.assign(topic, AcksAll, batch.Records, placed)
		for at, i := range own {
			partition := placed[at].Partition
			if _, known := stretchOf[partition]; !known {
				stretchOf[partition] = len(x.stretches)
				x.stretches = append(x.stretches, stretch{partitionID: partitionID{name, partition}})
			}
			s := &x.stretches[stretchOf[partition]]
			s.indexes, x.results[i].Partition = append(s.indexes, i), partition
		}
	}
	return nil
}

// attempt never goes on after an error: the producer is replaced, which aborts
// its transaction and fences whatever it still has on the way. An error with a
// Cause is worth another attempt, and so is NotWritten with none.
func (x *transaction) attempt(ctx context.Context) (Outcome, *Error) {
	var claim Note
	var partitions []partitionID
	if x.Guard != nil {
		claim = x.Guard.Claim()
		partitions = append(partitions, partitionID{claim.Topic, claim.Partition})
	}
	for i := range x.stretches {
		partitions = append(partitions, x.stretches[i].partitionID)
	}
	p, err := x.engine.borrowFor(ctx, partitions, x.Memory)
	if err != nil {
		return NotWritten, err
	}

	var fate *Fate
	failure := p.begin(partitions)
	if failure == nil && x.Guard != nil {
		var offset int64
		if offset, failure = p.writeNote(ctx, claim); failure == nil {
			if fate, failure = x.confirm(ctx, offset); fate == nil && failure == nil {
				p.end(false)
				return NotWritten, nil
			}
		}
	}
	if failure == nil {
		failure = x.writeRecords(ctx, p)
	}
	if failure == nil && x.Guard != nil {
		_, failure = p.writeNote(ctx, x.Guard.Receipt(x.results))
	}
	if failure == nil && ctx.Err() != nil {
		failure = &writeFailure{partitions[len(partitions)-1], errSilent}
	}
	if failure != nil {
		p.replace()
		return NotWritten, x.explain(failure, partitions)
	}
	return x.commit(x.whole, p, fate)
}

// confirmPatience is how long a transaction stays open for a claim to be read back.
const confirmPatience = 2 * time.Second

func (x *transaction) confirm(ctx context.Context, offset int64) (*Fate, *writeFailure) {
	ctx, cancel := context.WithTimeout(ctx, confirmPatience)
	defer cancel()
	fate := x.Guard.Confirm(ctx, offset)
	if fate == nil && ctx.Err() != nil {
		claim := x.Guard.Claim()
		return nil, &writeFailure{partitionID{claim.Topic, claim.Partition}, errSilent}
	}
	return fate, nil
}

// writeRecords sends a window of each partition at a time, so that no batch
// outgrows its topic, and no request what a broker takes.
func (x *transaction) writeRecords(ctx context.Context, p *transactor) *writeFailure {
	for unsent := slices.Clone(x.stretches); len(unsent) > 0; {
		var round []*portion
		for i, room := 0, int64(largestBatch); i < len(unsent); i++ {
			next, size := x.nextPortion(unsent[i])
			if room -= size + batchHeaderSize; room < 0 && i > 0 {
				break
			}
			round = append(round, next)
		}
		if failure := p.write(ctx, round, x.startedAt); failure != nil {
			return failure
		}
		for i, written := range round {
			s := &unsent[i]
			for at := range written.records {
				x.results[s.indexes[at]].Offset = written.messages[at].Offset
			}
			s.indexes = s.indexes[len(written.records):]
		}
		unsent = slices.DeleteFunc(unsent, func(s stretch) bool { return len(s.indexes) == 0 })
	}
	return nil
}

func (x *transaction) nextPortion(s stretch) (next *portion, size int64) {
	next = &portion{partitionID: s.partitionID}
	window := x.engine.windowBytes(x.topics[s.topic])
	for _, i := range s.indexes[:min(len(s.indexes), windowRecords)] {
		more := sizeInBatch(&x.Records[i])
		if size+more > window && size > 0 {
			break
		}
		next.records, size = append(next.records, &x.Records[i]), size+more
	}
	return next, size
}

// commit is past the point where silence or an error could mean NotWritten. Only
// the log can still say that.
func (x *transaction) commit(ctx context.Context, p *transactor, fate *Fate) (Outcome, *Error) {
	var decided chan struct{}
	if fate != nil {
		decided = fate.Decided
	}
	for answer := p.end(true); ; {
		select {
		case err := <-answer:
			if err == nil {
				return Written, nil
			}
			if fate == nil {
				return Unknown, errorf(DeliveryFailed, "Kafka did not confirm the commit (%v)", plainly(err))
			}
		case <-decided:
			if fate.Committed {
				return Written, nil
			}
			return NotWritten, heldUp(BrokerSlow, "Kafka aborted the transaction before its commit came; check the brokers, or raise --transaction-timeout")
		case <-ctx.Done():
			if x.engine.tasks.ctx.Err() != nil {
				return Unknown, errorf(DeliveryFailed, "this proxy shut down before Kafka confirmed the commit")
			}
			return Unknown, connectionTrouble("the coordinator that was asked to commit the transaction", errSilent)
		}
	}
}

func (x *transaction) conclude(ctx context.Context, outcome Outcome, err *Error) ([]Result, bool, *Error) {
	switch {
	case outcome == Unknown:
		err = &Error{Code: err.Code, Cause: err.Cause, Detail: err.Detail + ". The records are all committed or all aborted; " + x.howToFindOut()}
		if err.Cause != "" {
			err = (&Batch{Deadline: x.Deadline}).expiry(err, true)
		}
	case outcome == NotWritten && err == nil:
		err = x.ending(ctx, heldUp(QueueBacklog, "other requests with the same key kept coming first; send again"))
	default:
		err = x.ending(ctx, err)
	}
	for i := range x.results {
		if x.results[i].Outcome, x.results[i].Err = outcome, err; outcome != Written {
			x.results[i].Offset = NoOffset
		}
	}
	return x.results, false, err
}

func (x *transaction) howToFindOut() string {
	if x.Guard != nil {
		return "send the request again with the same Idempotency-Key"
	}
	return "resending may double them"
}

// ending turns what an uncommitted transaction was waiting for into the error for
// the end of its time.
func (x *transaction) ending(ctx context.Context, err *Error) *Error {
	switch {
	case err == nil || err.Cause == "" || ctx.Err() == nil || err.Code == Timeout || err.Code == Expired:
		return err
	case x.engine.transactors.closing.Err() != nil:
		return errShuttingDown
	case x.lastSetback != nil && (err.Cause == BrokerSlow || err.Cause == QueueBacklog):
		// The last attempt may have had only a moment.
		err = x.lastSetback
	}
	return (&Batch{Deadline: x.Deadline}).expiry(err, false)
}

// explain gives a Cause to every failure that another attempt could get past.
func (x *transaction) explain(failure *writeFailure, partitions []partitionID) *Error {
	code, fromKafka := errors.AsType[sarama.KError](failure.err)
	if fromKafka {
		x.engine.metrics.kafkaErrors.WithLabelValues(errorName(code)).Inc()
	}
	switch {
	case x.engine.transactors.refusal(code) != nil:
		return x.engine.transactors.refusal(code)
	case x.Guard != nil && failure.partitionID == partitions[0] && refusesSize(code):
		return errorf(RecordTooLarge, "the request's receipt is larger than topic %q allows; send fewer records at once, or raise that topic's max.message.bytes", failure.topic)
	case failure.topic == "" && !fromKafka:
		return connectionTrouble("the transaction's coordinator", failure.err)
	case failure.topic == "":
		return heldUp(BrokerSlow, "Kafka's coordinator did not begin the transaction (%v); check the brokers, and the topic __transaction_state", plainly(failure.err))
	case !fromKafka || saramaRetries(code) || refusesProducer(code) || endsTransaction(code):
		x.engine.view.nudge()
		return setback(failure.partitionID, failure.err)
	}
	return refusal(failure.topic, code)
}
