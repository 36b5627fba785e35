package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/proxytest"
)

const (
	v2JSON   = "application/vnd.kafka.json.v2+json"
	v3Record = `{"value":{"type":"JSON","data":{"t":3}}}`
)

// These are requests as real senders make them, each a little off the usual path.
func TestSendersVariationsAreServed(t *testing.T) {
	t.Parallel()
	const get, head, post = http.MethodGet, http.MethodHead, http.MethodPost
	// The zstd program made this from [{"n":1},{"n":2}].
	const zstdArray = "\x28\xb5\x2f\xfd\x04\x58\x89\x00\x00" + `[{"n":1},{"n":2}]` + "\x4c\x52\xfe\xc4"
	kafka, proxy := start(t)
	var wantLog []string
	for _, c := range []struct {
		method, path string
		headers      []string
		body         string
		status       int
		mentions     string
		values       []string
	}{
		{get, "/topics/?topic=t", nil, "", 200, `"t"`, nil},
		{post, "/topics/t/", []string{"Content-Type", v2JSON}, `{"records":[{"value":{"door":4}}]}`, 200, "offset", []string{`{"door":4}`}},
		{post, "//topics/t", []string{"Content-Type", v2JSON}, `{"records":[{"value":3}]}`, 200, "offset", []string{"3"}},
		{post, "//topics/t/records/", nil, one, 200, "written", []string{"1"}},
		{post, "/topics/t/events", []string{"Content-Encoding", "zstd"}, zstdArray, 200, "written", []string{`{"n":1}`, `{"n":2}`}},
		{post, "/topics/t/raw", []string{"Content-Type", "application/x-protobuf", "Content-Encoding", "snappy"}, "\x05\x10hello", 200, "written", []string{"hello"}},
		{post, "/topics/t/events", []string{"Content-Type", "application/csp-report"}, `{"csp-report":{"blocked-uri":"eval"}}`, 200, "written", []string{`{"csp-report":{"blocked-uri":"eval"}}`}},
		{post, "/topics/t/records", []string{"Content-Type", "application/vnd.example+json"}, `{"value":{"q":1}}`, 200, "written", []string{`{"q":1}`}},
		{post, "/topics/t/records", []string{"Content-Type", "text/json; charset=utf-8"}, one, 200, "written", []string{"1"}},
		{post, "/kafka/v3/clusters/c1/topics/t/records", nil, v3Record, 200, "offset", []string{`{"t":3}`}},
		{post, "/topics/t/events", []string{"Prefer", "return=minimal"}, `{"q":1}`, 204, "", []string{`{"q":1}`}},
		{get, "/healthy", nil, "", 200, "ok", nil},
		{head, "/topics/t", nil, "", 200, "", nil},

		{post, "/topics//records", nil, one, 400, "not a legal topic name", nil},
		{post, "/topics/t/records//", nil, one, 404, "not_found", nil},
		{post, "///topics/t/records", nil, one, 404, "not_found", nil},
		{post, "/kafka/topics/t/records", nil, one, 404, "not_found", nil},
		{post, "/topics/t/records?topic=t", nil, one, 400, "topic", nil},
		{post, "/topics/t/records", []string{"Content-Type", v2JSON}, one, 415, "unsupported_media_type", nil},
		{post, "/healthz", nil, one, 405, "GET", nil},
		{get, "/metrics", nil, "", 404, "admin port", nil},
	} {
		answer := proxy.SendUnchecked(c.method, c.path, c.body, c.headers...)
		wantsNoBody := c.mentions == ""
		if answer.Status != c.status || !strings.Contains(answer.Body, c.mentions) || wantsNoBody != (answer.Body == "") {
			t.Errorf("%s %s: got %s, want %d with %q", c.method, c.path, answer, c.status, c.mentions)
		}
		wantLog = append(wantLog, c.values...)
	}
	proxytest.WantValues(t, kafka.Addrs(), "t", wantLog...)
}

func TestHeadAnswersAsGetDoes(t *testing.T) {
	t.Parallel()
	_, proxy := start(t, "--read-back")
	for _, path := range []string{"/", "/topics", "/topics/t", "/topics/t/records", "/topics/missing", "/brokers", "/v3/clusters", "/openapi.yaml", "/readyz"} {
		get, head := proxy.SendUnchecked(http.MethodGet, path, ""), proxy.SendUnchecked(http.MethodHead, path, "")
		sameType := head.Header.Get("Content-Type") == get.Header.Get("Content-Type")
		sameLength := head.Header.Get("Content-Length") == strconv.Itoa(len(get.Body))
		if head.Status != get.Status || !sameType || !sameLength {
			t.Errorf("%s: HEAD got %d %v, and GET got %d %v", path, head.Status, head.Header, get.Status, get.Header)
		}
	}
}

