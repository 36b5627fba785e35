package dialects

import (
	"net/http"
	"testing"

	"ackgate/test/helpers/proxytest"
)

// releasedOperationIDs has the id of each released operation, by its method and path. A generator
// names its functions after these ids, so a changed id breaks a program when its client is generated again.
var releasedOperationIDs = map[string]string{
	"GET /":                                                    "getRoot",
	"GET /brokers":                                             "listBrokers",
	"GET /groups/{group}":                                      "describeGroup",
	"POST /groups/{group}/commit":                              "commit",
	"POST /groups/{group}/leave":                               "leave",
	"PUT /groups/{group}/offsets":                              "resetOffsets",
	"POST /groups/{group}/poll":                                "poll",
	"GET /openapi.yaml":                                        "getSpec",
	"POST /sources/{name}":                                     "writeToSource",
	"OPTIONS /sources/{name}":                                  "askSource",
	"GET /topics":                                              "listTopics",
	"GET /topics/{topic}":                                      "describeTopic",
	"POST /topics/{topic}":                                     "writeV2",
	"POST /topics/{topic}/events":                              "writeEvents",
	"GET /topics/{topic}/partitions":                           "listPartitions",
	"GET /topics/{topic}/partitions/{partition}":               "describePartition",
	"POST /topics/{topic}/partitions/{partition}":              "writeV2Partition",
	"POST /topics/{topic}/raw":                                 "writeRaw",
	"POST /topics/{topic}/records":                             "writeRecords",
	"GET /topics/{topic}/records":                              "readRecords",
	"POST /transactions":                                       "writeTransaction",
	"GET /v3/clusters":                                         "listClusters",
	"GET /v3/clusters/{cluster}":                               "describeCluster",
	"POST /v3/clusters/{cluster}/topics/{topic}/records":       "writeV3",
	"POST /v3/clusters/{cluster}/topics/{topic}/records:batch": "writeV3Batch",
}

func TestReleasedOperationsKeepTheirIDs(t *testing.T) {
	r := start(t)
	combined := proxytest.LoadDocument("/openapi", []byte(r.Get("/openapi").WantOK().Body))
	ids := map[string]string{}
	for route, item := range combined.Paths.Map() {
		for method, operation := range item.Operations() {
			ids[method+" "+route] = operation.OperationID
		}
	}
	for operation, want := range releasedOperationIDs {
		if ids[operation] != want {
			t.Errorf("%s has the id %q, and was released as %q", operation, ids[operation], want)
		}
	}
}

// A gateway that checks requests against the spec must not refuse these released spellings.
func TestTheSpecAllowsTheOtherSpellingsOfAcksAll(t *testing.T) {
	t.Parallel()
	proxy := proxytest.Start(t, "--dev")
	for _, spelling := range []string{"-1", "ALL", "All"} {
		for path, records := range map[string]string{
			"/topics/t/records": `[{"value":1}]`,
			"/transactions":     `[{"topic":"t","value":1}]`,
		} {
			target := path + "?acks=" + spelling
			body := `{"acks":"` + spelling + `","records":` + records + `}`
			proxy.Post(target, body).WantOK()
			err := proxytest.CheckRequest(http.MethodPost, target, body)
			if err != nil {
				t.Errorf("the spec refuses %s to %s: %v", body, target, err)
			}
		}
	}
}
