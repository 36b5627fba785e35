package access_test

import (
	"net/http"
	"slices"
	"testing"
)

func TestTheConsoleNeedsNoKeyAndOpensNothingElse(t *testing.T) {
	t.Parallel()
	r := start(t, clients(client("writer", "topics: [payments]")))
	unprotected := start(t, files{})
	asBrowser := []string{"Accept", "text/html"}

	// The page is the same whoever asks and however the proxy is set up, so it holds no data.
	want := unprotected.SendUnchecked(http.MethodGet, "/", "", asBrowser...).WantOK().Body
	for _, credentials := range [][]string{nil, as("nobody"), as("writer")} {
		page := r.SendUnchecked(http.MethodGet, "/", "", slices.Concat(asBrowser, credentials)...).WantOK()
		if page.Body != want || page.Header.Get("Content-Security-Policy") == "" {
			t.Errorf("with %q the page is %.200s", credentials, page.Body)
		}
	}

	for _, path := range []string{"/topics", "/topics/payments", "/topics/payments/records", "/openapi.yaml", "/console", "/console/a/b"} {
		r.SendUnchecked(http.MethodGet, path, "", asBrowser...).Want(401, "unauthenticated")
	}
	r.SendUnchecked(http.MethodPost, "/", "", asBrowser...).Want(401, "unauthenticated")
	r.SendUnchecked(http.MethodPost, "/console/main.js", "").Want(401, "unauthenticated")
}

func TestAPageCanAskForA401ThatOpensNoLoginDialog(t *testing.T) {
	t.Parallel()
	r := start(t, clients(client("writer", "topics: [payments]")))
	const bearer, basic = `Bearer realm="ackgate"`, `Basic realm="ackgate"`
	for requestedWith, want := range map[string][]string{"": {bearer, basic}, "XMLHttpRequest": {bearer, basic}, "fetch": {bearer}} {
		got := r.Get("/topics", "X-Requested-With", requestedWith).Want(401, "unauthenticated").Header.Values("WWW-Authenticate")
		if !slices.Equal(got, want) {
			t.Errorf("with X-Requested-With %q the challenges are %q, want %q", requestedWith, got, want)
		}
	}
}
