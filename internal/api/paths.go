package api

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"
)

// cloudPrefix is what Confluent Cloud puts before the v3 routes.
const cloudPrefix = "/kafka"

// chooseRoute is the router's middleware. It tells chi which path and method to
// route by, and answers the probes, which need no credentials and are not logged.
func (s *server) chooseRoute(router http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		routing := chi.RouteContext(request.Context())
		_, path, served := splitPath(request.URL, s.settings.BasePath)
		routing.RoutePath = path
		routing.RouteMethod = request.Method
		if request.Method == http.MethodHead {
			routing.RouteMethod = http.MethodGet
		}
		probe := s.probes[path]
		switch {
		case probe != nil && routing.RouteMethod == http.MethodGet:
			probe.ServeHTTP(w, request)
		case served:
			router.ServeHTTP(w, request)
		default:
			s.unmatched(w, request)
		}
	})
}

// splitPath splits a request's path into the prefix that links must repeat and the
// path to route by. served is false if the path is not below the base path.
//
// It drops one final slash, and a doubled slash at the start or after the base path.
// Clients make those when they join a base URL and a path.
func splitPath(target *url.URL, basePath string) (prefix, path string, served bool) {
	path = withoutDoubledSlash(cmp.Or(target.RawPath, target.Path))
	rest, hasPrefix := strings.CutPrefix(path, basePath)
	if basePath == "" {
		served = true
	} else if hasPrefix && (rest == "" || rest[0] == '/') {
		prefix, path, served = basePath, withoutDoubledSlash(rest), true
	}
	if strings.HasPrefix(path, cloudPrefix+"/v3/") {
		prefix, path, served = prefix+cloudPrefix, strings.TrimPrefix(path, cloudPrefix), true
	}
	if !strings.HasSuffix(path, "//") {
		path = strings.TrimSuffix(path, "/")
	}
	return prefix, cmp.Or(path, "/"), served
}

func withoutDoubledSlash(path string) string {
	if strings.HasPrefix(path, "//") {
		return path[1:]
	}
	return path
}

// RoutedPath returns the path that a request is routed by, which has no base path.
func RoutedPath(request *http.Request) string {
	return chi.RouteContext(request.Context()).RoutePath
}

// URLOf returns the URL at which the caller reaches one of the proxy's paths.
func (x *Exchange) URLOf(path string) string {
	scheme := "http://"
	// Behind a proxy that ends TLS, an http link would have the caller send its key unencrypted.
	isBehindTLS := x.request.Header.Get("X-Forwarded-Proto") == "https"
	if x.request.TLS != nil || isBehindTLS {
		scheme = "https://"
	}
	prefix, _, _ := splitPath(x.request.URL, x.server.settings.BasePath)
	return scheme + x.request.Host + prefix + path
}

// PathParameter returns the unescaped value of a parameter in the route's pattern.
func (x *Exchange) PathParameter(name string) string {
	value := chi.URLParam(x.request, name)
	if x.request.URL.RawPath == "" {
		return value
	}
	// The request was routed by its raw path, so the value is still escaped.
	unescaped, err := url.PathUnescape(value)
	if err != nil {
		return value
	}
	return unescaped
}
