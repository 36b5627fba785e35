package access_test

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"ackgate/internal/access"
	"ackgate/internal/api"
	"ackgate/internal/app"
	"ackgate/internal/config"
)

func basic(password string) []string {
	return []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+password))}
}

// These routes need no credentials. They show nothing of Kafka. The console's page needs none
// either, and TestTheConsoleNeedsNoKeyAndOpensNothingElse covers it.
const (
	openHandshake  = "OPTIONS /sources/{name}"
	consoleScripts = "GET /console/{file}"
)

// permitted lists, for each route, the clients that may use it on payments.
var permitted = map[string][]string{
	"POST /topics/{topic}/records": {"writer"},
	"GET /topics/{topic}/records":  {"reader"},
	"GET /topics/{topic}":          {"writer", "reader"},
	"GET /topics":                  {"writer", "reader", "stranger"},
	"GET /openapi.yaml":            {"writer", "reader", "stranger"},

	"POST /topics/{topic}/events": {"writer"},
	"POST /topics/{topic}/raw":    {"writer"},
	"POST /transactions":          {"writer"},

	"POST /topics/{topic}":                        {"writer"},
	"POST /topics/{topic}/partitions/{partition}": {"writer"},
	"GET /topics/{topic}/partitions":              {"writer", "reader"},
	"GET /topics/{topic}/partitions/{partition}":  {"writer", "reader"},
	"GET /brokers":                                {"writer", "reader", "stranger"},
	"GET /":                                       {"writer", "reader", "stranger"},

	"POST /v3/clusters/{cluster}/topics/{topic}/records":       {"writer"},
	"POST /v3/clusters/{cluster}/topics/{topic}/records:batch": {"writer"},
	"GET /openapi-compat.yaml":                                 {"writer", "reader", "stranger"},
	"GET /openapi":                                             {"writer", "reader", "stranger"},
	"GET /openapi/v3":                                          {"writer", "reader", "stranger"},
	"GET /v3/clusters":                                         {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}":                               {"writer", "reader", "stranger"},

	"GET /v3/clusters/{cluster}/topics":                          {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/topics/-/configs":                {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/topics/{topic}":                  {"writer", "reader"},
	"GET /v3/clusters/{cluster}/topics/{topic}/configs":          {"writer", "reader"},
	"GET /v3/clusters/{cluster}/topics/{topic}/configs/{config}": {"writer", "reader"},

	// topicChanges has the bodies of these, and shows that the manager may use them.
	"PUT /topics/{topic}":                                           {"manager"},
	"DELETE /topics/{topic}":                                        {"manager"},
	"POST /admin/topics":                                            {"manager"},
	"POST /v3/clusters/{cluster}/topics":                            {"manager"},
	"PATCH /v3/clusters/{cluster}/topics/{topic}":                   {"manager"},
	"DELETE /v3/clusters/{cluster}/topics/{topic}":                  {"manager"},
	"PUT /v3/clusters/{cluster}/topics/{topic}/configs/{config}":    {"manager"},
	"DELETE /v3/clusters/{cluster}/topics/{topic}/configs/{config}": {"manager"},
	"POST /v3/clusters/{cluster}/topics/{topic}/configs:alter":      {"manager"},

	"GET /topics/{topic}/partitions/{partition}/offsets":                                                                      {"writer", "reader"},
	"GET /v3/clusters/{cluster}/topics/{topic}/partitions":                                                                    {"writer", "reader"},
	"GET /v3/clusters/{cluster}/topics/{topic}/partitions/{partition}":                                                        {"writer", "reader"},
	"GET /v3/clusters/{cluster}/topics/{topic}/partitions/{partition}/offset":                                                 {"writer", "reader"},
	"GET /v3/clusters/{cluster}/topics/{topic}/partitions/{partition}/replicas":                                               {"writer", "reader"},
	"GET /v3/clusters/{cluster}/topics/{topic}/partitions/{partition}/replicas/{broker}":                                      {"writer", "reader"},
	"GET /v3/clusters/{cluster}/brokers":                                                                                      {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/brokers/{broker}":                                                                             {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/brokers/{broker}/partition-replicas":                                                          {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/consumer-groups":                                                                              {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/consumer-groups/{group}":                                                                      {"reader"},
	"GET /v3/clusters/{cluster}/consumer-groups/{group}/consumers":                                                            {"reader"},
	"GET /v3/clusters/{cluster}/consumer-groups/{group}/consumers/{consumer}":                                                 {"reader"},
	"GET /v3/clusters/{cluster}/consumer-groups/{group}/consumers/{consumer}/assignments":                                     {"reader"},
	"GET /v3/clusters/{cluster}/consumer-groups/{group}/consumers/{consumer}/assignments/{topic_name}/partitions/{partition}": {"reader"},
	"GET /v3/clusters/{cluster}/consumer-groups/{group}/lags":                                                                 {"reader"},
	"GET /v3/clusters/{cluster}/consumer-groups/{group}/lags/{topic_name}/partitions/{partition}":                             {"reader"},
	"GET /v3/clusters/{cluster}/consumer-groups/{group}/lag-summary":                                                          {"reader"},

	// These only say that they are left out, with a 501.
	"GET /v3/clusters/{cluster}/acls":                                                    {"writer", "reader", "stranger"},
	"POST /v3/clusters/{cluster}/acls":                                                   {"writer", "reader", "stranger"},
	"DELETE /v3/clusters/{cluster}/acls":                                                 {"writer", "reader", "stranger"},
	"POST /v3/clusters/{cluster}/acls:batch":                                             {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/broker-configs":                                          {"writer", "reader", "stranger"},
	"POST /v3/clusters/{cluster}/broker-configs:alter":                                   {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/broker-configs/{config}":                                 {"writer", "reader", "stranger"},
	"PUT /v3/clusters/{cluster}/broker-configs/{config}":                                 {"writer", "reader", "stranger"},
	"DELETE /v3/clusters/{cluster}/broker-configs/{config}":                              {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/brokers/{broker}/configs":                                {"writer", "reader", "stranger"},
	"POST /v3/clusters/{cluster}/brokers/{broker}/configs:alter":                         {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/brokers/{broker}/configs/{config}":                       {"writer", "reader", "stranger"},
	"PUT /v3/clusters/{cluster}/brokers/{broker}/configs/{config}":                       {"writer", "reader", "stranger"},
	"DELETE /v3/clusters/{cluster}/brokers/{broker}/configs/{config}":                    {"writer", "reader", "stranger"},
	"GET /v3/clusters/{cluster}/topics/{topic_name}/partitions/{partition}/reassignment": {"writer", "reader", "stranger"},

	// groupRequests has the bodies of these.
	"POST /groups/{group}/poll":   {"reader"},
	"POST /groups/{group}/commit": {"reader"},
	"POST /groups/{group}/leave":  {"reader"},
	"GET /groups/{group}":         {"reader"},
	"PUT /groups/{group}/offsets": {"reader"},

	// instanceRequests has the bodies of these.
	"POST /consumers/{group}":                                          {"reader"},
	"DELETE /consumers/{group}/instances/{instance}":                   {"reader"},
	"POST /consumers/{group}/instances/{instance}/subscription":        {"reader"},
	"GET /consumers/{group}/instances/{instance}/subscription":         {"reader"},
	"DELETE /consumers/{group}/instances/{instance}/subscription":      {"reader"},
	"POST /consumers/{group}/instances/{instance}/assignments":         {"reader"},
	"GET /consumers/{group}/instances/{instance}/assignments":          {"reader"},
	"POST /consumers/{group}/instances/{instance}/offsets":             {"reader"},
	"GET /consumers/{group}/instances/{instance}/offsets":              {"reader"},
	"POST /consumers/{group}/instances/{instance}/positions":           {"reader"},
	"POST /consumers/{group}/instances/{instance}/positions/beginning": {"reader"},
	"POST /consumers/{group}/instances/{instance}/positions/end":       {"reader"},
	"GET /consumers/{group}/instances/{instance}/records":              {"reader"},
	"GET /consumers/{group}/instances/{instance}/topics/{topic_name}":  {"reader"},

	// This source has no secret and is not public. test/sources has the other kinds.
	"POST /sources/{name}": {"writer"},
	openHandshake:          {"anyone"},

	consoleScripts: {"anyone"},
}

// writes has, for each POST that writes, a body that writes the JSON put in place of %s.
var writes = map[string]struct {
	contentType, body string
	status            int
}{
	"/topics/{topic}/records":                             {"application/json", `{"value":%s}`, 200},
	"/topics/{topic}/events":                              {"application/json", `[%s]`, 200},
	"/sources/{name}":                                     {"application/json", `[%s]`, 200},
	"/topics/{topic}/raw":                                 {"text/plain", `%s`, 200},
	"/transactions":                                       {"application/json", `{"records":[{"topic":"{topic}","value":%s}]}`, 200},
	"/topics/{topic}":                                     {"application/vnd.kafka.json.v2+json", `{"records":[{"value":%s}]}`, 200},
	"/topics/{topic}/partitions/{partition}":              {"application/vnd.kafka.json.v2+json", `{"records":[{"value":%s}]}`, 200},
	"/v3/clusters/{cluster}/topics/{topic}/records":       {"application/json", `{"value":{"type":"JSON","data":%s}}`, 200},
	"/v3/clusters/{cluster}/topics/{topic}/records:batch": {"application/json", `{"entries":[{"id":"a","value":{"type":"JSON","data":%s}}]}`, 207},
}

// A route with no rule fails this by refusing its permitted clients, and one
// that goes round the rules by letting others in.
func TestEveryRouteKeepsOutThoseWithoutTheRight(t *testing.T) {
	t.Parallel()
	r := start(t, clients(client("writer", "topics: [pay*]"), client("reader", "read_topics: [pay*], groups: [billing-*]"), client("stranger", "topics: [orders], read_topics: [orders], groups: [shipping]"),
		"sources: [{name: payments, topic: payments}, {name: payroll, topic: payroll}]"),
		"--consume", "--auto-create-topics", "--topic-admin")
	r.Write("payments", `{"value":"classified"}`, as("writer")...).WantOK()

	var routes []string
	dialects := app.Dialects(&config.Config{Console: true}, nil, nil, nil, app.Consumers{}, prometheus.NewRegistry())
	router := api.New(api.Settings{BufferMemory: 1, ReadBack: true, Dialects: dialects}, api.Kafka{}, zap.NewNop(), prometheus.NewRegistry()).(chi.Routes)
	if err := chi.Walk(router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		routes = append(routes, method+" "+pattern)
		return nil
	}); err != nil || len(routes) != len(permitted) {
		t.Fatalf("the router has %q (%v); say in permitted who may use each", routes, err)
	}

	var clusters struct {
		Data []struct {
			ID string `json:"cluster_id"`
		}
	}
	r.Get("/v3/clusters", as("writer")...).WantOK().Decode(&clusters)

	consumer := r.prepareReportedGroup()

	wrong := [][]string{nil, as("nobody"), basic(keyOf("nobody")), bearer(hashOf("writer")), bearer(""), basic(""), bearer("a.b.c"),
		{"Authorization", keyOf("writer")}, append(as("nobody"), as("writer")...), {"Origin", r.URL, "Access-Control-Request-Method", "POST"}}
	for _, route := range append(routes, "GET /nowhere", "PATCH /topics/{topic}", "OPTIONS /topics") {
		if route == openHandshake {
			r.Send(http.MethodOptions, "/sources/payments", strings.NewReader(`["intruder"]`)).WantBody(200, "")
			continue
		}
		if route == consoleScripts {
			r.SendUnchecked(http.MethodGet, "/console/main.js", "").WantOK()
			continue
		}
		method, pattern, _ := strings.Cut(route, " ")
		write := writes["/topics/{topic}/records"]
		if method == http.MethodPost {
			write = writes[pattern]
		}
		change, changesTopic := topicChanges[route]
		if changesTopic {
			write.contentType, write.body = change.contentType, change.body
		} else if slices.Contains(permitted[route], "manager") {
			t.Errorf("add %s to topicChanges", route)
		}
		if isLeftOut(method, pattern) {
			write.status = http.StatusNotImplemented
		}
		group, cursor := reportedGroup, ""
		groupRequest, isOfGroup := groupRequests[route]
		if isOfGroup {
			write.contentType, write.body, write.status = "application/json", groupRequest.body, groupRequest.status
			group, cursor = r.prepareGroup(route)
		}
		instanceRequest, isOfInstance := instanceRequests[route]
		if isOfInstance {
			write.contentType, write.body, write.status = "application/json", instanceRequest.body, instanceRequest.status
			group = r.prepareInstance(route)
		}
		send := func(topic, value string, headers []string) (string, int) {
			fill := strings.NewReplacer("{topic}", topic, "{name}", topic, "{partition}", "0", "{cluster}", clusters.Data[0].ID,
				"{topic_name}", topic, "{broker}", "0", "{config}", "retention.ms", "{consumer}", consumer,
				"{instance}", "worker", "{group}", group, "{cursor}", cursor, "%s", value).Replace
			answer := r.call(method, fill(pattern), strings.NewReader(fill(write.body)), append([]string{"X-Request-Id", "same", "Content-Type", write.contentType}, headers...)...)
			if answer.Status == http.StatusUnauthorized && answer.Header.Get("WWW-Authenticate") == "" {
				t.Errorf("%s: a 401 without WWW-Authenticate", route)
			}
			return answer.Body, answer.Status
		}
		wantRefused := func(headers []string, want int) {
			existing, status := send("payments", `"intruder"`, headers)
			missing, _ := send("payroll", `"intruder"`, headers)
			if status != want || existing != missing || strings.Contains(existing, "pay") || strings.Contains(existing, "s3cret") {
				t.Errorf("%s with %q: want %d and no news, got %d\n%s%s", route, headers, want, status, existing, missing)
			}
		}
		for _, headers := range wrong {
			if method != http.MethodOptions || !slices.Contains(headers, "Origin") {
				wantRefused(headers, http.StatusUnauthorized)
			}
		}
		if !slices.Contains(routes, route) {
			continue
		}
		if len(permitted[route]) == 0 {
			t.Errorf("say in permitted who may use %s", route)
		}
		for _, name := range []string{"writer", "reader", "stranger"} {
			if !slices.Contains(permitted[route], name) {
				wantRefused(as(name), http.StatusForbidden)
			} else if body, status := send("payments", "1", as(name)); status != write.status || name == "stranger" && strings.Contains(body, "payments") {
				t.Errorf("%s as %s: %d %.300s", route, name, status, body)
			}
		}
	}
	r.WantValues("payments", append([]string{`"classified"`}, slices.Repeat([]string{"1"}, len(writes))...)...)
	if got := strings.TrimSpace(r.Get("/topics", as("writer")...).WantOK().Body); got != `["payments"]` {
		t.Errorf("the writer sees %s", got)
	}
	r.wantNoTraceOf("s3cret", hashOf("writer"))
}

func TestKeysAndWhatIsCountedByClient(t *testing.T) {
	t.Parallel()
	key, hash := access.NewKey()
	r := start(t, clients("  - {Name: shop, KeySha256: ["+hashOf("shop")+", "+strings.ToUpper(hash)+"], topics: orders}\n", client("idle", "")))
	for _, headers := range [][]string{as("shop"), basic(key), {"Authorization", "bearer  " + key}} {
		r.Write("orders", one, headers...).WantOK()
	}
	r.Write("orders", `{"value":1,"partition":9}`, as("shop")...).Want(422, "invalid_record")
	r.Write("payments", one, as("shop")...).Want(403, "forbidden", "topics", `"shop"`)
	r.Write("%70ayments", one, as("shop")...).Want(403, "forbidden")
	if got := strings.TrimSpace(r.Get("/topics", as("idle")...).WantOK().Body); got != "[]" {
		t.Errorf("a client with no rights sees %s", got)
	}
	r.WantValues("orders", "1", "1", "1")
	r.WaitMetric(`ackgate_client_requests_total{client="shop",code="200"}`, 3)
	r.WaitMetric(`ackgate_client_requests_total{client="shop",code="403"}`, 2)
	r.WaitMetric(`ackgate_client_records_total{client="shop",outcome="written"}`, 3)
	r.WaitMetric(`ackgate_client_records_total{client="shop",outcome="not_written"}`, 1)
	r.WaitMetric(`ackgate_client_body_bytes_total{client="shop"}`, 3*11+25)
	if !strings.Contains(r.Log(), `"client":"shop"`) {
		t.Error("the log does not name the client")
	}
	r.wantNoTraceOf(key, "s3cret")
}

func TestInternalTopicsAreNeverWritable(t *testing.T) {
	t.Parallel()
	for _, content := range []files{{}, clients(client("root", `topics: ["*", __consumer_offsets]`))} {
		r := start(t, content, "--auto-create-topics")
		for _, topic := range []string{"__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata", "__consumer.offsets", "%5F_consumer_offsets"} {
			r.Write(topic, one, as("root")...).Want(403, "forbidden", "Kafka itself")
		}
		r.Write("orders", one, as("root")...).WantOK()
	}
}

func TestTopicRulesSetTheLowestAndDefaultAcks(t *testing.T) {
	t.Parallel()
	r := start(t, files{"config": `topics: [{match: "pay*", min_acks: all}, {match: "*", min_acks: 1, default_acks: -1}]`}, "--default-acks=0")
	batches := r.Kafka.RecordBatches()
	r.Write("payments?acks=1", one).Want(422, "acks_below_minimum", "all")
	r.Write("orders", `{"acks":0,"value":1}`).Want(422, "acks_below_minimum")
	for _, write := range []string{"payments", "orders", "orders?acks=1"} {
		r.Write(write, one).WantOK()
	}
	var got []int16
	for _, batch := range batches() {
		got = append(got, batch.Acks)
	}
	if !slices.Equal(got, []int16{-1, -1, 1}) {
		t.Errorf("Kafka was asked for acks %v", got)
	}
	if report := r.Get("/topics/orders").WantOK().Body; !strings.Contains(report, `"default_acks":"all","min_acks":"1"`) {
		t.Errorf("the report is %s", report)
	}
}