func TestEveryRouteIsBelowTheBasePath(t *testing.T) {
	t.Parallel()
	kafka, proxy := start(t, "--base-path=/gate/one/")
	get := func(path string) *proxytest.Answer { return proxy.SendUnchecked(http.MethodGet, path, "") }
	proxy.SendUnchecked(http.MethodPost, "/gate/one/topics/t/records", one).WantOK()
	proxy.SendUnchecked(http.MethodPost, "/gate/one//topics/t/records/", one).WantOK()
	for _, path := range []string{"/topics/t/records", "/gate/onetopics/t/records", "/gate/topics/t/records"} {
		proxy.SendUnchecked(http.MethodPost, path, one).Want(404, "not_found", "/gate/one", "--base-path")
	}
	proxytest.WantValues(t, kafka.Addrs(), "t", "1", "1")

	for _, path := range []string{"/gate/one", "/gate/one/", "/gate/one/healthz", "/healthz", "/ready"} {
		get(path).WantOK()
	}
	for path, wantText := range map[string]string{
		"/gate/one/v3/clusters":         `"self":"` + proxy.URL + `/gate/one/v3/clusters"`,
		"/gate/one/kafka/v3/clusters":   `"self":"` + proxy.URL + `/gate/one/kafka/v3/clusters"`,
		"/kafka/v3/clusters":            `"self":"` + proxy.URL + `/kafka/v3/clusters"`,
		"/gate/one/openapi.yaml":        "servers:\n  - url: /gate/one\n",
		"/gate/one/openapi-compat.yaml": "servers:\n  - url: /gate/one\n",
		"/gate/one/openapi":             `"servers":[{"url":"/gate/one"}]`,
	} {
		body := get(path).WantOK().Body
		if !strings.Contains(body, wantText) {
			t.Errorf("%s lacks %q: %.300s", path, wantText, body)
		}
	}
}

func TestProbesOnTheAPIPortNeedNoCredentials(t *testing.T) {
	t.Parallel()
	proxy := withPolicy(t, oneClient)
	for _, path := range []string{"/healthz", "/readyz", "/healthy", "/ready"} {
		proxy.SendUnchecked(http.MethodGet, path, "").WantBody(200, "ok")
	}
	proxy.Get("/topics").Want(401, "unauthenticated")

	kafka := fakekafka.Start(t, 1)
	kafka.SetAll(fakekafka.Killed)
	unready := proxytest.StartUnready(t, kafka.Flag())
	unready.SendUnchecked(http.MethodGet, "/healthz", "").WantOK()
	unready.SendUnchecked(http.MethodGet, "/readyz", "").Want(503, "")
}

func TestACallerCanAskForNoBody(t *testing.T) {
	t.Parallel()
	kafka, proxy := start(t)
	for _, prefer := range []string{"return=minimal", `wait=5, Return="minimal"; x=1`} {
		proxy.Write("t", one, "Prefer", prefer).WantBody(204, "")
	}
	for _, prefer := range []string{"return=representation", "return=representation, return=minimal", "respond-async"} {
		proxy.Write("t", one, "Prefer", prefer).WantOK().WantOutcomes("written")
	}
	proxy.Post("/transactions", `{"records":[{"topic":"t","value":2}]}`, "Prefer", "return=minimal").WantBody(204, "")
	proxy.Write("missing", one, "Prefer", "return=minimal").Want(404, "unknown_topic", "missing")
	// Another proxy's clients read the offsets, whatever they prefer.
	proxy.Post("/topics/t", `{"records":[{"value":3}]}`, "Content-Type", v2JSON, "Prefer", "return=minimal").WantOK()
	proxytest.WantCommitted(t, kafka.Addrs(), "t", "1", "1", "1", "1", "1", "2", "3")
	proxy.Write("t?acks=0", one, "Prefer", "return=minimal").WantBody(202, "")
}

func TestCleartextHTTP2WithPriorKnowledge(t *testing.T) {
	t.Parallel()
	kafka, proxy := start(t)
	var onlyHTTP2 http.Protocols
	onlyHTTP2.SetUnencryptedHTTP2(true)
	proxy.Client.Transport.(*http.Transport).Protocols = &onlyHTTP2
	proxy.Client.CloseIdleConnections()

	large := strings.Repeat("x", 900_000)
	proxy.Write("t", one).WantOK()
	proxy.Post("/topics/t/raw", large).WantOK()
	proxy.Write("t", one, manyHeaders(300)...).Want(431, "headers_too_large", "256")
	proxytest.WantValues(t, kafka.Addrs(), "t", "1", large)
}

// manyHeaders returns names and values in turn.
func manyHeaders(count int) []string {
	var headers []string
	for i := range count {
		headers = append(headers, fmt.Sprint("X-", i), "v")
	}
	return headers
}

func TestTheLimitsOnHeaders(t *testing.T) {
	t.Parallel()
	kafka, proxy := start(t)
	// Host and Content-Length are lines too.
	withLines := func(count int) *proxytest.Answer {
		return dial(t, proxy).post("", strings.Repeat("A: b\r\n", count-2)+"Content-Length: 11").send(one).answer()
	}
	withLines(256).WantOK()
	withLines(257).Want(431, "headers_too_large", "257", "256")
	proxy.Write("t", one, "Cookie", strings.Repeat("x", 60<<10)).WantOK()

	proxy.SendUnchecked(http.MethodPost, "/topics/t/records", one, "Cookie", strings.Repeat("x", 80<<10)).Want(431, "")
	proxy.WaitMetric(`ackgate_oversized_headers_total{port="api"}`, 1)
	proxy.LogLine("msg", "request refused for the size of its headers")
	proxytest.WantValues(t, kafka.Addrs(), "t", "1", "1")
}
