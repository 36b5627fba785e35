package bench

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"ackgate/internal/devregistry"
	"ackgate/test/bench/report"
)

// leastAvroRatio is the share of plain JSON's rate that Avro must reach.
const leastAvroRatio = 1.0 / 3

// An encoding is a way to write the workload's JSON values.
type encoding struct {
	variant
	label string
	// format is the label of ackgate_schema_encoded_total. It is empty for plain JSON.
	format string
}

// BenchmarkSchemas writes the same requests as plain JSON, and with value_schema=latest in each
// format. Its part "rate" shows what encoding costs, and "growth" how that cost grows with the size
// of a value. If it grows in step, a value that is 10 or 100 times larger costs at most about 10 or
// 100 times as much.
//
// A value is an order with a timestamp, an amount, a field that may be null and a list of items. A
// larger value has more items. The schemas are in testdata, and in Avro the amount is a decimal. Keys
// have no schema. The registry is the one of --dev, and each process fetches its schema before it is
// measured.
func BenchmarkSchemas(b *testing.B) {
	brokers, _ := startSink(b, usualLayout)
	registry := httptest.NewServer(devregistry.Handler(nil))
	b.Cleanup(registry.Close)
	encodings := []encoding{
		{variant: ackgate, label: "Plain JSON"},
		{registerOrder(b, registry.URL, "order.avsc", sr.TypeAvro), "Avro", "avro"},
		{registerOrder(b, registry.URL, "order.proto", sr.TypeProtobuf), "Protobuf", "protobuf"},
		{registerOrder(b, registry.URL, "order.json", sr.TypeJSON), "JSON Schema", "json"},
	}
	b.Run("rate", func(b *testing.B) { compareEncodings(b, brokers, encodings) })
	b.Run("growth", func(b *testing.B) { compareValueSizes(b, brokers, encodings) })
}

// registerOrder registers a schema of testdata under a subject of the file's name. It returns the
// variant that encodes values with that schema.
func registerOrder(b *testing.B, registryURL, file string, schemaType sr.SchemaType) variant {
	text, err := os.ReadFile(filepath.Join("testdata", file))
	check(b, err)
	client, err := sr.NewClient(sr.URLs(registryURL))
	check(b, err)
	_, err = client.CreateSchema(b.Context(), file, sr.Schema{Schema: string(text), Type: schemaType})
	check(b, err)

	v := ackgate.with("--schema-registry=" + registryURL)
	v.path = "/topics/{topic}/records?value_schema=latest&value_subject=" + file
	return v
}

// compareEncodings takes the first encoding as the baseline. It fails if Avro is too slow beside it.
func compareEncodings(b *testing.B, brokers string, encodings []encoding) {
	w := usual(100)
	runs := make([][]run, len(encodings))
	for round := range *rounds {
		for turn := range encodings {
			// Each round starts with another, so that none always follows the same.
			i := (round + turn) % len(encodings)
			runs[i] = append(runs[i], encodings[i].measure(b, brokers, w))
		}
	}

	table := report.NewTable(fmt.Sprintf("%s, %d connections. Median (least–greatest) of %d runs of %d s.", w, w.connections, *rounds, fewSeconds()),
		"Values are written as", "Requests/s", "Times plain", "CPU µs/request", "Peak MiB")
	baseline := report.Of(runs[0], run.requestRate)
	for i, e := range encodings {
		rate := report.Of(runs[i], run.requestRate)
		ratio := rate.Over(baseline)
		table.Row(e.label, rate, ratio, report.Of(runs[i], run.cpuMicros), report.Of(runs[i], run.peakMiB))
		if e.format == "avro" && ratio.Median() < leastAvroRatio {
			b.Errorf("Avro ran at %s times the rate of plain JSON, want at least a third", ratio)
		}
	}
	show(b, table)
}

// compareValueSizes shows the processor time of a request whose values are 10 and 100 times larger.
func compareValueSizes(b *testing.B, brokers string, encodings []encoding) {
	valueSizes := [...]int{200, 2000, 20_000}
	w := usual(100)
	// 64 of the largest requests would not fit the default buffer.
	w.connections = 4
	cpuMicros := make([][len(valueSizes)]report.Series, len(encodings))
	for round := range fewRounds() {
		for turn := range encodings {
			i := (round + turn) % len(encodings)
			for j, size := range valueSizes {
				w.valueSize = size
				r := encodings[i].measure(b, brokers, w)
				cpuMicros[i][j] = append(cpuMicros[i][j], r.cpuMicros())
			}
		}
	}

	table := report.NewTable(fmt.Sprintf("CPU µs a request by the size of a value, with %s and %d connections. Medians of %d runs of %d s.", w, w.connections, fewRounds(), fewSeconds()),
		"Values are written as", "200 B", "2 kB", "20 kB", "Times, for 10 times the size", "Times, for 100 times the size")
	for i, e := range encodings {
		small, medium, large := cpuMicros[i][0], cpuMicros[i][1], cpuMicros[i][2]
		table.Row(e.label, report.Number(small.Median()), report.Number(medium.Median()), report.Number(large.Median()),
			medium.Over(small), large.Over(small))
	}
	show(b, table)
}

// measure loads a new process, after it has fetched its schema. With a schema, it fails unless
// that process encoded a value for each record.
func (e encoding) measure(b *testing.B, brokers string, w workload) run {
	s := e.start(b, brokers)
	defer s.stop()
	s.warm(w)
	if e.format == "" {
		return s.saturate(w, fewSeconds())
	}
	encoded := fmt.Sprintf("ackgate_schema_encoded_total{format=%q}", e.format)
	before := s.admin.Metric(encoded)
	r := s.saturate(w, fewSeconds())
	count := int(s.admin.Metric(encoded) - before)
	if count < r.records {
		b.Fatalf("%s: wrk had answers for %d records, but ackgate encoded %d values", e.label, r.records, count)
	}
	return r
}
