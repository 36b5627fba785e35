// Package console serves the page that a browser gets at the API's root. The page holds no data.
// Its scripts call the public API with the key that the user enters, so it has no rights of its own.
//
//	console.go    the routes
//	accept.go     which requests come from a browser
//	page.go       the page and its Content-Security-Policy, made from the files in web
//	web/modules   the page's scripts, which start at main.js
package console

import (
	"embed"
	"io/fs"
	"net/http"

	"ackgate/internal/api"
	"ackgate/internal/api/problem"
)

//go:embed web/modules/*.js
var modules embed.FS

// Routes is the api.Dialect of the console.
type Routes struct {
	page page
}

// New returns the console's routes.
func New() Routes {
	return Routes{page: newPage()}
}

// Routes lists the page and its scripts. An earlier dialect must have a route for GET /, which
// goes on answering every client that is not a browser.
func (r Routes) Routes() []api.Route {
	return api.WithSeriesOnFirstUse([]api.Route{
		{Method: http.MethodGet, Pattern: "/", Rule: api.Anyone, Handle: r.servePage, When: isFromBrowser, Vary: "Accept"},
		{Method: http.MethodGet, Pattern: "/console/{file}", Rule: api.Anyone, Handle: serveModule},
	})
}

// FormatOfUnmatched returns nil, because the console has no format of its own.
func (Routes) FormatOfUnmatched(*http.Request) api.Format { return nil }

func (r Routes) servePage(x *api.Exchange) error {
	header := x.AnswerHeader()
	header.Set("Content-Security-Policy", r.page.securityPolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "same-origin")
	respond(x, "text/html; charset=utf-8", r.page.html)
	return nil
}

func serveModule(x *api.Exchange) error {
	script, err := fs.ReadFile(modules, "web/modules/"+x.PathParameter("file"))
	if err != nil {
		return problem.New(problem.NotFound, "the console has no such file; reload its page")
	}
	respond(x, "text/javascript; charset=utf-8", script)
	return nil
}

// respond sends one of the console's files. A browser must ask for it again each time, so that it
// does not mix the scripts of two releases after an upgrade.
func respond(x *api.Exchange, contentType string, content []byte) {
	x.AnswerHeader().Set("Cache-Control", "no-cache")
	x.Respond(http.StatusOK, contentType, content)
}
