package api

import (
	"errors"
	"net/http"
	"strings"

	"ackgate/internal/api/problem"
)

// A Dialect is a set of routes beside the native ones, such as another proxy's API. Its routes
// get the same authentication, limits, metrics and log line as the native ones.
// CONTRIBUTING.md shows how to add one, and package example is a small one.
type Dialect interface {
	Routes() []Route
	// FormatOfUnmatched is asked about a request that matches no route. It returns the
	// dialect's Format if the request seems to come from one of its clients, or else nil.
	FormatOfUnmatched(request *http.Request) Format
}

// A Format is the way in which a dialect's answers are written.
type Format interface {
	// JSONType returns the Content-Type of a JSON answer to the request.
	JSONType(request *http.Request) string
	// Refuse writes the whole answer to a request that has failed.
	Refuse(x *Exchange, p *problem.Problem)
}

// A Route is a method and path, with the handler that serves them.
type Route struct {
	Method  string
	Pattern string // in chi's syntax
	// Rule says who may call the route. It is checked before Handle is called. It must be
	// about a topic if, and only if, Pattern has a {topic} parameter.
	Rule Rule
	// Handle either responds and returns nil, or returns an error, which is then answered
	// in the route's Format. Once records were queued, the only error that it may return
	// is the problem from Write.Deliver. Any other becomes a 500 whose outcome is unknown.
	Handle func(x *Exchange) error
	// Format chooses the Format of a request. If it is nil, the native one is used.
	Format func(request *http.Request) Format
	// When is set if a native route has the same method and pattern. It picks the requests
	// that this route takes from that one.
	When func(request *http.Request) bool
	// Vary, if it is set, names the header that When reads. The answers of both routes then have
	// it in their Vary header, so that a cache keeps them apart.
	Vary string
	// Observe, if it is set, is called after each answer, also one that refused the caller.
	Observe func(x *Exchange)
	// SeriesOnFirstUse makes each of the route's series in the metrics when it is first needed.
	// Otherwise about 40 of them exist at zero from the start. A route that writes records must not
	// set it, because an alert sees the first failures only as an increase from zero.
	SeriesOnFirstUse bool
}

// WithSeriesOnFirstUse sets SeriesOnFirstUse in each of the routes, and returns them.
func WithSeriesOnFirstUse(routes []Route) []Route {
	for i := range routes {
		routes[i].SeriesOnFirstUse = true
	}
	return routes
}

// checkRule returns an error if the route's Rule and Pattern disagree about {topic}. The
// topic would then go unchecked, or the rule would refuse every request.
func (r Route) checkRule() error {
	// In chi's syntax, a colon and a regular expression may follow a parameter's name.
	hasTopic := strings.Contains(r.Pattern, "{topic}") || strings.Contains(r.Pattern, "{topic:")
	isAboutTopic := r.Rule == WritesTopic || r.Rule == ReadsTopic || r.Rule == WritesOrReadsTopic || r.Rule == ManagesTopic
	if hasTopic && !isAboutTopic {
		return errors.New("the Rule AnyClient checks no right to the {topic}; use WritesTopic, ReadsTopic or WritesOrReadsTopic")
	}
	if !hasTopic && isAboutTopic {
		return errors.New("a pattern without {topic} needs the Rule AnyClient; set that, or name the topic's parameter {topic}")
	}
	if strings.Contains(r.Pattern, "{group}") != (r.Rule == UsesGroup) {
		return errors.New("a pattern with {group} needs the Rule UsesGroup, and no other pattern may have it")
	}
	return nil
}

// writes reports whether the route is one that writes records.
func (r Route) writes() bool {
	// The POST routes of consumers and of administration write none, and they all set SeriesOnFirstUse.
	return r.Method == http.MethodPost && r.Rule != UsesGroup && !r.SeriesOnFirstUse
}

func (r Route) formatOf(request *http.Request) Format {
	if r.Format == nil {
		return nativeFormat{}
	}
	return r.Format(request)
}
