//go:build deploy

package release

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"ackgate/test/helpers/eventsource"
	"ackgate/test/helpers/proxytest"
)

const confluentJSON = "application/vnd.kafka.v2+json"

func TestBehindNginxTheLogNamesTheCaller(t *testing.T) {
	s := startSite(t, nginxRecipe(t))
	fromElsewhere := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 9)}}
	s.transport().DialContext = fromElsewhere.DialContext

	answer := s.caller.Write("events?acks=2", `{"value":1}`, "X-Forwarded-For", "198.51.100.1").Want(400, "invalid_request")

	// nginx gives its first request to the first replica.
	line := s.replicas[0].LogLine("request_id", answer.Header.Get("X-Request-Id"))
	if line["remote"] != "127.0.0.9" || line["path"] != "/topics/events/records" || !strings.Contains(fmt.Sprint(line["detail"]), "acks") {
		t.Errorf("the log has %v", line)
	}
}

func TestNginxPassesEachEventOnWhileTheStreamIsOpen(t *testing.T) {
	s := startSite(t, nginxRecipe(t))

	stream := eventsource.Open(t, s.caller, "/topics/events/records")
	stream.Want("position", `{"partitions":[{"partition":0,"next_offset":0}]}`)
	s.caller.Write("events", `{"timestamp":5,"value":1}`).WantOK()

	stream.Want("message", `{"topic":"events","partition":0,"offset":0,"timestamp":5,"key":null,"value":1}`)
}

func TestNginxWaitsLongerThanTheLongestPoll(t *testing.T) {
	timeout, err := time.ParseDuration(fromDocs(t, "nginx.md", `proxy_read_timeout +(\w+);`))
	must(t, err)
	s := startSite(t, nginxRecipe(t))

	poll := fmt.Sprintf(`{"topics":["events"],"wait_ms":%d}`, timeout.Milliseconds())

	s.caller.Post("/groups/billing/poll", poll).Want(400, "invalid_request", "wait_ms")
}

// createInstance makes a consumer on Confluent's routes, and returns its base_uri. The path is
// that of its group.
func (s site) createInstance(path string, headers ...string) (baseURI string) {
	headers = append(headers, "Content-Type", confluentJSON)
	var created struct {
		BaseURI string `json:"base_uri"`
	}
	s.caller.SendUnchecked(http.MethodPost, path, `{"name":"worker-1"}`, headers...).WantOK().Decode(&created)
	return created.BaseURI
}

func TestBelowAPathLinksHaveThePublicAddress(t *testing.T) {
	location := fromDocs(t, "nginx.md", "```nginx\n(location .*)\n```")
	basePath := fromDocs(t, "nginx.md", `\$ ackgate --dev (--base-path .*)`)
	config := replaceOnce(t, nginxRecipe(t), "location / {", location)
	s := startSite(t, config, strings.Fields(basePath)...)

	s.caller.SendUnchecked(http.MethodPost, "/kafka-proxy/topics/events/records", `{"value":1}`).WantOK()
	baseURI := s.createInstance("/kafka-proxy/consumers/billing", "Forwarded", "proto=http;host=other.example", "X-Forwarded-Path", "/other")

	proxytest.WantValues(t, s.kafka.Addrs(), "events", "1")
	want := s.caller.URL + "/kafka-proxy/consumers/billing/instances/worker-1"
	if baseURI != want {
		t.Errorf("base_uri is %s, want %s", baseURI, want)
	}
	clusters := s.caller.SendUnchecked(http.MethodGet, "/kafka-proxy/v3/clusters", "").WantOK().Body
	wantLink := `"self":"` + s.caller.URL + `/kafka-proxy/v3/clusters"`
	if !strings.Contains(clusters, wantLink) {
		t.Errorf("the list of clusters lacks %s: %s", wantLink, clusters)
	}
}

func TestHashingKeepsAConsumerOnItsReplica(t *testing.T) {
	hash := fromDocs(t, "nginx.md", "`(hash .*?;)`")
	s := startSite(t, replaceOnce(t, nginxRecipe(t), "upstream ackgate {", "upstream ackgate {\n"+hash))

	s.createInstance("/consumers/billing")

	// Without the hash, one of two requests in a row would reach the other replica.
	for range 2 {
		s.caller.Get("/consumers/billing/instances/worker-1/subscription", "Accept", confluentJSON).WantOK()
	}
}

// nginx forwards no more of a body once its answer has begun.
func TestALargeStreamThroughNginxSaysHowFarItGot(t *testing.T) {
	config := replaceOnce(t, nginxRecipe(t), "16m;", "100m;")
	s := startSite(t, config, "--body-timeout=1s")
	stream, values := numberedLines(90_000, `{"value":{"type":"JSON","data":%s}}`)

	answer := s.caller.SendUnchecked(http.MethodPost, "/v3/clusters/c/topics/events/records", stream).WantOK()

	reports := strings.Split(strings.TrimSpace(answer.Body), "\r\n")
	var last struct {
		Code     int `json:"error_code"`
		Reported int `json:"records_reported"`
	}
	must(t, json.Unmarshal([]byte(reports[len(reports)-1]), &last))
	if last.Code != http.StatusRequestTimeout || last.Reported != len(reports)-1 {
		t.Fatalf("%d reports end with %s", len(reports), reports[len(reports)-1])
	}
	proxytest.WantValues(t, s.kafka.Addrs(), "events", values[:last.Reported]...)
}
