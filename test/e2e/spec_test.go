package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/internal/api/problem"
	"ackgate/internal/devregistry"
	"ackgate/internal/kafka"
	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/pki"
	"ackgate/test/helpers/proxytest"
)

const one = `{"value":1}`

// provoke causes each error for real. Every answer is checked against the spec
// on its way here.
var provoke = map[string]func(*testing.T) *proxytest.Answer{
	"invalid_request":        plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Write("t", `{`) }),
	"forbidden":              plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Get("/topics/t/records") }),
	"not_found":              plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Get("/nowhere") }),
	"method_not_allowed":     plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Post("/openapi.yaml", one) }),
	"unknown_topic":          plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Write("u", one) }),
	"body_too_large":         plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Write("t", one) }, "--max-body=5"),
	"too_many_records":       plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Write("t", proxytest.Sized(2, 1, "")) }, "--max-records=1"),
	"record_too_large":       plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Write("t", proxytest.Sized(1, 2<<20, "")) }),
	"unsupported_media_type": plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Write("t", one, "Content-Type", "text/csv") }),
	"invalid_record":         plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Write("t", `{"value":1,"partition":3}`) }),
	"topic_not_authorized":   refusedWith(kerr.TopicAuthorizationFailed),
	"delivery_failed":        refusedWith(kerr.UnknownServerError),
	"not_enough_replicas":    refusedWith(kerr.NotEnoughReplicas, "--retries=1"),
	"timeout":                refusedWith(kerr.RequestTimedOut, "--delivery-timeout=2s"),
	"unauthenticated":        func(t *testing.T) *proxytest.Answer { return withPolicy(t, oneClient).Write("t", one) },
	"issuer_unavailable": func(t *testing.T) *proxytest.Answer {
		issuer := httptest.NewServer(http.NotFoundHandler())
		t.Cleanup(issuer.Close)
		config := pki.Mount(t, map[string]string{"config": oneClient}).Path("config")
		_, proxy := start(t, "--config="+config, "--jwt-issuer="+issuer.URL, "--jwt-audience=a")
		encode := base64.RawURLEncoding.EncodeToString
		return proxy.Write("t", one, "Authorization", "Bearer "+encode([]byte(`{"alg":"RS256"}`))+"."+encode([]byte(`{"iss":"`+issuer.URL+`"}`))+".c2ln")
	},
	"acks_below_minimum": func(t *testing.T) *proxytest.Answer {
		return withPolicy(t, "topics: [{match: t, min_acks: all}]").Write("t?acks=1", one)
	},
	"rate_limited": func(t *testing.T) *proxytest.Answer {
		proxy := withPolicy(t, oneClient)
		proxy.Write("t", one, "Authorization", "Bearer test").WantOK()
		return proxy.Write("t", one, "Authorization", "Bearer test")
	},
	"idempotency_key_reused": func(t *testing.T) *proxytest.Answer {
		proxy := proxytest.Start(t, "--dev")
		proxy.Write("t", one, "Idempotency-Key", "k").WantOK()
		return proxy.Write("t", `{"value":2}`, "Idempotency-Key", "k")
	},
	"idempotency_unavailable": plain(func(p *proxytest.Proxy) *proxytest.Answer { return p.Write("t", one, "Idempotency-Key", "k") }, "--idempotency-topic=missing"),
	"body_timeout": func(t *testing.T) *proxytest.Answer {
		_, proxy := start(t, "--body-timeout=50ms")
		return dial(t, proxy).post("", "Content-Length: 9").answer()
	},
	"buffer_full": func(t *testing.T) *proxytest.Answer {
		kafka, proxy := start(t, "--buffer-memory=40KiB", "--max-block=50ms")
		proxy.Write("t", one).WantOK()
		holding := kafka.Hold(kmsg.Produce)
		defer holding.Stop()
		large := proxytest.Sized(1, 38_000, "")
		dial(t, proxy).post("", fmt.Sprint("Content-Length: ", len(large))).send(large)
		proxytest.Eventually(t, "the broker has the large record", func() bool { return holding.Count() > 0 })
		return proxy.Write("t", proxytest.Sized(1, 3000, ""))
	},
	"headers_too_large": func(t *testing.T) *proxytest.Answer {
		_, proxy := start(t)
		return dial(t, proxy).post("", strings.Repeat("A: b\r\n", 300)+"Content-Length: 0").answer()
	},
	"overloaded": func(t *testing.T) *proxytest.Answer {
		// The port takes one connection, and four spare ones. A sixth evicts a spare one.
		_, proxy := start(t, "--max-connections=1")
		first := dial(t, proxy).post("", "Content-Length: 11")
		proxy.WaitMetric(`ackgate_connections{port="api"}`, 1)
		for range 5 {
			dial(t, proxy).post("", "Content-Length: 11")
		}
		return first.answer()
	},
	"expired": func(t *testing.T) *proxytest.Answer {
		kafka, proxy := start(t)
		kafka.Depose("t")
		return proxy.Write("t?timeout_ms=100", one)
	},
	"kafka_unavailable": func(t *testing.T) *proxytest.Answer {
		kafka, proxy := start(t)
		kafka.SetAll(fakekafka.Killed)
		return proxy.Get("/topics")
	},
	"shutting_down": func(t *testing.T) *proxytest.Answer {
		kafka, proxy := start(t, "--delivery-timeout=1ms")
		kafka.Depose("t")
		answer := make(chan *proxytest.Answer)
		go func() { answer <- proxy.Write("t?timeout_ms=60000", one) }()
		proxytest.Eventually(t, "it is queued", func() bool { return proxy.Metric("ackgate_buffer_bytes") > 0 })
		proxy.Stop()
		return <-answer
	},
	"unknown_schema": func(t *testing.T) *proxytest.Answer {
		registry, proxy := startWithRegistry(t)
		defer registry.Close()
		return proxy.Write("t?value_schema=version:2", one)
	},
	"schema_mismatch": func(t *testing.T) *proxytest.Answer {
		registry, proxy := startWithRegistry(t)
		defer registry.Close()
		return proxy.Write("t?value_schema=latest", one)
	},
	"registry_unavailable": func(t *testing.T) *proxytest.Answer {
		registry, proxy := startWithRegistry(t)
		registry.Close()
		return proxy.Write("t?value_schema=latest", one)
	},
	"conflict":             joinRefusedWith(kerr.InconsistentGroupProtocol),
	"group_not_authorized": joinRefusedWith(kerr.GroupAuthorizationFailed),
	"internal_error": func(t *testing.T) *proxytest.Answer {
		proxy, _ := startBuggy(t)
		return proxy.Write("t", `{"value":"bug"}`)
	},
}

