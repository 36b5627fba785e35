package api

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// ParseOrigins writes each of --cors-origins as a browser sends it.
func ParseOrigins(texts []string) ([]string, error) {
	var origins []string
	for i, text := range texts {
		u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
		if err != nil || u.Scheme == "" || u.Host == "" || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" || strings.Contains(text, "*") {
			return nil, fmt.Errorf("--cors-origins: entry %d is not an origin; write a scheme and a host, such as https://app.example.com, with no path or *", i+1)
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
		origins = append(origins, u.Scheme+"://"+strings.TrimSuffix(u.Host, defaultPort))
	}
	return origins, nil
}

func (s *server) allowsOrigin(request *http.Request) bool {
	return slices.Contains(s.settings.CORSOrigins, request.Header.Get("Origin"))
}

// shareWithOrigin lets a listed origin's page read the answer, whatever it is.
func (s *server) shareWithOrigin(x *exchange) {
	if len(s.settings.CORSOrigins) == 0 {
		return
	}
	header := x.writer.Header()
	header.Add("Vary", "Origin")
	if s.allowsOrigin(x.request) {
		header.Set("Access-Control-Allow-Origin", x.request.Header.Get("Origin"))
		header.Set("Access-Control-Allow-Credentials", "true")
		header.Set("Access-Control-Expose-Headers", "X-Request-Id, Retry-After, WWW-Authenticate")
	}
}

func isPreflight(request *http.Request) bool {
	return request.Method == http.MethodOptions && request.Header.Get("Origin") != "" && request.Header.Get("Access-Control-Request-Method") != ""
}

// answerPreflight needs no credentials, since a browser sends none with it. The
// answer is the same on every path.
func (s *server) answerPreflight(x *exchange) *problem {
	if !s.allowsOrigin(x.request) {
		return otherOrigin()
	}
	header := x.writer.Header()
	header.Add("Vary", "Access-Control-Request-Method, Access-Control-Request-Headers")
	header.Set("Access-Control-Allow-Methods", x.request.Header.Get("Access-Control-Request-Method"))
	if asked := x.request.Header.Values("Access-Control-Request-Headers"); asked != nil {
		header.Set("Access-Control-Allow-Headers", strings.Join(asked, ", "))
	}
	header.Set("Access-Control-Max-Age", "600")
	x.respond(http.StatusNoContent, "text/plain", nil)
	return nil
}

func otherOrigin() *problem {
	return newProblem(forbidden, "a browser sent this from another origin, which is not allowed; list the origin in --cors-origins, or send it from a server")
}
