package api

import (
	"fmt"
	"net/http"
	"net/http/pprof"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// NewAdmin returns the handler for probes and metrics. unready returns the
// reason why the proxy should get no traffic, or nil.
func NewAdmin(unready func() error, metrics prometheus.Gatherer, profiling bool) http.Handler {
	router := chi.NewRouter()
	router.Use(middleware.GetHead)
	router.Method(http.MethodGet, "/metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	healthy := func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "ok")
	}
	ready := func(w http.ResponseWriter, _ *http.Request) {
		if err := unready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
	router.Get("/healthz", healthy)
	router.Get("/readyz", ready)
	// Strimzi's bridge has these names for them.
	router.Get("/healthy", healthy)
	router.Get("/ready", ready)
	if profiling {
		// Index serves the named profiles too. Its link to cmdline stays dead, since
		// flags can hold secrets.
		router.Get("/debug/pprof/*", pprof.Index)
		router.Get("/debug/pprof/profile", pprof.Profile)
		router.Get("/debug/pprof/trace", pprof.Trace)
	}
	return router
}
