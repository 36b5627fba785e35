package console

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"strings"
)

var (
	//go:embed web/index.html
	markup string
	//go:embed web/style.css
	style string
	//go:embed web/load.js
	loader string
)

// A page is the console's HTML, and the Content-Security-Policy that goes with it.
type page struct {
	html           []byte
	securityPolicy string
}

// newPage puts the style sheet and the loader into the markup. The page cannot link to them,
// because a relative link misses the prefix when the page's address is /prefix with no final slash,
// and the proxy does not know of a prefix that an ingress has stripped.
func newPage() page {
	inliner := strings.NewReplacer(
		"<!-- style.css -->", "<style>"+style+"</style>",
		"<!-- load.js -->", `<script type="module">`+loader+"</script>",
	)
	directives := []string{
		"default-src 'none'",
		"script-src 'self' " + hashSource(loader),
		"style-src " + hashSource(style),
		"connect-src 'self'",
		// The page's icon is a data URL.
		"img-src data:",
		"base-uri 'none'",
		"form-action 'none'",
		"frame-ancestors 'none'",
		// These two make the browser refuse every attempt of a script to turn a string into markup.
		"require-trusted-types-for 'script'",
		"trusted-types 'none'",
	}
	return page{html: []byte(inliner.Replace(markup)), securityPolicy: strings.Join(directives, "; ")}
}

// hashSource returns the source expression that allows an inline element with exactly this content.
func hashSource(content string) string {
	digest := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}
