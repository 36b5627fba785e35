package receipts

import (
	"context"
	"crypto/rand"
	"encoding/binary"

	"ackgate/internal/produce"
)

// A guard is one request's produce.Guard.
//
// Kafka has no "insert if absent", so racing attempts each write a claim to the
// key's partition, and the log's order picks the winner. An attempt goes on only
// when every claim before its own has been aborted, so at most one commits.
type guard struct {
	keeper  *Keeper
	key     digest
	request digest
	writer  uint64
	records int

	// As of the last Await.
	index     *index
	partition int32
}

// Guard returns what makes a transaction of these records commit once for a
// client's key. It must be called before anything is added to the records.
func (k *Keeper) Guard(client, key string, topics produce.Topics, records []produce.Record) produce.Guard {
	var writer [8]byte
	_, _ = rand.Read(writer[:]) // it never fails
	return &guard{keeper: k, key: keyDigest(client, key), request: requestDigest(topics, records), writer: binary.BigEndian.Uint64(writer[:]), records: len(records)}
}

func (g *guard) Await(ctx context.Context) (_ []produce.Result, err *produce.Error) {
	for {
		if g.index, err = g.keeper.awaitIndex(ctx); err != nil {
			return nil, err
		}
		g.partition = g.key.partition(len(g.index.shards))
		receiptAt, undecided, changed := g.index.shards[g.partition].look(g.key, g.writer)
		switch most := g.keeper.settings.MaxKeys; {
		case receiptAt != produce.NoOffset:
			return g.replay(ctx, receiptAt)
		case !undecided && g.index.keys.Load() >= most:
			return nil, unavailable("this proxy holds its limit of %d keys, and forgets none before --idempotency-window ends; send again later, put more records in each request, or raise --idempotency-max-keys", most)
		case !undecided:
			return nil, nil
		}
		select {
		case <-changed:
		case <-g.index.life.Done():
			if ctx.Err() == nil && g.keeper.life.Err() == nil {
				continue
			}
			return nil, errUndecided
		case <-ctx.Done():
			return nil, errUndecided
		}
	}
}

var errUndecided = &produce.Error{Code: produce.Timeout, Cause: produce.BrokerSlow,
	Detail: "the deadline passed: Kafka has not yet committed or aborted an earlier request with this key; send again with the same key"}

func (g *guard) replay(ctx context.Context, offset int64) ([]produce.Result, *produce.Error) {
	value, failure := g.keeper.engine.ValueAt(ctx, g.index.topic.Name, g.partition, offset)
	if failure != nil {
		return nil, &produce.Error{Code: produce.Timeout, Cause: failure.Cause,
			Detail: "the deadline passed: a request with this key has been committed, and its receipt could not be read, because " + failure.Detail + ". Send again with the same key"}
	}
	receipt, err := decodeNote(value)
	if err == nil && receipt.request != g.request {
		return nil, &produce.Error{Code: produce.KeyReused, Detail: "this Idempotency-Key was used for other records or another topic; give each new request a new key"}
	}
	var results []produce.Result
	if err == nil {
		results, err = decodeResults(receipt.results, g.records)
	}
	if err != nil {
		return nil, unavailable("a request with this key has been committed, and its receipt cannot be read (%v); do not send it with another key", err)
	}
	g.keeper.replays.Inc()
	return results, nil
}

func (g *guard) Claim() produce.Note { return g.note(claimKind, nil) }

func (g *guard) Receipt(results []produce.Result) produce.Note {
	return g.note(receiptKind, encodeResults(results))
}

func (g *guard) note(kind byte, results []byte) produce.Note {
	value := note{kind, uint32(len(g.index.shards)), g.request, g.writer, results}.encode()
	return produce.Note{Topic: g.index.topic.Name, Record: produce.Record{Key: g.key[:], Value: value, Partition: g.partition, HasPartition: true}}
}

func (g *guard) Confirm(ctx context.Context, offset int64) *produce.Fate {
	if g.index.isIdle() && !g.topicIsUnchanged(ctx) {
		return nil
	}
	for {
		fate, changed := g.index.shards[g.partition].confirm(g.key, g.writer, offset)
		if g.index.life.Err() != nil || g.index.mixed() != nil {
			return nil
		}
		if changed == nil {
			return fate
		}
		select {
		case <-changed:
		case <-g.index.life.Done():
		case <-ctx.Done():
			return nil
		}
	}
}

// topicIsUnchanged asks Kafka, after the claim. A replica that learns of more
// partitions later than that will read the claim, and refuse keys.
func (g *guard) topicIsUnchanged(ctx context.Context) bool {
	topic, err := g.keeper.engine.Describe(ctx, g.index.topic.Name)
	if err == nil && len(topic.Partitions) != len(g.index.shards) {
		g.index.end(produce.ErrLogChanged)
		return false
	}
	return err == nil
}
