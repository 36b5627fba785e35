//go:build clients

package clients

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"sync/atomic"
	"testing"

	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/rig"
)

// This file runs the scripts from docs/browsers.md in Chromium, on a page of another origin than the proxy's.

// newSite returns a web site that has an address and is not yet serving, so that a proxy can be told its
// origin before the page is told the proxy's address.
func newSite(t *testing.T) (site *httptest.Server, origin string) {
	site = httptest.NewUnstartedServer(nil)
	t.Cleanup(site.Close)
	return site, "http://" + site.Listener.Addr().String()
}

// runScript serves a page with the script at the site's root, and opens it. Every other path is an empty page.
func runScript(t *testing.T, site *httptest.Server, script string) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<!doctype html>") })
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><script type="module">%s</script>`, script)
	})
	site.Config.Handler = routes
	site.Start()
	openInChromium(t, site.URL)
}

// loseFirstAnswer returns the URL of a load balancer in front of the proxy. It passes on the first POST,
// but answers it with a 502 of its own.
func loseFirstAnswer(t *testing.T, proxyURL string) string {
	target, err := url.Parse(proxyURL)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	var posts atomic.Int32
	balancer := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		isFirstPost := false
		if request.Method == http.MethodPost {
			isFirstPost = posts.Add(1) == 1
		}
		if isFirstPost {
			forward.ServeHTTP(httptest.NewRecorder(), request)
			http.Error(answer, "Bad Gateway", http.StatusBadGateway)
			return
		}
		forward.ServeHTTP(answer, request)
	}))
	t.Cleanup(balancer.Close)
	return balancer.URL
}

func TestABrowserRetriesAFetchAndWritesOnce(t *testing.T) {
	t.Parallel()
	// The page makes one write whose answer is lost and one that is refused, and then writes what it was told.
	const calls = `
const result = await writeRecord("clicks", {value: "buy"});
const refusal = await writeRecord("clicks", {key: "no value"}).catch((error) => error.message.split(":")[0]);
await writeRecord("report", {value: [result.outcome, result.offset, refusal]});`
	site, origin := newSite(t)
	r := rig.New(t, 1)
	for _, topic := range []string{"clicks", "report", "receipts"} {
		r.Kafka.AddTopic(topic, 1)
	}
	r = r.WithProxy("--cors-origins="+origin, "--idempotency-topic=receipts")
	r.WaitMetric("ackgate_idempotency_ready", 1)
	script := readRecipes(t, "browsers.md", "Write with fetch", 1)[0].replace(recipeURL, loseFirstAnswer(t, r.URL))

	runScript(t, site, script.text+calls)

	r.WaitMetric("ackgate_idempotency_replays_total", 1)
	r.WaitMetric(`ackgate_transactions_total{outcome="written"}`, 2)
	r.WantCommitted("clicks", `"buy"`)
	r.WantCommitted("report", `["written",0,"invalid_request"]`)
}

func TestABrowserSendsABeaconAsItLeaves(t *testing.T) {
	t.Parallel()
	const leave = `addEventListener("load", () => setTimeout(() => location.assign("/next")));`
	recipes := readRecipes(t, "browsers.md", "Send a beacon", 3)
	site, origin := newSite(t)
	config := recipes[0].replace("https://www.example.com", origin).save("beacon.yaml")
	r := rig.New(t, 1)
	r.Kafka.AddTopic("page.events", 1)
	r = r.WithProxy("--config=" + config)

	runScript(t, site, recipes[1].replace(recipeURL, r.URL).text+leave)

	proxytest.Eventually(t, "the beacon is in Kafka", func() bool {
		return len(proxytest.ReadLog(t, r.Kafka.Addrs(), "page.events")) > 0
	})
	visit := proxytest.ReadLog(t, r.Kafka.Addrs(), "page.events")[0].Key
	if !regexp.MustCompile(`^[0-9a-f-]{36}$`).Match(visit) {
		t.Errorf("the record's key is %q, want the visit's UUID", visit)
	}
	r.WantValues("page.events", fmt.Sprintf(`{"visit":%q,"type":"hidden","path":"/"}`, visit))
}
