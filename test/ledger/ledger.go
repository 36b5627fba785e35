// Package ledger proves what the proxy tells its callers. Many callers send
// numbered records and note each answer; afterwards the log is read and
// compared with the notes.
package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Load describes the callers. Each sends one request at a time.
type Load struct {
	Seed        uint64
	URL         func() string // the proxy's, which may change
	Topic       string
	Partitions  int
	Acks        string
	Callers     int
	MostRecords int             // in one request
	Deadlines   []time.Duration // caller i uses the one at i, in a cycle
	Pause       time.Duration   // between a caller's requests
}

// mostRequests ends a caller that is never stopped.
const mostRequests = 200_000

// Ledger is a running load and its notes.
type Ledger struct {
	load    Load
	client  *http.Client
	stop    chan struct{}
	callers sync.WaitGroup
	sent    atomic.Int64
	// Requests holds each caller's requests in order. Read it after Stop.
	Requests [][]Request
}

// Request is what a caller was told of one request.
type Request struct {
	Started        time.Time
	Deadline, Took time.Duration
	Status         int // 0 if no answer came
	Code, Cause    string
	Results        []Result
}

// Result is what a caller was told of one record.
type Result struct {
	Outcome   string
	Partition int32
	Offset    *int64
}

// Start begins to send.
func Start(load Load) *Ledger {
	l := &Ledger{
		load:     load,
		client:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: load.Callers}, Timeout: 3 * time.Minute},
		stop:     make(chan struct{}),
		Requests: make([][]Request, load.Callers),
	}
	for caller := range load.Callers {
		l.callers.Go(func() { l.call(caller) })
	}
	return l
}

// Sent is the number of records in the requests that have ended so far.
func (l *Ledger) Sent() int64 { return l.sent.Load() }

// Stop waits for the open requests. It may be called again.
func (l *Ledger) Stop() {
	select {
	case <-l.stop:
	default:
		close(l.stop)
	}
	l.callers.Wait()
	l.client.CloseIdleConnections()
}

func (l *Ledger) call(caller int) {
	random := rand.New(rand.NewPCG(l.load.Seed, uint64(caller)))
	deadline := l.load.Deadlines[caller%len(l.load.Deadlines)]
	for number := range mostRequests {
		count := 1 + random.IntN(l.load.MostRecords)
		request := l.send(l.body(random, caller, number, count), count, deadline)
		l.Requests[caller] = append(l.Requests[caller], request)
		l.sent.Add(int64(count))

		pause := l.load.Pause
		if request.Status == 0 || request.Status == http.StatusServiceUnavailable {
			pause = max(pause, 50*time.Millisecond)
		}
		select {
		case <-l.stop:
			return
		case <-time.After(pause):
		}
	}
}

// body numbers each record with its caller, its request and its place there.
func (l *Ledger) body(random *rand.Rand, caller, number, count int) []byte {
	placements := []func() string{
		func() string { return "" },
		func() string { return fmt.Sprintf(`"key":"k%d",`, random.IntN(1000)) },
		func() string { return fmt.Sprintf(`"partition":%d,`, number%l.load.Partitions) },
	}
	placement := placements[random.IntN(len(placements))]
	records := make([]string, count)
	for i := range records {
		records[i] = fmt.Sprintf(`{%s"value":[%d,%d,%d]}`, placement(), caller, number, i)
	}
	return []byte("[" + strings.Join(records, ",") + "]")
}

// send reads an answer as docs/outcomes.md tells a caller to.
func (l *Ledger) send(body []byte, count int, deadline time.Duration) Request {
	url := fmt.Sprintf("%s/topics/%s/records?acks=%s&timeout_ms=%d", l.load.URL(), l.load.Topic, l.load.Acks, deadline.Milliseconds())
	var answer struct {
		Code, Cause, Outcome string
		Results              []Result
	}
	started, status := time.Now(), 0
	// A body that cannot be rewound keeps net/http from resending it unseen.
	if response, err := l.client.Post(url, "application/json", io.MultiReader(bytes.NewReader(body))); err == nil {
		if text, err := io.ReadAll(response.Body); err == nil && json.Unmarshal(text, &answer) == nil {
			status = response.StatusCode
		}
		_ = response.Body.Close()
	}
	request := Request{Started: started, Deadline: deadline, Took: time.Since(started), Status: status, Code: answer.Code, Cause: answer.Cause, Results: answer.Results}
	if status == 0 {
		answer.Outcome = "unknown"
	}
	for len(request.Results) < count {
		request.Results = append(request.Results, Result{Outcome: answer.Outcome})
	}
	return request
}
