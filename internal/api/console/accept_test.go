package console

import (
	"net/http"
	"testing"
)

func TestOnlyARequestThatNamesHTMLIsFromABrowser(t *testing.T) {
	tests := []struct {
		name   string
		accept []string
		want   bool
	}{
		{"Chromium", []string{"text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"}, true},
		{"Firefox and Safari", []string{"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}, true},
		{"HTML alone", []string{"text/html"}, true},
		{"other case and spacing", []string{"image/png , Text/HTML ; q=0.5"}, true},
		{"two header lines", []string{"image/png", "text/html"}, true},

		{"no header", nil, false},
		{"curl", []string{"*/*"}, false},
		{"any text", []string{"text/*"}, false},
		{"Java 8", []string{"text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"}, false},
		{"Java with a valid wildcard", []string{"text/html, image/gif, image/jpeg, */*; q=0.2"}, false},
		{"HTML refused", []string{"text/html;q=0.0, */*"}, false},
		{"HTML and JSON", []string{"text/html, application/json"}, false},
		{"a client of Confluent's proxy", []string{"text/html", "application/vnd.kafka.v2+json"}, false},
		{"a longer name", []string{"text/html5"}, false},
		{"nonsense", []string{";;,=,\""}, false},
	}
	for _, test := range tests {
		request := &http.Request{Header: http.Header{"Accept": test.accept}}
		got := isFromBrowser(request)
		if got != test.want {
			t.Errorf("%s: got %t for %q", test.name, got, test.accept)
		}
	}
}