// oneClient has the key "test".
const oneClient = `clients:
  - name: a
    key_sha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
    topics: [t]
    requests_per_second: 0.001
`

func withPolicy(t *testing.T, policy string) *proxytest.Proxy {
	_, proxy := start(t, "--config="+pki.Mount(t, map[string]string{"ackgate.yaml": policy}).Path("ackgate.yaml"))
	return proxy
}

// startWithRegistry starts a registry in which the values of topic t are booleans.
func startWithRegistry(t *testing.T) (*httptest.Server, *proxytest.Proxy) {
	registry := httptest.NewServer(devregistry.Handler(nil))
	proxytest.At(t, registry.URL).SendUnchecked(http.MethodPost, "/subjects/t-value/versions", `{"schema":"\"boolean\""}`).WantOK()
	_, proxy := start(t, "--schema-registry="+registry.URL)
	return registry, proxy
}

func plain(call func(*proxytest.Proxy) *proxytest.Answer, args ...string) func(*testing.T) *proxytest.Answer {
	return func(t *testing.T) *proxytest.Answer {
		_, proxy := start(t, args...)
		return call(proxy)
	}
}

func refusedWith(err *kerr.Error, args ...string) func(*testing.T) *proxytest.Answer {
	return func(t *testing.T) *proxytest.Answer {
		kafka, proxy := start(t, args...)
		kafka.Refuse("t", err, -1)
		return proxy.Write("t", one)
	}
}

func joinRefusedWith(err *kerr.Error) func(*testing.T) *proxytest.Answer {
	return func(t *testing.T) *proxytest.Answer {
		kafka, proxy := start(t, "--consume")
		fakekafka.RewriteResponses(kafka, func(response *kmsg.JoinGroupResponse) { response.ErrorCode = err.Code })
		return proxy.Post("/groups/g/poll", `{"topics":["t"]}`)
	}
}

func TestEveryErrorCodeIsWithinTheSpec(t *testing.T) {
	t.Parallel()
	for code, status := range problem.Statuses {
		t.Run(string(code), func(t *testing.T) {
			t.Parallel()
			if provoke[string(code)] == nil {
				t.Fatal("nothing provokes this code")
			}
			provoke[string(code)](t).Want(status, string(code))
		})
	}
}

func TestTheSpecListsExactlyTheCodes(t *testing.T) {
	t.Parallel()
	inSpec := map[kafka.Code]int{}
	// This route can give every error of a write, and those of a consumer group too.
	for status, response := range proxytest.Spec().Paths.Value("/transactions").Post.Responses.Map() {
		if problem := response.Value.Content["application/problem+json"]; problem != nil {
			for _, code := range problem.Schema.Value.Properties["code"].Value.Enum {
				inSpec[kafka.Code(code.(string))], _ = strconv.Atoi(status)
			}
		}
	}
	if !maps.Equal(inSpec, problem.Statuses) {
		t.Errorf("the spec has %v\nthe program has %v", inSpec, problem.Statuses)
	}
}

