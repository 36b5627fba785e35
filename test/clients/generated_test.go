//go:build clients

package clients

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/markdown"
	"ackgate/test/helpers/pki"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

const sourcesForGeneratedClients = `sources:
  - {name: hooks, topic: hooks}
  - {name: xml-answer, topic: other-hooks, answer: {content_type: text/xml, body: "<Response/>"}}
  - {name: empty-answer-at-acks-0, topic: other-hooks, answer: empty, acks: 0}
`

func TestGeneratedPythonClient(t *testing.T) {
	t.Parallel()
	testGeneratedClient(t, generatePythonClient(t))
}

func TestGeneratedTypeScriptClient(t *testing.T) {
	t.Parallel()
	testGeneratedClient(t, generateTypeScriptClient(t))
}

func testGeneratedClient(t *testing.T, client generatedClient) {
	config := pki.Mount(t, map[string]string{"ackgate.yaml": sourcesForGeneratedClients}).Path("ackgate.yaml")
	dev := proxytest.Start(t, "--dev", "--dev-partitions=1", "--config="+config)
	manualsDev := proxytest.Start(t, "--dev")
	// The faults of --dev affect every partition alike, so a partial failure needs another broker.
	refusingKafka := fakekafka.Start(t, 1)
	refusingKafka.AddTopic("halves", 2)
	refusingKafka.Refuse("halves", kerr.TopicAuthorizationFailed, -1, 1)
	refusing := proxytest.Start(t, refusingKafka.Flag())

	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	}))
	t.Cleanup(gateway.Close)

	copyManualsProgram(t, client, "orders", manualsDev.URL)
	copyManualsProgram(t, client, "orders_behind_gateway", gateway.URL)
	client.checkTypes(t)

	t.Run("every operation", func(t *testing.T) {
		tools.Output(t, client.command(t, "every_operation", dev.URL, refusing.URL))
		wantEveryOperationSucceeded(t, dev)
		wantDevRecords(t, dev, "orders", `"u1" "{\"n\":1}" source=test`, `null "[1,\"two\",null]"`, `"u1" null`, `null "text" a=1 a=2`, `null "7"`, `null "{\"n\":2}"`)
		wantDevRecords(t, dev, "events", `"1" "{\"id\":1}"`, `null "{\"id\":2}"`, `null "{\"id\":3}"`,
			`null "{\"id\":4}" ce_id=e4 ce_source=/till ce_specversion=1.0 ce_type=sale content-type=application/json`, `"bytes" "\x00\xff"`)
		wantDevRecords(t, dev, "invoices", `null "250"`)
		wantDevRecords(t, dev, "hooks", `null "{\"action\":\"opened\"}"`)
		wantDevRecords(t, dev, "exact", `null "{\"id\":9223372036854775809}"`, `null "plain text"`)
		proxytest.WantValues(t, refusingKafka.Addrs(), "halves", `"kept"`)
	})
	t.Run("the program in the manual", func(t *testing.T) {
		printed := strings.TrimSpace(tools.Output(t, client.command(t, "orders")))
		if !strings.Contains(readManual(t), "It prints `"+printed+"`") {
			t.Errorf("it prints %q, and the manual says otherwise", printed)
		}
		wantDevRecords(t, manualsDev, "orders", `"u1" "{\"item\":\"tea\",\"cents\":250}"`)
	})
	t.Run("the program in the manual fails after a gateway's empty 502", func(t *testing.T) {
		output, err := client.command(t, "orders_behind_gateway").CombinedOutput()
		if err == nil || !strings.Contains(string(output), client.errorAfterEmpty502) {
			t.Errorf("want it to fail with %q, got %v and:\n%s", client.errorAfterEmpty502, err, output)
		}
	})
}

// copyManualsProgram saves the manual's program for the client's language under a new name, with url as its proxy.
func copyManualsProgram(t *testing.T, client generatedClient, newName, url string) {
	t.Helper()
	original := markdown.ReadFileBlock(t, generatedClientsPage, "orders"+client.extension)
	program := strings.ReplaceAll(original, "http://localhost:8080", url)
	err := os.WriteFile(filepath.Join(client.folder, newName+client.extension), []byte(program), 0o644)
	if err != nil {
		t.Fatal(err)
	}
}

// wantEveryOperationSucceeded fails unless the proxy has counted a 2xx for each operation in
// openapi.yaml. The test itself calls none of them on this proxy, so the client must have made each call.
func wantEveryOperationSucceeded(t *testing.T, proxy *proxytest.Proxy) {
	t.Helper()
	for route, item := range proxytest.Spec().Paths.Map() {
		for method, operation := range item.Operations() {
			labels := regexp.QuoteMeta(fmt.Sprintf(`method=%q,route=%q`, method, route))
			success := regexp.MustCompile(`(?m)^ackgate_http_requests_total\{code="2\d\d",` + labels + `\} [1-9]`)
			// A request is counted just after its answer is sent.
			proxytest.Eventually(t, "every_operation has called "+operation.OperationID, func() bool {
				return success.MatchString(proxy.Admin("/metrics").Body)
			})
		}
	}
}

// wantDevRecords reads a topic's committed records from the broker of --dev with a Kafka client, and
// compares them, in order, with texts from describeRecord.
func wantDevRecords(t *testing.T, dev *proxytest.Proxy, topic string, want ...string) {
	t.Helper()
	var got []string
	for _, record := range proxytest.ReadCommitted(t, dev.DevBrokers(), topic) {
		got = append(got, describeRecord(record))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds\n%s\nwant\n%s", topic, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// describeRecord returns a record's key, its value and its sorted headers.
func describeRecord(record *kgo.Record) string {
	var headers []string
	for _, header := range record.Headers {
		headers = append(headers, header.Key+"="+string(header.Value))
	}
	slices.Sort(headers)
	parts := append([]string{quoteOrNull(record.Key), quoteOrNull(record.Value)}, headers...)
	return strings.Join(parts, " ")
}

func quoteOrNull(data []byte) string {
	if data == nil {
		return "null"
	}
	return fmt.Sprintf("%q", data)
}
