//go:build clients

package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ackgate/test/proxytest"
	"ackgate/test/tools"
)

// The examples' exit statuses.
const exitWritten, exitNotWritten, exitUnknown = 0, 1, 3

// An example is one sender in examples/.
type example struct {
	name    string
	command []string
	// compiled, if set, starts faster than command.
	compiled []string
	// batches is true if it sends all its values in one request.
	batches bool
}

func buildExamples(t *testing.T) []example {
	folder, built := filepath.Join(tools.Root(t), "examples"), t.TempDir()
	javaSource, goProgram := filepath.Join(folder, "java", "Send.java"), filepath.Join(built, "send")
	tools.Run(t, "go", "build", "-o", goProgram, "ackgate/examples/go")
	tools.Run(t, "javac", "--release", "17", "-d", built, javaSource)
	tools.Path(t, "curl")
	return []example{
		{name: "curl", command: []string{filepath.Join(folder, "curl", "send.sh")}},
		{name: "python", command: []string{"python3", filepath.Join(folder, "python", "send.py")}, batches: true},
		{name: "javascript", command: []string{"node", filepath.Join(folder, "javascript", "send.mjs")}, batches: true},
		{name: "java", command: []string{"java", javaSource}, compiled: []string{"java", "-XX:TieredStopAtLevel=1", "-cp", built, "Send"}},
		{name: "go", command: []string{goProgram}, batches: true},
	}
}

// runExample fails the test unless the command exits with the status, and says why.
func runExample(t *testing.T, command []string, key string, want int, args ...string) (output string) {
	t.Helper()
	run := tools.Command(t, command[0], slices.Concat(command[1:], args)...)
	// Java decodes its arguments by the locale.
	run.Env = append(os.Environ(), "ACKGATE_KEY="+key, "LC_ALL=C.UTF-8")
	printed, err := run.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	words := map[int]string{exitNotWritten: "not written: ", exitUnknown: "unknown: "}[want]
	if got := run.ProcessState.ExitCode(); got != want || !strings.Contains(string(printed), words) {
		t.Fatalf("want exit status %d and %q, got %d and:\n%s", want, words, got, printed)
	}
	return string(printed)
}

func TestExamples(t *testing.T) {
	t.Parallel()
	dev := proxytest.StartProcess(t, proxytest.Build(t), "--dev")
	dev.WaitReady()
	for _, e := range buildExamples(t) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			t.Run("dev", func(t *testing.T) { e.testAgainstDev(t, dev.Proxy) })
			for _, s := range retryScripts {
				if len(s.values) == 1 || e.batches {
					t.Run(s.name, func(t *testing.T) {
						t.Parallel()
						e.testAgainstScript(t, s)
					})
				}
			}
		})
	}
}

func (e example) testAgainstDev(t *testing.T, dev *proxytest.Proxy) {
	values := []string{"@first", "quote \" backslash \\ 100% $HOME\nline", "café 😀"}
	runExample(t, e.command, "", exitWritten, append([]string{dev.URL + "/", e.name}, values...)...)

	var page struct {
		Records []struct {
			Text string `json:"value_text"`
		}
	}
	proxytest.At(t, dev.URL).Get("/topics/" + e.name + "/records").WantOK().Decode(&page)
	var got []string
	for _, record := range page.Records {
		got = append(got, record.Text)
	}
	slices.Sort(got)
	if slices.Sort(values); !slices.Equal(got, values) {
		t.Errorf("the topic holds %q, want %q", got, values)
	}

	// This shows that they read the real program's problems as they read the mock's.
	runExample(t, e.quickest(), "", exitNotWritten, dev.URL, "not!legal", "never")
}

func (e example) quickest() []string {
	if e.compiled != nil {
		return e.compiled
	}
	return e.command
}

// A reply is one answer of the mock. The zero value drops the connection.
type reply struct {
	status     int
	retryAfter string
	body       string
}

var replyWritten = reply{status: http.StatusOK, body: `{"results":[{"outcome":"written"}]}`}

// problemReply has a result for each of the codes, where "" is a written record.
func problemReply(status int, code, outcome, retryAfter string, codes ...string) reply {
	problem := map[string]any{"status": status, "code": code, "outcome": outcome, "detail": "as scripted"}
	var results []map[string]string
	for _, code := range codes {
		switch code {
		case "":
			results = append(results, map[string]string{"outcome": "written"})
		case "unknown":
			results = append(results, map[string]string{"outcome": "unknown", "code": "timeout"})
		default:
			results = append(results, map[string]string{"outcome": "not_written", "code": code})
		}
	}
	if results != nil {
		problem["results"] = results
	}
	body, _ := json.Marshal(problem) // maps of strings and numbers always encode
	return reply{status, retryAfter, string(body)}
}

