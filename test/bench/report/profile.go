package report

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/pprof/profile"
)

// ProfileParts names the parts of ackgate that a CPU profile is divided into, in the order of a table.
var ProfileParts = []string{systemCalls, httpServer, kafkaClient, goRuntime, routes, decoding, queues}

const (
	systemCalls = "System calls"
	httpServer  = "net/http and chi"
	kafkaClient = "sarama"
	goRuntime   = "Go's scheduler and collector"
	routes      = "ackgate: routes, buffer, metrics and log"
	decoding    = "ackgate: decoding"
	queues      = "ackgate: queues, and the pool with its channel to sarama"
)

// partsByPrefix assigns a function to a part by the start of its full name. The first match counts.
var partsByPrefix = []struct{ prefix, part string }{
	{"syscall.", systemCalls},
	{"internal/runtime/syscall", systemCalls},
	{"net/http", httpServer},
	{"github.com/go-chi/chi", httpServer},
	{"github.com/IBM/sarama", kafkaClient},
	{"ackgate/internal/decode", decoding},
	{"ackgate/internal/produce", queues},
	{"ackgate/", routes},
}

// ProfileShares returns the share of a CPU profile's samples, from 0 to 1, that each of ProfileParts has.
//
// A sample counts for the innermost part that is on its stack, so allocations and channel
// operations count for the code that asked for them. A sample with no such part on its stack
// counts for Go's scheduler and collector.
func ProfileShares(encoded []byte) (map[string]float64, error) {
	parsed, err := profile.ParseData(encoded)
	if err != nil {
		return nil, fmt.Errorf("reading the CPU profile: %w", err)
	}
	shares := map[string]float64{}
	total := 0.0
	for _, sample := range parsed.Sample {
		// In Go's CPU profiles, the first value is how often the stack was seen.
		count := float64(sample.Value[0])
		shares[partOf(sample)] += count
		total += count
	}
	if total == 0 {
		return nil, errors.New("the CPU profile has no samples")
	}
	for part := range shares {
		shares[part] /= total
	}
	return shares, nil
}

// partOf returns the part that a sample counts for. A profile lists the innermost call first.
func partOf(sample *profile.Sample) string {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			for _, row := range partsByPrefix {
				if strings.HasPrefix(line.Function.Name, row.prefix) {
					return row.part
				}
			}
		}
	}
	return goRuntime
}
