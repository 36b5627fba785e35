//go:build clients

package clients

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/rig"
	"ackgate/test/helpers/tools"
)

const (
	// syslogLinesPerStep is more than two of the recipe's batches.
	syslogLinesPerStep = 1200
	// syslogAttempts is one more than the attempts after which syslog-ng drops a
	// batch, if it retries that status only a limited number of times.
	syslogAttempts = 4
)

// TestSyslogNG runs the recipe in docs/log-shippers.md through two kinds of outage. Every line
// that is written to the two log files must arrive in Kafka unchanged.
func TestSyslogNG(t *testing.T) {
	t.Parallel()
	s := newSyslogTest(t)
	stop := s.startSyslogNG()

	t.Log("Kafka is up.")
	s.appendLines()
	s.waitForEveryLine()

	t.Log("Kafka is down, and syslog-ng is restarted meanwhile.")
	s.Kafka.SetAll(fakekafka.Killed)
	s.appendLines()
	s.appendBrokenJSON()
	s.appendLines()
	s.waitForRetries(http.StatusServiceUnavailable)
	stop()
	s.startSyslogNG()
	s.Kafka.SetAll(fakekafka.Up)
	s.waitForEveryLine()

	// The outcome of such a write is unknown, so the status is 504. The broker stores
	// nothing, so the lines arrive only if the recipe makes syslog-ng keep retrying.
	t.Log("Kafka answers every write with NETWORK_EXCEPTION.")
	linesBefore := s.countDistinctLines("logs.text")
	acceptText := s.Kafka.Refuse("logs.text", kerr.NetworkException, -1)
	acceptJSON := s.Kafka.Refuse("logs.json", kerr.NetworkException, -1)
	s.appendLines()
	s.waitForRetries(http.StatusGatewayTimeout)
	if s.countDistinctLines("logs.text") != linesBefore {
		t.Fatal("the broker stored lines that it refused, so this step cannot show that syslog-ng retries")
	}
	acceptText()
	acceptJSON()
	s.waitForEveryLine()
}

// A syslogTest is a broker, a proxy with the recipe's sources, and syslog-ng's files.
type syslogTest struct {
	rig.Rig
	// folder holds the log files that syslog-ng reads, and all of its state.
	folder     string
	configPath string
	// lineCount numbers the lines, so that no two are equal.
	lineCount int
	// want has, for each topic, the key of every value that must arrive there.
	want map[string]map[string]string
}

func newSyslogTest(t *testing.T) *syslogTest {
	s := &syslogTest{
		Rig:    rig.New(t, 1),
		folder: t.TempDir(),
		want:   map[string]map[string]string{"logs.text": {}, "logs.json": {}, "logs.dead": {}},
	}
	for topic := range s.want {
		s.Kafka.AddTopic(topic, 1)
	}

	clients := readRecipes(t, "log-shippers.md", "Before you start", 1)[0]
	recipes := readRecipes(t, "log-shippers.md", "syslog-ng", 2)
	sources, syslogConfig := recipes[0], recipes[1]

	proxyConfig := sources.prepend(clients.text).replace(recipeKeyHash, shipperKeyHash)
	// The short timeout and the short pause make each failed attempt quick.
	s.Rig = s.WithProxy("--config", proxyConfig.save("ackgate.yaml"), "--delivery-timeout", "1s")
	s.configPath = syslogConfig.
		replace("time-reopen(10)", "time-reopen(1)").
		replace(recipeURL, s.URL).
		replace(recipeKey, shipperKey).
		replace("/var/log/app", s.folder).
		replace("/var/lib/syslog-ng", s.folder).
		prepend("@version: 3.38\n").
		save("syslog-ng.conf")
	return s
}