// A retryScript is what the mock answers, and what a sender must do then. After
// its replies the mock accepts everything.
type retryScript struct {
	name     string
	values   []string
	replies  []reply
	requests []string // the values of each, joined by spaces
	pause    time.Duration
	exit     int
}

var retryScripts = func() []retryScript {
	one, three := []string{"a"}, []string{"a", "b", "c"}
	busy := problemReply(503, "buffer_full", "not_written", "0")
	return []retryScript{
		{name: "503 waits for Retry-After", values: one, requests: []string{"a", "a"}, pause: 2 * time.Second,
			replies: []reply{problemReply(503, "kafka_unavailable", "not_written", "2")}},
		{name: "408, 429 and 504 expired are resent", values: one, requests: []string{"a", "a", "a", "a"}, replies: []reply{
			problemReply(408, "body_timeout", "not_written", "0"),
			problemReply(429, "rate_limited", "not_written", "0"),
			problemReply(504, "expired", "not_written", "", "expired")}},
		{name: "attempts are bounded", values: one, requests: slices.Repeat(one, 5), exit: exitNotWritten,
			replies: slices.Repeat([]reply{busy}, 6)},
		{name: "400 is final", values: one, requests: one, exit: exitNotWritten,
			replies: []reply{problemReply(400, "invalid_request", "not_written", "")}},
		{name: "504 unknown stops", values: one, requests: one, exit: exitUnknown,
			replies: []reply{problemReply(504, "timeout", "unknown", "", "unknown")}},
		{name: "a dropped connection stops", values: one, requests: one, exit: exitUnknown, replies: []reply{{}}},
		{name: "a dropped reused connection stops", values: one, requests: []string{"a", "a"}, exit: exitUnknown, replies: []reply{busy, {}}},
		{name: "a load balancer's 503 stops", values: one, requests: one, exit: exitUnknown,
			replies: []reply{{503, "0", "<h1>Service Unavailable</h1>"}}},
		{name: "partial resends the rest", values: three, requests: []string{"a b c", "a c", "c"}, replies: []reply{
			problemReply(504, "timeout", "partial", "0", "timeout", "", "timeout"),
			problemReply(504, "timeout", "partial", "0", "", "timeout")}},
		{name: "partial with a refused record is final", values: three, requests: []string{"a b c"}, exit: exitNotWritten,
			replies: []reply{problemReply(502, "delivery_failed", "partial", "", "", "invalid_record", "")}},
		{name: "one unknown among others stops", values: three, requests: []string{"a b c"}, exit: exitUnknown,
			replies: []reply{problemReply(504, "timeout", "unknown", "", "", "unknown", "timeout")}},
	}
}()

func (e example) testAgainstScript(t *testing.T, s retryScript) {
	const key = "example-key"
	var (
		mu       sync.Mutex
		requests []string
		arrivals []time.Time
	)
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if got := r.Header.Get("Authorization"); got != "Bearer "+key {
			t.Errorf("Authorization is %q", got)
		}
		values, err := sentValues(r)
		if err != nil {
			t.Error(err)
		}
		next := replyWritten
		if len(requests) < len(s.replies) {
			next = s.replies[len(requests)]
		}
		requests, arrivals = append(requests, strings.Join(values, " ")), append(arrivals, time.Now())
		if next.status == 0 {
			panic(http.ErrAbortHandler)
		}
		if next.retryAfter != "" {
			w.Header().Set("Retry-After", next.retryAfter)
		}
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))
	defer mock.Close()

	output := runExample(t, e.quickest(), key, s.exit, append([]string{mock.URL, "orders"}, s.values...)...)
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(requests, s.requests) {
		t.Fatalf("it sent %q, want %q; it said:\n%s", requests, s.requests, output)
	}
	if waited := arrivals[len(arrivals)-1].Sub(arrivals[0]); waited < s.pause {
		t.Errorf("it resent after %v, want %v or more", waited, s.pause)
	}
}

func sentValues(r *http.Request) (values []string, err error) {
	switch r.Method + " " + r.URL.Path {
	case "POST /topics/orders/raw":
		body, err := io.ReadAll(r.Body)
		return []string{string(body)}, err
	case "POST /topics/orders/records":
		var records []map[string]string
		err = json.NewDecoder(r.Body).Decode(&records)
		for _, record := range records {
			values = append(values, record["value_text"])
		}
		return values, err
	}
	return nil, fmt.Errorf("unexpected %s %s", r.Method, r.URL)
}
