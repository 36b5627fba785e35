// Package instanceclient drives a consumer instance, as a client of Confluent's REST Proxy or of
// Strimzi's bridge does. Every answer is checked against openapi-compat.yaml.
package instanceclient

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"ackgate/test/helpers/proxytest"
)

// V2 is the media type of the bodies that hold no records.
const V2 = "application/vnd.kafka.v2+json"

// An Instance is one consumer instance at a proxy.
type Instance struct {
	T     testing.TB
	Proxy *proxytest.Proxy
	// Path is the path of the instance's base_uri.
	Path string
	// Accept is sent with each poll, and Headers with each request.
	Accept  string
	Headers []string
}

// A Record is one element of the answer to a poll.
type Record struct {
	Topic      string
	Partition  int32
	Offset     int64
	Key, Value json.RawMessage
}

// Create makes an instance with these options, which are a JSON object.
func Create(t testing.TB, proxy *proxytest.Proxy, group, options string, headers ...string) *Instance {
	t.Helper()
	var sent struct{ Format string }
	err := json.Unmarshal([]byte(options), &sent)
	if err != nil {
		t.Fatal(err)
	}
	var created struct {
		BaseURI string `json:"base_uri"`
	}
	proxy.Post("/consumers/"+group, options, append([]string{"Content-Type", V2}, headers...)...).WantOK().Decode(&created)
	return &Instance{
		T:       t,
		Proxy:   proxy,
		Path:    strings.TrimPrefix(created.BaseURI, proxy.URL),
		Accept:  "application/vnd.kafka." + cmp.Or(sent.Format, "binary") + ".v2+json",
		Headers: headers,
	}
}

// Call sends a request to a path below the instance's own.
func (in *Instance) Call(method, path, body string) *proxytest.Answer {
	in.T.Helper()
	headers := append([]string{"Content-Type", V2}, in.Headers...)
	return in.Proxy.Send(method, in.Path+path, strings.NewReader(body), headers...)
}

// Post ends the test unless the request succeeds.
func (in *Instance) Post(path, body string) *Instance {
	in.T.Helper()
	answer := in.Call(http.MethodPost, path, body)
	if answer.Status != http.StatusOK && answer.Status != http.StatusNoContent {
		in.T.Fatalf("POST %s: %s", path, answer)
	}
	return in
}

// Subscribe subscribes to one topic.
func (in *Instance) Subscribe(topic string) *Instance {
	in.T.Helper()
	return in.Post("/subscription", `{"topics":["`+topic+`"]}`)
}

// Delete deletes the instance.
func (in *Instance) Delete() {
	in.T.Helper()
	in.Call(http.MethodDelete, "", "").WantBody(http.StatusNoContent, "")
}

// Poll sends one poll with this query.
func (in *Instance) Poll(query string) *proxytest.Answer {
	in.T.Helper()
	return in.Proxy.Get(in.Path+"/records?"+query, append([]string{"Accept", in.Accept}, in.Headers...)...)
}

// Records sends one poll, which must succeed.
func (in *Instance) Records(query string) []Record {
	in.T.Helper()
	var records []Record
	in.Poll(query).WantOK().Decode(&records)
	return records
}

// Take polls until at least this many records have come, and returns them all.
func (in *Instance) Take(count int) []Record {
	in.T.Helper()
	var records []Record
	proxytest.Eventually(in.T, "the instance has its records", func() bool {
		records = append(records, in.Records("timeout=500")...)
		return len(records) >= count
	})
	return records
}

// Values returns the JSON of each record's value.
func Values(records []Record) []string {
	values := make([]string, len(records))
	for i, record := range records {
		values[i] = string(record.Value)
	}
	return values
}
