package ledger

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"ackgate/test/proxytest"
)

// Faults counts the ways in which the log and the answers disagree.
type Faults struct {
	Lost        int // written or sent, and absent
	Doubled     int // present more than once
	Ghosts      int // not_written, or never sent, and present
	WrongOffset int // present, but not where the answer said
	Reordered   int // first present after a later record of its request
	// Contradictions are answers whose status belies their results, and 504s
	// without a cause.
	Contradictions int
}

// Report is the result of an audit.
type Report struct {
	Faults
	Records  int
	Outcomes map[string]int
	// UnknownPresent is how many of the unknown records are in the log.
	UnknownPresent int
	Codes          map[string]int // of the requests that failed; "none" for no answer
	MostLate       time.Duration  // past a deadline
}

func (r Report) String() string {
	return fmt.Sprintf("%d records %v, %d unknown present; faults %+v; errors %v; at most %s late",
		r.Records, r.Outcomes, r.UnknownPresent, r.Faults, r.Codes, r.MostLate.Round(time.Millisecond))
}

// Entry is a record in the log.
type Entry struct {
	Caller, Request, Index int
	Partition              int32
	Offset                 int64
}

// ReadLog returns the topic's records, in order within each partition.
func (l *Ledger) ReadLog(t testing.TB, brokers []string, options ...kgo.Opt) []Entry {
	t.Helper()
	var log []Entry
	proxytest.ScanLog(t, brokers, l.load.Topic, func(record *kgo.Record) {
		var id [3]int
		if err := json.Unmarshal(record.Value, &id); err != nil {
			t.Fatalf("the log holds %q: %v", record.Value, err)
		}
		log = append(log, Entry{id[0], id[1], id[2], record.Partition, record.Offset})
	}, options...)
	return log
}

// Audit stops the load and compares its notes with the topic.
func (l *Ledger) Audit(t testing.TB, brokers []string, options ...kgo.Opt) Report {
	t.Helper()
	l.Stop()
	report := Compare(l.Requests, l.ReadLog(t, brokers, options...))
	t.Logf("acks=%s: %s", l.load.Acks, report)
	return report
}

// Compare checks what callers were told against a log.
func Compare(requests [][]Request, log []Entry) Report {
	type recordID struct{ caller, request, index int32 }
	type runID struct{ caller, request, partition int32 }
	type sighting struct{ seen, doubled, whereTold bool }
	report := Report{Outcomes: map[string]int{}, Codes: map[string]int{}}
	sightings, latest := make(map[recordID]sighting, len(log)), map[runID]int{}

	for _, e := range log {
		if e.Caller >= len(requests) || e.Request >= len(requests[e.Caller]) || e.Index >= len(requests[e.Caller][e.Request].Results) {
			report.Ghosts++
			continue
		}
		id, run := recordID{int32(e.Caller), int32(e.Request), int32(e.Index)}, runID{int32(e.Caller), int32(e.Request), e.Partition}
		s, told := sightings[id], requests[e.Caller][e.Request].Results[e.Index]
		if !s.seen && e.Index < latest[run] {
			report.Reordered++
		}
		latest[run] = max(latest[run], e.Index)
		s.doubled, s.seen = s.seen, true
		s.whereTold = s.whereTold || told.Partition == e.Partition && (told.Offset == nil || *told.Offset == e.Offset)
		sightings[id] = s
	}

	for caller, sent := range requests {
		for number, request := range sent {
			report.noteAnswer(request)
			for index, told := range request.Results {
				s := sightings[recordID{int32(caller), int32(number), int32(index)}]
				report.Records++
				report.Outcomes[told.Outcome]++
				report.Doubled += count(s.doubled)
				report.Lost += count(delivered(told) && !s.seen)
				report.WrongOffset += count(delivered(told) && s.seen && !s.whereTold)
				report.Ghosts += count(told.Outcome == "not_written" && s.seen)
				report.UnknownPresent += count(told.Outcome == "unknown" && s.seen)
			}
		}
	}
	return report
}

func (r *Report) noteAnswer(request Request) {
	if request.Status == 0 {
		r.Codes["none"]++
		return
	}
	r.MostLate = max(r.MostLate, request.Took-request.Deadline)
	if request.Code != "" {
		r.Codes[request.Code]++
	}
	var deliveries, unknown, notWritten int
	for _, result := range request.Results {
		deliveries += count(delivered(result))
		unknown += count(result.Outcome == "unknown")
		notWritten += count(result.Outcome == "not_written")
	}
	all := len(request.Results)
	promisesNothingWritten := request.Status/100 == 4 || request.Status == http.StatusServiceUnavailable || request.Code == "expired"
	r.Contradictions += count(deliveries+unknown+notWritten != all ||
		(request.Status/100 == 2) != (deliveries == all) ||
		promisesNothingWritten && notWritten != all ||
		request.Code == "timeout" && notWritten == all ||
		request.Status == http.StatusGatewayTimeout && request.Cause == "")
}

func delivered(r Result) bool { return r.Outcome == "written" || r.Outcome == "sent" }

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// lateness is far above any delay of a working proxy on a busy machine, and
// below the waits that a missed deadline would run into. The benchmarks give
// the real figure.
const lateness = 3 * time.Second

// WantClean fails the test unless every promise of acks=all held.
func (r Report) WantClean(t testing.TB) {
	t.Helper()
	if r.Faults != (Faults{}) || r.Outcomes["written"] == 0 || r.MostLate > lateness {
		t.Errorf("the ledger is not clean: %s", r)
	}
}
