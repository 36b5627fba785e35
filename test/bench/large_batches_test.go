//go:build kafka

package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"ackgate/test/bench/report"
	"ackgate/test/helpers/apachekafka"
	"ackgate/test/helpers/proxytest"
)

// A largeBatch is compressed, and is far larger than it looks in the log.
type largeBatch struct {
	name               string
	records, valueSize int
	isSkipped          bool
}

// BenchmarkLargeBatches has eight groups read the same four batches at once, one in each of gzip,
// snappy, lz4 and zstd. The batches decompress to nearly the limit of 64MiB, or to far more. Nothing
// is written meanwhile. It fails if the proxy outgrows the chart's default pod.
func BenchmarkLargeBatches(b *testing.B) {
	kafka := startKafka(b, 1)
	codecs := []kgo.CompressionCodec{kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()}
	table := report.NewTable("Eight groups each read four batches at the same time, one batch in each codec.", "Each batch decompresses to", "Peak MiB", "Polls that had to be repeated")
	for i, batch := range []largeBatch{
		{name: "60 records of 1 MiB", records: 60, valueSize: 1 << 20},
		{name: "One record of 60 MiB", records: 1, valueSize: 60 << 20},
		{name: "200 records of 1 MiB, which are skipped", records: 200, valueSize: 1 << 20, isSkipped: true},
	} {
		topic := fmt.Sprint("large-", i)
		kafka.CreateTopic(b, topic, 1, 1, map[string]string{"max.message.bytes": fmt.Sprint(16 << 20)})
		for _, codec := range codecs {
			batch.write(b, kafka, topic, codec)
		}
		// A small record at the end shows that a group has got past the large batches.
		largeBatch{records: 1, valueSize: 1}.write(b, kafka, topic, kgo.NoCompression())
		delivered := len(codecs)*batch.records + 1
		if batch.isSkipped {
			delivered = 1
		}

		var refusals atomic.Int64
		s := consuming.start(b, kafka.Addrs()[0])
		var reading errgroup.Group
		for range 8 {
			p := s.newPoller(topic, "earliest")
			reading.Go(func() error {
				refused, err := readLargeBatches(p, delivered)
				refusals.Add(int64(refused))
				return err
			})
		}
		check(b, reading.Wait())
		peak := s.peakMiB()
		s.stop()
		table.Row(batch.name, report.Number(peak), refusals.Load())
		if peak > defaultPodMiB {
			b.Errorf("%s: the proxy took %.0f MiB, and the pod has %d", batch.name, peak, defaultPodMiB)
		}
	}
	show(b, table)
}

func (l largeBatch) write(b *testing.B, kafka *apachekafka.Cluster, topic string, codec kgo.CompressionCodec) {
	client := proxytest.KafkaClient(b, kafka.Addrs(), kgo.DefaultProduceTopic(topic), kgo.ManualFlushing(),
		kgo.ProducerBatchCompression(codec), kgo.ProducerBatchMaxBytes(256<<20), kgo.BrokerMaxWriteBytes(512<<20))
	text := bytes.Repeat([]byte("x"), l.valueSize)
	results := kgo.AbortingFirstErrPromise(client)
	for range l.records {
		client.Produce(b.Context(), kgo.SliceRecord(text), results.Promise())
	}
	check(b, client.Flush(b.Context()))
	check(b, results.Err())
}

// readLargeBatches polls until this many records have come. It asks again when the proxy answers that
// other consumers have its memory, and returns how often that was.
func readLargeBatches(p *poller, records int) (refusals int, _ error) {
	const mostRefusals = 100
	received := 0
	for received < records {
		count, err := p.poll()
		isRefused := p.status == http.StatusServiceUnavailable || p.status == http.StatusGatewayTimeout
		if isRefused && refusals < mostRefusals {
			refusals++
			continue
		}
		if err != nil {
			return refusals, err
		}
		if count == 0 && !bytes.Contains(p.answer.Bytes(), []byte(`"reason":"unreadable"`)) {
			return refusals, fmt.Errorf("a poll was empty after %d records", received)
		}
		received += count
	}
	if received != records {
		return refusals, fmt.Errorf("%d records came, want %d", received, records)
	}
	return refusals, nil
}