func TestTheSpecsExamplesWork(t *testing.T) {
	t.Parallel()
	_, proxy := start(t)
	examples := proxytest.Spec().Paths.Value("/topics/{topic}/records").Post.RequestBody.Value.Content["application/json"].Examples
	if len(examples) == 0 {
		t.Fatal("the spec has no examples")
	}
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		body, err := json.Marshal(examples[name].Value.Value)
		if err != nil {
			t.Fatal(err)
		}
		proxy.Write("t", string(body)).WantOK()
	}
}

func TestTheSpecRefusesWhatTheProxyRefuses(t *testing.T) {
	t.Parallel()
	_, proxy := start(t)
	for _, body := range []string{`[]`, `{"key":"k"}`, `{"value":1,"extra":1}`, `{"acks":2,"records":[` + one + `]}`, `{"value_base64":"!"}`, `{"value":1,"headers":{"a":1}}`} {
		proxy.Write("t", body).Want(400, "invalid_request")
		if proxytest.CheckRequest(http.MethodPost, "/topics/t/records", body) == nil {
			t.Errorf("the spec allows %s", body)
		}
	}
}

// All errors share one Problem model, and all writes one WriteAnswer. The spec must still say what
// each status allows, or the check of every answer in the tests would miss these mistakes.
func TestTheSpecRefusesAnswersThatDoNotFitTheirStatus(t *testing.T) {
	t.Parallel()
	const problemStart = `{"status":0,"title":"t","detail":"d","request_id":"r",`
	const result = `{"outcome":"written","partition":0}`
	const resultWithTopic = `{"outcome":"written","partition":0,"topic":"t"}`
	for _, c := range []struct {
		method, path string
		status       int
		right, wrong string
	}{
		{"POST", "/topics/t/records", 400, problemStart + `"code":"invalid_request","outcome":"not_written"}`, problemStart + `"code":"forbidden","outcome":"not_written"}`},
		{"POST", "/topics/t/records", 400, problemStart + `"code":"invalid_request","outcome":"not_written"}`, problemStart + `"code":"invalid_request","outcome":"unknown"}`},
		{"POST", "/topics/t/records", 504, problemStart + `"code":"timeout","outcome":"unknown","cause":"no_leader"}`, problemStart + `"code":"timeout","outcome":"unknown"}`},
		{"PUT", "/topics/t", 502, problemStart + `"code":"delivery_failed","outcome":"unknown","steps":[]}`, problemStart + `"code":"delivery_failed","outcome":"unknown"}`},
		{"POST", "/topics/t/records", 200, `{"topic":"t","acks":"1","results":[` + result + `]}`, `{"topic":"t","acks":"1","results":[]}`},
		{"POST", "/transactions", 200, `{"acks":"all","results":[` + resultWithTopic + `]}`, `{"acks":"all","results":[` + result + `]}`},
		{"POST", "/transactions", 200, `{"acks":"all","results":[]}`, `{"acks":"1","results":[]}`},
	} {
		request := httptest.NewRequest(c.method, c.path, nil)
		header := http.Header{"X-Request-Id": {"r"}, "Content-Type": {"application/json"}}
		if c.status >= 400 {
			header.Set("Content-Type", "application/problem+json")
		}
		err := proxytest.Spec().CheckAnswer(request, &proxytest.Answer{Status: c.status, Header: header, Body: c.right})
		if err != nil {
			t.Errorf("%s %s: the spec refuses %d %s: %v", c.method, c.path, c.status, c.right, err)
		}
		err = proxytest.Spec().CheckAnswer(request, &proxytest.Answer{Status: c.status, Header: header, Body: c.wrong})
		if err == nil {
			t.Errorf("%s %s: the spec allows %d %s", c.method, c.path, c.status, c.wrong)
		}
	}
}

func TestTheSpecRefusesABodyInAMinimalAnswer(t *testing.T) {
	t.Parallel()
	request := httptest.NewRequest(http.MethodPost, "/topics/t/records", nil)
	header := http.Header{"X-Request-Id": {"r"}, "Preference-Applied": {"return=minimal"}}
	err := proxytest.Spec().CheckAnswer(request, &proxytest.Answer{Status: http.StatusAccepted, Header: header})
	if err != nil {
		t.Errorf("the spec refuses an empty 202: %v", err)
	}
	err = proxytest.Spec().CheckAnswer(request, &proxytest.Answer{Status: http.StatusAccepted, Header: header, Body: "text"})
	if err == nil {
		t.Error("the spec allows a minimal 202 that has a body")
	}
}
