package dialects

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ackgate/test/helpers/proxytest"
)

// repeated returns a list of count elements, each made by putting its index in the format.
func repeated(count int, format, separator string) string {
	elements := make([]string, count)
	for i := range elements {
		elements[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(elements, separator)
}

// valuesByPartition returns the values in each partition of the topic "two", with commas between them.
func (r setup) valuesByPartition() []string {
	values := make([][]string, 2)
	for _, record := range proxytest.ReadLog(r.T, r.Kafka.Addrs(), "two") {
		values[record.Partition] = append(values[record.Partition], string(record.Value))
	}
	return []string{strings.Join(values[0], ","), strings.Join(values[1], ",")}
}

func TestABatchWithNoKeysGoesToOnePartition(t *testing.T) {
	t.Parallel()
	// That is more than a v3 batch hands to the producer at once.
	const count = 1100
	const v3Value = `"value":{"type":"JSON","data":%[1]d}}`
	for name, c := range map[string]struct {
		path, contentType, body string
		count                   int
	}{
		"v2":          {"/topics/two", v2JSON, `{"records":[` + repeated(count, `{"value":%d}`, ",") + `]}`, count},
		"a v3 batch":  {"/v3/clusters/c1/topics/two/records:batch", plainJSON, `{"entries":[` + repeated(count, `{"id":"%[1]d",`+v3Value, ",") + `]}`, count},
		"a v3 stream": {"/v3/clusters/c1/topics/two/records", plainJSON, repeated(4, `{`+v3Value, ""), 4},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			inOrder := repeated(c.count, "%d", ",")

			r.send(c.path, c.contentType, c.body)
			got := r.valuesByPartition()
			slices.Sort(got)
			if !slices.Equal(got, []string{"", inOrder}) {
				t.Fatalf("after one request the partitions hold %.40q", got)
			}

			// The next request takes the other partition, so the load is still spread.
			r.send(c.path, c.contentType, c.body)
			got = r.valuesByPartition()
			if !slices.Equal(got, []string{inOrder, inOrder}) {
				t.Errorf("after two requests the partitions hold %.40q", got)
			}
		})
	}
}

func TestANativeBatchWithNoKeysIsStillSpread(t *testing.T) {
	r := start(t)
	r.Write("two", `[{"value":1},{"value":2}]`).WantOK()
	got := r.valuesByPartition()
	slices.Sort(got)
	if !slices.Equal(got, []string{"1", "2"}) {
		t.Errorf("the partitions hold %q", got)
	}
}

func TestStrimzisStyleTakesCommentsAndExtraFieldsInHeaders(t *testing.T) {
	r := start(t, strimziStyle)
	const withComments = "{/* a batch */\"records\":[{\"value\":{\"url\":\"http://h/*\" // it's \"one\n}}]}"
	r.send("/topics/t", v2JSON, withComments).WantOK()
	r.send("/topics/t", v2JSON, `{"records":[{"value":1,"headers":[{"key":"via","value":"d2Vi","note":[1]}]}]}`).WantOK()
	r.send("/topics/t", v2JSON, oneV2+"/* no end").WantAsPeer(400, 400)
	r.Write("t", `{"value":/* a comment */1}`).Want(400, "invalid_request")
	r.wantLog(`null=<{"url":"http://h/*"}>`, "null=<1> via:<web>")

	inConfluentsStyle := setup{r.WithProxy()}
	inConfluentsStyle.send("/topics/t", v2JSON, withComments).WantAsPeer(400, 400)
}

func TestInStrimzisStyleAPartitionThatIsNoNumberIsA400(t *testing.T) {
	r := start(t, strimziStyle)
	for _, answer := range []*proxytest.Answer{r.send("/topics/t/partitions/x", v2JSON, oneV2), r.Get("/topics/t/partitions/x")} {
		var refusal struct {
			ValidationErrors []string `json:"validation_errors"`
		}
		answer.WantAsPeer(400, 400, "partition's number").Decode(&refusal)
		if len(refusal.ValidationErrors) != 1 {
			t.Errorf("want one validation error in %s", answer)
		}
	}
	r.wantLog()
}

func TestInStrimzisStyleAnUnknownPathGetsTheBridgesError(t *testing.T) {
	r := start(t, strimziStyle)
	answer := r.SendUnchecked(http.MethodGet, "/nowhere", "").WantAsPeer(404, 404)
	contentType := answer.Header.Get("Content-Type")
	if contentType != "application/vnd.kafka.v2+json" {
		t.Errorf("the answer is %s", contentType)
	}
	for _, nativePath := range []string{"/transactions", "/topics/t/raw", "/groups/g/poll"} {
		r.Get(nativePath).Want(405, "method_not_allowed")
	}
}
