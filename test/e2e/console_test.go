package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ackgate/test/helpers/proxytest"
)

const (
	browserAccept = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
	consoleTitle  = "<title>ackgate console</title>"
)

// getConsole asks for a path as a browser does, and ends the test unless it gets the console's page.
func getConsole(t *testing.T, proxy *proxytest.Proxy, path string) *proxytest.Answer {
	t.Helper()
	page := proxy.SendUnchecked(http.MethodGet, path, "", "Accept", browserAccept).WantOK()
	if !strings.Contains(page.Body, consoleTitle) {
		t.Fatalf("%s is not the console: %.200s", path, page.Body)
	}
	return page
}

func TestABrowserGetsTheConsoleWithItsSecurityHeaders(t *testing.T) {
	t.Parallel()
	_, proxy := start(t)
	page := getConsole(t, proxy, "/")
	head := proxy.SendUnchecked(http.MethodHead, "/", "", "Accept", browserAccept).WantBody(200, "")

	wantPolicy := "default-src 'none'; script-src 'self' " + hashOfInline(t, page.Body, "script") + "; style-src " + hashOfInline(t, page.Body, "style") +
		"; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'" +
		"; require-trusted-types-for 'script'; trusted-types 'none'"
	wantHeaders := map[string]string{
		"Content-Type":            "text/html; charset=utf-8",
		"Content-Length":          strconv.Itoa(len(page.Body)),
		"Content-Security-Policy": wantPolicy,
		"X-Frame-Options":         "DENY",
		"X-Content-Type-Options":  "nosniff",
		"Referrer-Policy":         "same-origin",
		"Cache-Control":           "no-cache",
		"Vary":                    "Accept",
	}
	for name, want := range wantHeaders {
		if page.Header.Get(name) != want || head.Header.Get(name) != want {
			t.Errorf("%s is %q for GET and %q for HEAD, want %q", name, page.Header.Get(name), head.Header.Get(name), want)
		}
	}
}

// hashOfInline returns the source expression that allows the page's only element of a kind.
func hashOfInline(t *testing.T, page, tag string) string {
	t.Helper()
	elements := regexp.MustCompile(`(?s)<`+tag+`[^>]*>(.+?)</`+tag+`>`).FindAllStringSubmatch(page, -1)
	if len(elements) != 1 {
		t.Fatalf("the page has %d %s elements, want 1", len(elements), tag)
	}
	digest := sha256.Sum256([]byte(elements[0][1]))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}

func TestTheConsoleChangesNothingForOtherClients(t *testing.T) {
	t.Parallel()
	accepts := []string{"", "*/*", "application/json", "application/vnd.kafka.v2+json", "text/html;q=0, */*",
		"text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"}
	for _, style := range []string{"--compat-style=confluent", "--compat-style=strimzi"} {
		_, withConsole := start(t, style)
		_, without := start(t, style, "--console=false")
		for _, accept := range accepts {
			for _, method := range []string{http.MethodGet, http.MethodHead} {
				got := withConsole.SendUnchecked(method, "/", "", "Accept", accept, "X-Request-Id", "same").WantOK()
				want := without.SendUnchecked(method, "/", "", "Accept", accept, "X-Request-Id", "same").WantOK()

				// A cache must not give this answer to a browser.
				want.Header.Set("Vary", "Accept")
				want.Header.Set("Date", got.Header.Get("Date"))
				if got.Body != want.Body || !maps.EqualFunc(got.Header, want.Header, slices.Equal) {
					t.Errorf("%s, %s with %q:\ngot  %v %s\nwant %v %s", style, method, accept, got.Header, got.Body, want.Header, want.Body)
				}
			}
		}
	}
}

func TestTheConsoleCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	proxy := proxytest.Start(t, "--dev", "--console=false")
	proxy.Get("/", "Accept", browserAccept).WantBody(200, "{}")
	proxy.SendUnchecked(http.MethodGet, "/console/main.js", "").Want(404, "not_found", "no such route")

	proxytest.Eventually(t, "the proxy has printed its welcome", func() bool { return strings.Contains(proxy.Log(), "in memory only") })
	if strings.Contains(proxy.Log(), proxy.URL+`/"`) || strings.Contains(proxy.Log(), "open the console") {
		t.Errorf("the welcome names a console that is off:\n%s", proxy.Log())
	}
}

func TestDevPrintsTheConsolesAddress(t *testing.T) {
	t.Parallel()
	text := proxytest.Start(t, "--dev", "--base-path=/gate", "--log-format=text")
	proxytest.Eventually(t, "the text has the address", func() bool {
		return strings.Contains(text.Log(), "open the console in a browser: "+text.URL+"/gate/\n")
	})
	asJSON := proxytest.Start(t, "--dev", "--log-format=json")
	asJSON.LogLine("console", asJSON.URL+"/")
}

func TestTheConsoleAndEveryScriptThatItImportsAreBelowTheBasePath(t *testing.T) {
	t.Parallel()
	_, proxy := start(t, "--base-path=/gate")
	getConsole(t, proxy, "/gate")
	getConsole(t, proxy, "/gate/")
	proxy.SendUnchecked(http.MethodGet, "/", "", "Accept", browserAccept).Want(404, "not_found", "/gate")
	proxy.SendUnchecked(http.MethodGet, "/console/main.js", "").Want(404, "not_found", "/gate")

	imports := regexp.MustCompile(`(?m)^import .* from "\./(.+)";$`)
	names := []string{"main.js"}
	for i := 0; i < len(names); i++ {
		script := proxy.SendUnchecked(http.MethodGet, "/gate/console/"+names[i], "").WantOK()
		if script.Header.Get("Content-Type") != "text/javascript; charset=utf-8" {
			t.Errorf("%s has the headers %v", names[i], script.Header)
		}
		for _, match := range imports.FindAllStringSubmatch(script.Body, -1) {
			if !slices.Contains(names, match[1]) {
				names = append(names, match[1])
			}
		}
	}
	if !slices.Contains(names, "api.js") {
		t.Errorf("found only the scripts %q", names)
	}

	for _, name := range []string{"missing.js", "..%2Findex.html", "%2E"} {
		proxy.SendUnchecked(http.MethodGet, "/gate/console/"+name, "").Want(404, "not_found", "no such file")
	}
}
