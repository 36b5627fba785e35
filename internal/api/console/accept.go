package console

import (
	"mime"
	"net/http"
	"strconv"
	"strings"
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
	for mediaRange := range strings.SplitSeq(accept, ",") {
		mediaType, parameters, err := mime.ParseMediaType(mediaRange)
		if err != nil || hasZeroWeight(parameters) {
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

// hasZeroWeight reports whether a media range has q=0, which means that the client refuses it.
func hasZeroWeight(parameters map[string]string) bool {
	weight, err := strconv.ParseFloat(parameters["q"], 64)
	return err == nil && weight == 0
}