// startSyslogNG runs syslog-ng in the foreground, with all its files in the test's folder.
func (s *syslogTest) startSyslogNG() (stop func()) {
	command := tools.Command(s.T, "syslog-ng", "--foreground", "--stderr", "--no-caps",
		"--cfgfile", s.configPath,
		"--persist-file", filepath.Join(s.folder, "persist"),
		"--pidfile", filepath.Join(s.folder, "pid"),
		"--control", filepath.Join(s.folder, "control"))
	// With only PATH, no http_proxy variable can send its requests elsewhere.
	command.Env = []string{"PATH=" + os.Getenv("PATH")}
	return tools.Serve(s.T, command)
}

// appendLines adds new lines to both log files.
func (s *syslogTest) appendLines() {
	var textLines, jsonLines []string
	for range syslogLinesPerStep {
		s.lineCount++

		textLine := fmt.Sprintf(`line %d: "GET /café?a=1&b=%%20" took 5 ms`, s.lineCount)
		textLines = append(textLines, textLine)
		s.want["logs.text"][textLine] = ""

		host := fmt.Sprintf("web-%d", s.lineCount%3)
		jsonLine := fmt.Sprintf(`{"host":%q,"line":%d,"message":"café \"open\""}`, host, s.lineCount)
		jsonLines = append(jsonLines, jsonLine)
		s.want["logs.json"][jsonLine] = host
	}
	s.appendToFile("app.log", textLines...)
	s.appendToFile("app.ndjson", jsonLines...)
}

// appendBrokenJSON adds a line that must become a dead letter.
func (s *syslogTest) appendBrokenJSON() {
	const line = `{"host":"web-0","message":"cut off`
	s.want["logs.dead"][line] = ""
	s.appendToFile("app.ndjson", line)
}

func (s *syslogTest) appendToFile(name string, lines ...string) {
	file, err := os.OpenFile(filepath.Join(s.folder, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		s.T.Fatal(err)
	}
	defer file.Close()
	_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
	if err != nil {
		s.T.Fatal(err)
	}
}

// waitForRetries waits until each source has answered syslogAttempts more requests with a status.
func (s *syslogTest) waitForRetries(status int) {
	s.T.Helper()
	targets := map[string]float64{}
	for _, source := range []string{"syslog-text", "syslog-json"} {
		series := fmt.Sprintf(`ackgate_source_requests_total{code="%d",source=%q}`, status, source)
		targets[series] = s.countRequests(series) + syslogAttempts
	}
	for series, target := range targets {
		proxytest.Eventually(s.T, fmt.Sprintf("%s reaches %v", series, target), func() bool {
			return s.countRequests(series) >= target
		})
	}
}

// countRequests returns the value of a series, which does not exist before its first request.
func (s *syslogTest) countRequests(series string) float64 {
	if !slices.Contains(s.Series(), series) {
		return 0
	}
	return s.Metric(series)
}

// waitForEveryLine waits until each topic holds all the lines that belong there. A line
// may be there twice, because syslog-ng sends a batch again after an unknown outcome.
func (s *syslogTest) waitForEveryLine() {
	s.T.Helper()
	for _, topic := range slices.Sorted(maps.Keys(s.want)) {
		proxytest.Eventually(s.T, topic+" holds every line", func() bool {
			return s.countDistinctLines(topic) == len(s.want[topic])
		})
		s.T.Logf("%s holds all %d lines.", topic, len(s.want[topic]))
	}
}

// countDistinctLines counts the different values that are committed in a topic. It ends
// the test if one of them is not a line that belongs there, or has the wrong key.
func (s *syslogTest) countDistinctLines(topic string) int {
	s.T.Helper()
	seen := map[string]bool{}
	for _, record := range proxytest.ReadCommitted(s.T, s.Kafka.Addrs(), topic) {
		line := string(record.Value)
		wantKey, belongs := s.want[topic][line]
		if !belongs {
			s.T.Fatalf("%s holds %q, which is not one of its lines", topic, line)
		}
		if string(record.Key) != wantKey {
			s.T.Fatalf("%q has the key %q, want %q", line, record.Key, wantKey)
		}
		seen[line] = true
	}
	return len(seen)
}
