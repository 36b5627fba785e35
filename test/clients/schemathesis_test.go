//go:build clients

package clients

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
	"ackgate/test/helpers/v3report"
	"ackgate/test/helpers/worker"
)

func TestSchemathesisFindsNoAnswerOutsideTheSpec(t *testing.T) {
	folder := filepath.Join(tools.Root(t), "test", "clients", "schemathesis")
	python := installPython(t, "schemathesis")
	program := proxytest.Build(t)
	config := "--config=" + filepath.Join(folder, "ackgate.yaml")

	for _, document := range []*proxytest.Document{proxytest.Spec(), proxytest.CompatSpec()} {
		t.Run(document.Name, func(t *testing.T) {
			process := proxytest.StartProcess(t, program, "--dev", "--dev-partitions=3", config)
			schemathesisRun(t, python, folder, process.Proxy, document, "")
		})
	}
	t.Run("v2 in Strimzi's style", func(t *testing.T) {
		process := proxytest.StartProcess(t, program, "--dev", "--compat-style=strimzi")
		schemathesisRun(t, python, folder, process.Proxy, proxytest.CompatSpec(), "v2")
	})
}

// schemathesisRun tests the document's operations that have the tag, or all of them if it is empty.
func schemathesisRun(t *testing.T, python, folder string, proxy *proxytest.Proxy, document *proxytest.Document, tag string) {
	// The spec's examples name this topic, and a GET does not create it.
	proxy.Write("orders", `{"value":1}`).WantOK()
	var clusters struct {
		Data []struct {
			ID string `json:"cluster_id"`
		}
	}
	if proxy.Get("/v3/clusters").WantOK().Decode(&clusters); len(clusters.Data) != 1 {
		t.Fatalf("want one cluster, got %v", clusters.Data)
	}
	committingCursor := joinGroup(t, proxy, "committing")
	leavingCursor := joinGroup(t, proxy, "leaving")
	consumer := prepareReportedGroup(t, proxy)
	answersFile := filepath.Join(t.TempDir(), "answers")

	// Given the spec's URL, it would leave that route out.
	run := tools.Command(t, python, "-m", "schemathesis.cli", "--no-color", "--config-file="+filepath.Join(folder, "schemathesis.toml"),
		"run", filepath.Join(tools.Root(t), document.Name), "--url="+proxy.URL)
	if tag != "" {
		run.Args = append(run.Args, "--include-tag="+tag)
	}
	// It leaves files where it runs. It inherits no variables, so no HTTP_PROXY sends its requests elsewhere.
	run.Dir = t.TempDir()
	run.Env = []string{
		"SCHEMATHESIS_HOOKS=hooks", "PYTHONPATH=" + folder, "PYTHONDONTWRITEBYTECODE=1", "PYTHONHASHSEED=0", "PYTHONUTF8=1",
		"HOME=" + run.Dir, "PROXY_URL=" + proxy.URL, "CLUSTER_ID=" + clusters.Data[0].ID,
		"COMMITTING_CURSOR=" + committingCursor, "LEAVING_CURSOR=" + leavingCursor, "CONSUMER_ID=" + consumer,
		"ANSWERS_FILE=" + answersFile,
	}
	t.Log(tools.Output(t, run))

	counts := countSchemathesisAnswers(t, answersFile)
	for route, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			if tag != "" && !slices.Contains(operation.Tags, tag) {
				continue
			}
			// These operations have no success, and read no body.
			if slices.Contains(operation.Tags, "left-out") {
				continue
			}
			count := func(class string) int { return counts[schemathesisAnswers{method, route, class}] }
			t.Logf("%s %s: %v 2xx, %v 4xx, %v 5xx", method, route, count("2"), count("4"), count("5"))
			if count("2") == 0 {
				t.Errorf("%s %s never answered 2xx, so its success was not checked", method, route)
			}
			if takesNDJSON(operation) && counts[schemathesisAnswers{method, route, ndjson}] == 0 {
				t.Errorf("%s %s was never sent NDJSON", method, route)
			}
			hasBody := method == http.MethodPost || method == http.MethodPut
			if hasBody && count("4") == 0 {
				t.Errorf("%s %s never answered 4xx, so its refusals were not checked", method, route)
			}
		}
	}
}

const ndjson = "application/x-ndjson"

// takesNDJSON reports whether the operation's x-other-content has NDJSON, which only hooks.py reads.
func takesNDJSON(operation *openapi3.Operation) bool {
	if operation.RequestBody == nil {
		return false
	}
	otherContent, _ := operation.RequestBody.Value.Extensions["x-other-content"].(map[string]any)
	return otherContent[ndjson] != nil
}

// joinGroup returns the cursor of a new member, whose session outlasts the test. hooks.py sends it
// in some of the cases.
func joinGroup(t *testing.T, proxy *proxytest.Proxy, group string) string {
	return worker.New(t, proxy, group, "orders").Poll(worker.Fields{"wait_ms": 0, "session_timeout_ms": 290_000}).Cursor
}

// prepareReportedGroup gives the group "reported" a member and committed offsets, and returns the
// member's id. hooks.py asks the v3 routes about them in some of the cases.
func prepareReportedGroup(t *testing.T, proxy *proxytest.Proxy) (consumer string) {
	member := worker.New(t, proxy, "reported", "orders")
	member.Poll(worker.Fields{"wait_ms": 0, "session_timeout_ms": 290_000})
	member.Commit()
	return v3report.New(t, proxy).Rows("/consumer-groups/reported/consumers", "consumer_id")[0]
}

// schemathesisAnswers are a route's answers of one class. That is the first digit of their status,
// or the media type of their requests.
type schemathesisAnswers struct{ method, route, class string }

// countSchemathesisAnswers reads the file in which hooks.py lists the answers to the generated cases.
// The proxy's metrics would also count the calls that prepare a case, which schemathesis does not check.
func countSchemathesisAnswers(t *testing.T, file string) map[schemathesisAnswers]int {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[schemathesisAnswers]int{}
	for line := range strings.Lines(string(content)) {
		var method, route, status, mediaType string
		_, err = fmt.Sscan(line, &method, &route, &status, &mediaType)
		if err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		counts[schemathesisAnswers{method, route, status[:1]}]++
		counts[schemathesisAnswers{method, route, mediaType}]++
	}
	return counts
}
