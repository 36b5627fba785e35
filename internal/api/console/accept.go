package console

import (
	"net/http"
	"strings"

	"ackgate/internal/api"
)

// javaDefaultAccept is the start of the Accept header that Java's HttpURLConnection sends when a
// program sets none. It names HTML first, although such a program expects JSON.
const javaDefaultAccept = "text/html, image/gif, image/jpeg"

// isFromBrowser reports whether a request asks for HTML by name, and for no kind of JSON. A browser
// that opens a page does so. A wildcard does not count, because most other clients send one.
func isFromBrowser(request *http.Request) bool {
	accept := strings.Join(request.Header.Values("Accept"), ",")
	if strings.HasPrefix(accept, javaDefaultAccept) {
		return false
	}
	wantsHTML := false
	for mediaType, weight := range api.AcceptedTypes(request) {
		if weight == 0 {
			continue
		}
		if strings.HasSuffix(mediaType, "json") {
			return false
		}
		if mediaType == "text/html" {
			wantsHTML = true
		}
	}
	return wantsHTML
}
