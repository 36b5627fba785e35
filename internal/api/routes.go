package api

import (
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"ackgate/internal/api/problem"
)

// unmatchedRoute is the pattern, in metrics and the log, of a request that matches none.
const unmatchedRoute = "unmatched"

// nativeRoutes lists ackgate's own API. openapi.yaml describes it.
func (s *server) nativeRoutes() []Route {
	const get, post = http.MethodGet, http.MethodPost
	return []Route{
		{Method: post, Pattern: "/topics/{topic}/records", Rule: WritesTopic, Handle: writeHandler(readRecords)},
		{Method: post, Pattern: "/topics/{topic}/events", Rule: WritesTopic, Handle: writeHandler(readEvents)},
		{Method: post, Pattern: "/topics/{topic}/raw", Rule: WritesTopic, Handle: writeHandler(readRaw)},
		{Method: post, Pattern: "/transactions", Rule: AnyClient, Handle: writeHandler(readTransaction)},
		{Method: get, Pattern: "/topics/{topic}/records", Rule: ReadsTopic, Handle: s.readBack},
		{Method: get, Pattern: "/topics/{topic}", Rule: WritesOrReadsTopic, Handle: s.describeTopic},
		{Method: get, Pattern: "/topics", Rule: AnyClient, Handle: ListTopics},
		{Method: get, Pattern: "/openapi.yaml", Rule: AnyClient, Handle: s.serveSpec},
	}
}

// addRoutes gives the router the native routes and those of each dialect. It panics if a
// route is declared wrongly, so that the mistake stops the program as it starts.
func (s *server) addRoutes() {
	routes := s.nativeRoutes()
	for _, dialect := range s.settings.Dialects {
		routes = append(routes, dialect.Routes()...)
	}
	handlers := map[string]http.HandlerFunc{}
	for _, r := range routes {
		name := r.Method + " " + r.Pattern
		err := r.checkRule()
		if err != nil {
			panic(name + ": " + err.Error())
		}
		earlier, isShared := handlers[name]
		if isShared != (r.When != nil) {
			panic(name + ": set When if, and only if, an earlier route has the same method and pattern")
		}
		if isShared {
			handlers[name] = either(r, s.serve(r), earlier)
		} else {
			handlers[name] = s.serve(r)
			s.routes = append(s.routes, r)
		}
		s.router.Method(r.Method, r.Pattern, handlers[name])
	}

	// The labels are fixed, so that no caller adds a series by inventing a path or method.
	s.unmatched = s.serve(Route{Method: "other", Pattern: unmatchedRoute, Rule: AnyClient, Handle: s.refuseUnmatched, Format: s.formatOfUnmatched})
	s.router.NotFound(s.unmatched)
	s.router.MethodNotAllowed(s.unmatched)
}

// either returns a handler that passes the requests which the route's When picks to one handler,
// and all others to another.
func either(r Route, matching, other http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if r.Vary != "" {
			w.Header().Add("Vary", r.Vary)
		}
		if r.When(request) {
			matching(w, request)
		} else {
			other(w, request)
		}
	}
}

func (s *server) formatOfUnmatched(request *http.Request) Format {
	for _, dialect := range s.settings.Dialects {
		format := dialect.FormatOfUnmatched(request)
		if format != nil {
			return format
		}
	}
	return nativeFormat{}
}

// refuseUnmatched answers a request that matches no route.
func (s *server) refuseUnmatched(x *Exchange) error {
	base := s.settings.BasePath
	_, path, served := splitPath(x.request.URL, base)
	if !served && s.probes[path] == nil {
		return problem.New(problem.NotFound, "there is no such route; this proxy's routes start with %s (--base-path)", base)
	}
	var allowed []string
	if s.probes[path] != nil {
		allowed = append(allowed, http.MethodGet)
	}
	for _, r := range s.routes {
		if s.router.Find(chi.NewRouteContext(), r.Method, path) == r.Pattern {
			allowed = append(allowed, r.Method)
		}
	}
	if allowed == nil {
		return problem.New(problem.NotFound, "there is no such route").
			Advise("this port serves %s, the other routes that %s/openapi.yaml and %s/openapi-compat.yaml list, /healthz and /readyz, and the admin port /metrics", s.nativeRouteNames(), base, base)
	}
	x.writer.Header().Set("Allow", strings.Join(allowed, ", "))
	if strings.HasPrefix(path, "/groups/") {
		return problem.New(problem.MethodNotAllowed, "this path takes %s; to consume records, POST to %s/groups/{group}/poll", strings.Join(allowed, " and "), base)
	}
	writePath := "/topics/{topic}/records"
	if strings.HasPrefix(path, "/sources/") {
		writePath = "/sources/{name}"
	}
	return problem.New(problem.MethodNotAllowed, "this path takes %s; to write records, POST to %s", strings.Join(allowed, " and "), base+writePath)
}

// nativeRouteNames lists the native routes for an error's message. With those of the dialects, the
// message and its log line would have several kilobytes.
func (s *server) nativeRouteNames() string {
	var names []string
	for _, r := range s.nativeRoutes() {
		names = append(names, r.Method+" "+s.settings.BasePath+r.Pattern)
	}
	return strings.Join(names, ", ")
}
