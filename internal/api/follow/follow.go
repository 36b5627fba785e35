// Package follow serves a topic's records as server-sent events, with no consumer group. The id of
// each event has the stream's position in every partition, so any replica can resume the stream.
//
//	follow.go    the route, and the checks before a stream begins
//	start.go     where a stream starts in each partition
//	stream.go    the loop that fetches records and sends them
//	events.go    the text of the events
//	event_id.go  the format of an event's id
//	refusals.go  the answer to a request whose stream cannot begin
package follow

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"ackgate/internal/api"
	"ackgate/internal/api/pages"
	"ackgate/internal/consume/fetch"
	"ackgate/internal/decode"
	"ackgate/internal/kafka"
)

const mediaType = "text/event-stream"

// Metadata is what streams need of a cluster.Cache.
type Metadata interface {
	CachedOrDescribe(ctx context.Context, topic string) (*kafka.Topic, error)
	Describe(ctx context.Context, topic string) (*kafka.Topic, error)
}

// Routes is the api.Dialect of event streams. The zero value is for a proxy without --consume,
// and refuses every request.
type Routes struct {
	fetcher     *fetch.Fetcher
	metadata    Metadata
	pages       *pages.Pages
	openStreams prometheus.Gauge
}

// New returns the Routes of a proxy with --consume, and registers their metric.
func New(fetcher *fetch.Fetcher, metadata Metadata, pages *pages.Pages, registry prometheus.Registerer) Routes {
	openStreams := promauto.With(registry).NewGauge(prometheus.GaugeOpts{
		Name: "ackgate_consumer_streams",
		Help: "Event streams that are open.",
	})
	return Routes{fetcher: fetcher, metadata: metadata, pages: pages, openStreams: openStreams}
}

// Routes lists the one route. It shares its path with read-back, and takes the requests that ask
// for an event stream.
func (r Routes) Routes() []api.Route {
	return []api.Route{{
		Method:  http.MethodGet,
		Pattern: "/topics/{topic}/records",
		Rule:    api.ReadsTopic,
		When:    prefersEventStream,
		Format:  func(*http.Request) api.Format { return streamFormat{} },
		Handle:  r.follow,
	}}
}

// FormatOfUnmatched returns nil, because a request that matches no route gets the native format.
func (Routes) FormatOfUnmatched(*http.Request) api.Format { return nil }

// prefersEventStream reports whether the request's Accept header ranks an event stream above JSON.
func prefersEventStream(request *http.Request) bool {
	return qualityOf(request, mediaType) > qualityOf(request, "application/json")
}

// qualityOf returns the weight that the Accept header gives a media type by name, or 0.
func qualityOf(request *http.Request, wanted string) float64 {
	for name, weight := range api.AcceptedTypes(request) {
		if name == wanted {
			return weight
		}
	}
	return 0
}

// follow sends a topic's records until the caller leaves, or until it should connect again.
func (r Routes) follow(x *api.Exchange) error {
	options, err := readOptions(x)
	if err != nil {
		return err
	}
	resumed, err := resumedPositions(x, options)
	if err != nil {
		return err
	}
	if x.ShuttingDown() {
		return kafka.ErrShuttingDown
	}
	positions, err := r.startPositions(x, options, resumed)
	if err != nil {
		return err
	}

	x.ChargePartitions(len(positions))
	longWait, endLongWait, err := x.BeginLongWait()
	if err != nil {
		return err
	}
	defer endLongWait()

	setStreamHeaders(x.AnswerHeader())
	answer := x.BeginOpenAnswer(mediaType)
	defer answer.End()
	if x.Request().Method == http.MethodHead {
		return nil
	}
	r.openStreams.Inc()
	defer r.openStreams.Dec()
	newStream(r, x, answer, options, positions).run(longWait)
	return nil
}

// readOptions reads the request's query, and checks that this proxy can serve it.
func readOptions(x *api.Exchange) (decode.FollowOptions, error) {
	p := x.CheckConsume()
	if p != nil {
		return decode.FollowOptions{}, p
	}
	err := x.AuthorizeReads([]string{x.Topic()})
	if err != nil {
		return decode.FollowOptions{}, err
	}
	options, err := decode.FollowQuery(x.Request().URL.RawQuery)
	if err != nil {
		return options, err
	}
	if options.Decode && !x.HasRegistry() {
		return options, api.ErrNoRegistry()
	}
	return options, nil
}

// setStreamHeaders keeps caches from storing a stream, and nginx from holding its events back.
func setStreamHeaders(header http.Header) {
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no")
}
